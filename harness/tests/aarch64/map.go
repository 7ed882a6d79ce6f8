// Prints the keys of a map in its own order.
package main

import "runtime"

// Each thread has its own generator, and under emulation main would be preempted onto another.
func init() { runtime.LockOSThread() }

func main() {
	set := map[int]bool{}
	for key := 0; key < 40; key++ {
		set[key] = true
	}
	for key := range set {
		println(key)
	}
}
