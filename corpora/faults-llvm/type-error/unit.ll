define i32 @next(i32 %count) {
  %sum = add i32 %count, 1
  ret i64 1
}
