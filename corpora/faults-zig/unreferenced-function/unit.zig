fn spare() i32 {
    return "three";
}

export fn total() i32 {
    return 3;
}
