def total : Nat := "three"
