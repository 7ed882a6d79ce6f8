package unit

func Total() int {
	return 3
}
