package eval

import (
	"slices"

	"analyst"
	"analyst/internal/check/sqlcheck"
)

// mostPairings bounds the search among columns that hold the same values.
const mostPairings = 200

// SameResult reports whether got has the gold's rows. Its columns may be in any order, have any names, and be more.
func SameResult(gold, got analyst.Query, ordered bool) bool {
	if got.Error != nil || got.Truncated || got.RowCount != gold.RowCount {
		return false
	}
	want, have := columnsOf(gold), columnsOf(got)
	fits := make([][]int, len(want))
	for w := range want {
		for h := range have {
			if sameRows(rowsOf(want[w:w+1]), rowsOf(have[h:h+1])) {
				fits[w] = append(fits[w], h)
			}
		}
	}
	tries := 0
	var pair func(chosen []int, picked [][]cell) bool
	pair = func(chosen []int, picked [][]cell) bool {
		if len(picked) == len(want) && ordered {
			return sameOrder(want, picked)
		}
		return len(picked) == len(want) || slices.ContainsFunc(fits[len(picked)], func(h int) bool {
			if slices.Contains(chosen, h) || tries == mostPairings+len(want) {
				return false
			}
			tries++
			more := append(slices.Clip(picked), have[h])
			return sameRows(rowsOf(want[:len(more)]), rowsOf(more)) && pair(append(slices.Clip(chosen), h), more)
		})
	}
	return pair(nil, nil)
}

func columnsOf(query analyst.Query) [][]cell {
	dropsFractions := slices.ContainsFunc(query.Notes, func(n analyst.Note) bool { return n.Code == sqlcheck.IntegerDivision })
	columns := make([][]cell, len(query.Columns))
	for _, row := range query.Kept {
		for i := range columns {
			c := cellOf(row[i])
			if dropsFractions && c.places == 0 {
				c.places = unrounded
			}
			columns[i] = append(columns[i], c)
		}
	}
	return columns
}

func rowsOf(columns [][]cell) [][]cell {
	rows := make([][]cell, len(columns[0]))
	for _, column := range columns {
		for i := range rows {
			rows[i] = append(rows[i], column[i])
		}
	}
	return rows
}

func equalCells(a, b []cell) bool { return slices.EqualFunc(a, b, cell.equals) }

// sameRows takes no account of order. Rounding can sort two rows either way, so each looks for its match.
func sameRows(want, have [][]cell) bool {
	for _, rows := range [][][]cell{want, have} {
		slices.SortFunc(rows, func(a, b []cell) int { return slices.CompareFunc(a, b, cell.compare) })
	}
	for _, row := range want {
		i := slices.IndexFunc(have, func(other []cell) bool { return equalCells(row, other) })
		if i < 0 {
			return false
		}
		copy(have[1:i+1], have[:i])
		have = have[1:]
	}
	return true
}

// sameOrder lets rows that tie change places. The gold's sort key is taken to be its columns of sorted numbers.
func sameOrder(want, have [][]cell) bool {
	all, hasKey := true, false
	for i, column := range want {
		same := equalCells(column, have[i])
		if isSortKey(column) {
			if hasKey = true; !same {
				return false
			}
		}
		all = all && same
	}
	return all || hasKey
}

func isSortKey(column []cell) bool {
	numbers := slices.DeleteFunc(slices.Clone(column), func(c cell) bool { return c.null })
	if len(numbers) < 2 || !numbers[0].numeric || numbers[0].value == numbers[len(numbers)-1].value {
		return false
	}
	return slices.IsSortedFunc(numbers, cell.compare) || slices.IsSortedFunc(numbers, func(a, b cell) int { return b.compare(a) })
}
