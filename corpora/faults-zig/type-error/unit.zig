export fn total() i32 {
    return "three";
}
