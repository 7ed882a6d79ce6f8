/-! Count the votes of a ballot in a binary search tree. -/

inductive Tree (α : Type) where
  | leaf
  | node (left : Tree α) (key : α) (count : Nat) (right : Tree α)

namespace Tree

def insert {α : Type} [Ord α] (item : α) : Tree α → Tree α
  | leaf => node leaf item 1 leaf
  | node left key count right =>
    match compare item key with
    | .lt => node (left.insert item) key count right
    | .eq => node left key (count + 1) right
    | .gt => node left key count (right.insert item)

def total {α : Type} : Tree α → Nat
  | leaf => 0
  | node left _ count right => left.total + count + right.total

def toList {α : Type} : Tree α → List (α × Nat)
  | leaf => []
  | node left key count right => left.toList ++ (key, count) :: right.toList

/-- No vote is lost, and none is counted twice. -/
theorem total_insert {α : Type} [Ord α] (item : α) (tree : Tree α) :
    (tree.insert item).total = tree.total + 1 := by
  induction tree with
  | leaf => rfl
  | node left key count right onLeft onRight =>
    unfold insert
    split <;> simp only [total, onLeft, onRight] <;> omega

end Tree

structure Result where
  choice : String
  share : Float

def results (ballot : String) : List Result :=
  let tree := (ballot.splitOn " ").foldl (fun tree vote => tree.insert vote.toLower) Tree.leaf
  tree.toList.map fun (choice, count) => { choice, share := count.toFloat / tree.total.toFloat }

def main : IO Unit := do
  for result in results "tea Coffee tea water TEA coffee tea cocoa" do
    IO.println s!"{result.choice}: {result.share}"
