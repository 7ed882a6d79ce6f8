pub fn swap(pair: &mut (i32, i32)) {
    std::mem::swap(&mut pair.0, &mut pair.1);
}
