theorem sum : 2 + 2 = 5 := by decide
