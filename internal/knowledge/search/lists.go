package search

import (
	"cmp"
	"slices"
)

// Distinct drops the repeats from a list, in place.
func Distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// FirstN is the places from 0 to n-1.
func FirstN(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// byScore orders indexes by falling score, and keeps the order of equals.
func byScore(scores []float64) []int {
	order := FirstN(len(scores))
	slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
	return order
}
