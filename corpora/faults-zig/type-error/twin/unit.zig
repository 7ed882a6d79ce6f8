export fn total() i32 {
    return 3;
}
