// Spelling suggests the nearest known word for each misspelt one, by edit distance.
package main

import (
	"fmt"
	"sort"
	"strings"
)

type suggestion struct {
	word       string
	similarity float64
}

func least(first int, rest ...int) int {
	for _, value := range rest {
		if value < first {
			first = value
		}
	}
	return first
}

// distance counts the insertions, deletions and replacements that turn a into b.
func distance[T comparable](a, b []T) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], least(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// rank orders the known words from the most like typed to the least.
func rank(typed string, known []string) []suggestion {
	letters := []rune(strings.ToLower(typed))
	ranked := make([]suggestion, len(known))
	for i, word := range known {
		other := []rune(word)
		edits := float64(distance(letters, other))
		ranked[i] = suggestion{word, 1 - edits/float64(len(letters)+len(other))}
	}
	sort.SliceStable(ranked, func(i, j int) bool { return ranked[i].similarity > ranked[j].similarity })
	return ranked
}

func main() {
	known := strings.Fields("compiler linker assembler archive section symbol façade")
	for _, typed := range []string{"Complier", "linkr", "facade", "simbols"} {
		best := rank(typed, known)[0]
		fmt.Printf("%-9s %-9s %.2f\n", typed, best.word, best.similarity)
	}
}
