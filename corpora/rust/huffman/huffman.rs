//! Build a Huffman code for a text, and set its length beside the entropy.
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Tree<T> {
    Leaf(T),
    Fork(Box<Tree<T>>, Box<Tree<T>>),
}

impl<T: Ord + Copy> Tree<T> {
    /// Join the two lightest trees until one is left.
    fn build(weights: impl Iterator<Item = (T, usize)>) -> Option<Self> {
        let mut heap = BinaryHeap::new();
        for (symbol, weight) in weights {
            heap.push(Reverse((weight, Tree::Leaf(symbol))));
        }
        loop {
            let Reverse((weight, left)) = heap.pop()?;
            match heap.pop() {
                None => return Some(left),
                Some(Reverse((other, right))) => {
                    heap.push(Reverse((weight + other, Tree::Fork(left.into(), right.into()))))
                }
            }
        }
    }

    fn codes(&self, prefix: String, found: &mut Vec<(T, String)>) {
        match self {
            Tree::Leaf(symbol) => found.push((*symbol, prefix)),
            Tree::Fork(left, right) => {
                left.codes(format!("{prefix}0"), found);
                right.codes(prefix + "1", found);
            }
        }
    }
}

fn main() {
    let text = "a banana and a bandana";
    let mut counts = [0usize; 256];
    for byte in text.bytes() {
        counts[usize::from(byte)] += 1;
    }

    let mut codes = Vec::new();
    if let Some(tree) = Tree::build((0..=u8::MAX).zip(counts).filter(|&(_, count)| count > 0)) {
        tree.codes(String::new(), &mut codes);
    }

    let (mut length, mut entropy) = (0.0, 0.0);
    for (byte, code) in &codes {
        let share = counts[usize::from(*byte)] as f64 / text.len() as f64;
        length += share * code.len() as f64;
        entropy -= share * share.log2();
        println!("{:?} {code}", char::from(*byte));
    }
    println!("{length:.3} bits a symbol, against an entropy of {entropy:.3}");
}
