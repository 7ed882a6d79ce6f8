/-! Differentiate formulas symbolically, and find a root by Newton's method. -/

inductive Formula where
  | number (value : Nat)
  | x
  | add (left right : Formula)
  | mul (left right : Formula)
  | exp (power : Formula)

namespace Formula

def eval (point : Float) : Formula → Float
  | number value => value.toFloat
  | x => point
  | add left right => left.eval point + right.eval point
  | mul left right => left.eval point * right.eval point
  | exp power => (power.eval point).exp

/-- A product that leaves out a first factor of one. -/
def times : Formula → Formula → Formula
  | number 1, right => right
  | left, right => mul left right

def derive : Formula → Formula
  | number _ => number 0
  | x => number 1
  | add left right => add left.derive right.derive
  | mul left right => add (times left.derive right) (times right.derive left)
  | exp power => times power.derive (exp power)

def render : Formula → String
  | number value => toString value
  | x => "x"
  | add left right => s!"({left.render} + {right.render})"
  | mul left right => s!"{left.render} * {right.render}"
  | exp power => s!"exp({power.render})"

theorem derive_exp_x : (exp x).derive = exp x := rfl

/-- Approach the point where `formula` equals `target`. -/
def solve (formula : Formula) (target guess : Float) : Nat → Float
  | 0 => guess
  | steps + 1 =>
    let next := guess - (formula.eval guess - target) / formula.derive.eval guess
    formula.solve target next steps

end Formula

def main : IO Unit := do
  let formula := Formula.mul .x (.exp .x)
  IO.println s!"d/dx {formula.render} = {formula.derive.render}"
  IO.println s!"{formula.render} = 1 at x = {formula.solve 1 1 8}"
