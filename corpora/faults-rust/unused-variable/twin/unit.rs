pub fn first(a: i32, _b: i32) -> i32 {
    a
}
