pub fn limit() -> u8 {
    100
}
