package eval

import (
	"context"
	"slices"

	"analyst"
	"analyst/internal/check/sqlcheck"
)

// mostPairings bounds the search among columns that hold the same values.
const mostPairings = 200

// pairEqual pairs the columns of two results of one length. Those of have may be in any order, and be more.
func pairEqual(ctx context.Context, want, have [][]cell, ordered bool) []int {
	inOrder := func(picked [][]cell) bool { return !ordered || sameOrder(want, picked) }
	return pairColumns(ctx, want, have, hasRows, inOrder)
}

// pairColumns chooses a column of have for each of want, or returns nil. The first few of each must always fit, and
// the whole choice must be accepted.
func pairColumns(
	ctx context.Context, want, have [][]cell, fit func(want, have [][]cell) bool, accept func(picked [][]cell) bool,
) []int {
	fits := make([][]int, len(want))
	for w := range want {
		for h := range have {
			if ctx.Err() == nil && fit(want[w:w+1], have[h:h+1]) {
				fits[w] = append(fits[w], h)
			}
		}
	}

	tries := 0
	var pair func(chosen []int, picked [][]cell) []int
	pair = func(chosen []int, picked [][]cell) []int {
		if len(picked) == len(want) {
			if accept(picked) {
				return chosen
			}
			return nil
		}
		for _, h := range fits[len(picked)] {
			if slices.Contains(chosen, h) || tries == mostPairings+len(want) || ctx.Err() != nil {
				continue
			}
			tries++
			more := append(slices.Clip(picked), have[h])
			if !fit(want[:len(more)], more) {
				continue
			}
			if all := pair(append(slices.Clip(chosen), h), more); all != nil {
				return all
			}
		}
		return nil
	}
	return pair(nil, nil)
}

func dropsFractions(query analyst.Query) bool {
	return slices.ContainsFunc(query.Notes, func(n analyst.Note) bool { return n.Code == sqlcheck.IntegerDivision })
}

func columnsOf(query analyst.Query) [][]cell {
	exact := dropsFractions(query)
	columns := make([][]cell, len(query.Columns))
	for _, row := range query.Kept {
		for i := range columns {
			c := cellOf(row[i])
			if exact && c.places == 0 {
				c.places = unrounded
			}
			columns[i] = append(columns[i], c)
		}
	}
	return columns
}

// rowsOf turns columns into rows, and rows into columns.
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

// hasRows reports whether the columns in have hold every row of those in want, in any order.
func hasRows(want, have [][]cell) bool {
	_, found := without(rowsOf(have), rowsOf(want))
	return found
}

// without takes some rows out of others, and reports whether all were there. It reorders both. Rounding can sort two
// rows either way, so each looks for its match.
func without(have, want [][]cell) (rest [][]cell, found bool) {
	for _, rows := range [][][]cell{want, have} {
		slices.SortFunc(rows, func(a, b []cell) int { return slices.CompareFunc(a, b, cell.compare) })
	}
	for _, row := range want {
		i := slices.IndexFunc(have, func(other []cell) bool { return equalCells(row, other) })
		if i < 0 {
			return nil, false
		}
		copy(have[1:i+1], have[:i])
		have = have[1:]
	}
	return have, true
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
