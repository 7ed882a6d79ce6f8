pub fn total() -> i32 {
    "three"
}
