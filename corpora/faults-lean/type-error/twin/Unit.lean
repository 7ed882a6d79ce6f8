def total : Nat := 3
