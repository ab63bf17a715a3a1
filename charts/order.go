package charts

import "slices"

// firstSeen lists the values as they first appear.
func (d dimension) firstSeen() []int {
	order := make([]int, len(d.labels))
	for value := range order {
		order[value] = value
	}
	return order
}

// sortedBy lists values that have ranks.
func (d dimension) sortedBy(compare func(a, b int) int) []int {
	return slices.SortedStableFunc(slices.Values(d.firstSeen()), compare)
}

// resultOrder lists the values in the result's order. If the result gives one series after another, each tells a part
// of that order: a month that only the second series has still belongs between its neighbours.
func (d dimension) resultOrder(series column) []int {
	runs := d.runsOf(series)
	if runs == nil {
		return d.firstSeen()
	}

	if d.ranks != nil {
		for _, compare := range []func(a, b int) int{d.ascending, d.descending} {
			disagrees := func(run []int) bool { return !slices.IsSortedFunc(run, compare) }
			if !slices.ContainsFunc(runs, disagrees) {
				return d.sortedBy(compare)
			}
		}
	}

	if merged, ok := mergeRuns(runs, len(d.labels)); ok {
		return merged
	}
	return d.firstSeen()
}

// runsOf returns the values of each series, or nil unless the result is ordered by series.
func (d dimension) runsOf(series column) [][]int {
	names, ofRow := series.distinct()
	if !slices.IsSorted(ofRow) || len(names) == len(ofRow) {
		return nil
	}

	runs := make([][]int, len(names))
	for row, run := range ofRow {
		runs[run] = append(runs[run], d.ofRow[row])
	}
	return runs
}

// mergeRuns sorts values topologically, so that every run keeps its order. It fails if the runs contradict each other.
func mergeRuns(runs [][]int, count int) (merged []int, ok bool) {
	before := make([][]int, count)
	for _, run := range runs {
		run = slices.Compact(run)
		for i := 1; i < len(run); i++ {
			before[run[i]] = append(before[run[i]], run[i-1])
		}
	}

	entered, placed := make([]bool, count), make([]bool, count)
	var place func(value int) bool
	place = func(value int) bool {
		if entered[value] {
			return placed[value]
		}
		entered[value] = true
		for _, earlier := range before[value] {
			if !place(earlier) {
				return false
			}
		}
		placed[value] = true
		merged = append(merged, value)
		return true
	}

	for value := range count {
		if !place(value) {
			return nil, false
		}
	}
	return merged, true
}
