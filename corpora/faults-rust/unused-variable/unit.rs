pub fn first(a: i32, b: i32) -> i32 {
    a
}
