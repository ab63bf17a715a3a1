package figures

import "math/big"

// where returns a new list of the items that meet a condition.
func where[T any](list []T, keep func(T) bool) (kept []T) {
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// atMost returns the first few items of a list.
func atMost[T any](count int, list []T) []T { return list[:min(count, len(list))] }

func intersection(a, b []int) []int { return keeping(a, b, true) }

func without(a, b []int) []int { return keeping(a, b, false) }

// keeping returns those of some places that are among others, or that are not.
func keeping(places, others []int, areAmong bool) (kept []int) {
	var isOther big.Int
	for _, place := range others {
		isOther.SetBit(&isOther, place, 1)
	}
	for _, place := range places {
		if (isOther.Bit(place) == 1) == areAmong {
			kept = append(kept, place)
		}
	}
	return kept
}
