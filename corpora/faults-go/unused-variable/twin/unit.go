package unit

func Total() int {
	count := 3
	return count
}
