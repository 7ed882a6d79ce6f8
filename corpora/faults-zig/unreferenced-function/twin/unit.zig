fn spare() i32 {
    return 3;
}

export fn total() i32 {
    return 3;
}
