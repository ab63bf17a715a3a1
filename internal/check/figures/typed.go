package figures

import (
	"math"
	"slices"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/check/results"
)

// takeTyped shows a cell that only repeats the user's number as given.
func (c *checker) takeTyped(f *figure, cell results.Cell) bool {
	value, _ := cell.Number()
	if !slices.Contains(cell.Meaning().Typed, math.Abs(value)) || !c.given.has(math.Abs(value)) {
		return false
	}
	f.Status, f.Why = analyst.FigureGiven, ""
	f.truth, _ = f.readAs(value, cell.Meaning())
	return true
}

// isBorneOut reports whether every number that was typed into a column is one that was given, or found earlier.
func (c *checker) isBorneOut(s *sheet, column int) bool {
	return c.areKnown(s.Meaning(column).Typed, s)
}

// areKnown looks in the results before one, or in all for nil.
func (c *checker) areKnown(typed []float64, before *sheet) bool {
	return !slices.ContainsFunc(typed, func(value float64) bool {
		return !c.given.has(value) && !c.isInResult(value, before) && !c.isExplained(value)
	})
}

func (c *checker) isInResult(value float64, before *sheet) bool {
	isIt := func(cell cellNumber) bool {
		return math.Abs(cell.value) == value && c.isBorneOut(c.sheetOf(cell.Result), cell.Column)
	}
	for _, s := range c.sheets {
		if s == before || !c.effort.Spend(len(s.numbers())) {
			break
		}
		if slices.ContainsFunc(s.numbers(), isIt) {
			return true
		}
	}
	return false
}

func (c *checker) isValueBorneOut(value cite.Value) bool {
	return c.areKnown(value.Typed, nil) && !slices.ContainsFunc(value.Cells, func(cell results.Cell) bool {
		return len(cell.Meaning().Typed) > 0 && !c.isBorneOut(c.sheetOf(cell.Result), cell.Column)
	})
}
