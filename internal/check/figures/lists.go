package figures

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
