package unit

import _ "unsafe"

func Total() int {
	return 3
}
