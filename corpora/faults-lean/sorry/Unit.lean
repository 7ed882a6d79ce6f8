theorem sum : 2 + 2 = 4 := by sorry
