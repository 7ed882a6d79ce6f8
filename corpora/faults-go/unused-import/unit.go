package unit

import "unsafe"

func Total() int {
	return 3
}
