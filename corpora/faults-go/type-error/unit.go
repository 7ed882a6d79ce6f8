package unit

func Total() int {
	return "three"
}
