define i32 @next(i32 %count) {
  %sum = add i32 %sum, 1
  ret i32 %sum
}
