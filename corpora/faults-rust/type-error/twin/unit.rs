pub fn total() -> i32 {
    3
}
