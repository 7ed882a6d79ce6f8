pub async fn parse_number(text: &str) -> Option<u32> {
    text.trim().parse().ok()
}

pub async fn sum_lines(text: &str) -> u32 {
    let mut sum = 0;
    for line in text.lines() {
        sum += parse_number(line).await.unwrap_or(0);
    }
    sum
}

pub async fn count_bytes(bytes: &[u8], expected: &u8) -> usize {
    bytes.iter().filter(|byte| *byte == expected).count()
}
