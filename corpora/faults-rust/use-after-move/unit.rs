pub fn both(name: String) -> (String, String) {
    (name, name)
}
