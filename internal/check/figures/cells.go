package figures

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"analyst/internal/check/prose"
	"analyst/internal/check/results"
)

// cellNumber is a number in a cell.
type cellNumber struct {
	results.Cell
	value float64
	// isInText is set for one within longer text, which is never computed with.
	isInText bool
}

// readNumbers returns them ordered by size.
func (s *sheet) readNumbers() (numbers []cellNumber) {
	for row := range s.Rows {
		for column := range s.Columns {
			cell := s.At(row, column)
			if value, isNumber := cell.Number(); isNumber {
				numbers = append(numbers, cellNumber{cell, value, false})
			} else if slices.Contains(s.labels, column) && len(cell.Text()) <= longestLabel {
				for _, value := range prose.ValuesIn(cell.Text()) {
					numbers = append(numbers, cellNumber{cell, value, true})
				}
			}
		}
	}
	slices.SortStableFunc(numbers, func(a, b cellNumber) int {
		return cmp.Compare(math.Abs(a.value), math.Abs(b.value))
	})
	return numbers
}

// cellsOfSize returns the numbers of a result that are about as large as a figure.
func (c *checker) cellsOfSize(f *figure, s *sheet) (cells []cellNumber) {
	numbers := s.numbers()
	between := func(low, high float64) []cellNumber {
		place := func(size float64) int {
			return sort.Search(len(numbers), func(i int) bool { return math.Abs(numbers[i].value) >= size })
		}
		return numbers[place(low):place(math.Nextafter(high, math.Inf(1)))]
	}
	for _, r := range f.Readings {
		reach := 2*r.Slack + r.Value*1e-12
		cells = append(cells, between(r.Value-reach, r.Value+reach)...)
		if f.Percent {
			cells = append(cells, between((r.Value-reach)/100, (r.Value+reach)/100)...)
		}
	}
	if !c.effort.Spend(1 + len(cells)*len(c.nearWords(f))) {
		return nil
	}
	return cells
}
