package figures

import (
	"cmp"
	"slices"

	"analyst/internal/check/prose"
)

// deriveCount takes a number of rows, as in "43 of 59 rose" and "14 categories beat $600".
func (c *checker) deriveCount(f *figure, v *view) bool {
	if f.isInTable && !f.says(restCue, totalCue) {
		return false
	}
	if !f.isCount() || !v.IsWhole() || !c.countsRows(f, v) {
		return false
	}
	isOfSome := outOfCue.Has(c.nextWord(f))
	take := func(rows []int) bool {
		formula := func() string { return "count(" + v.ID + v.rowNumbers(rows) + ")" }
		// Something or other always holds for one row.
		isTelling := len(rows) > 1 || isOfSome
		count := float64(len(rows))
		return isTelling && f.Equals(count) && f.take(term{count, formula, v.ID})
	}
	for _, column := range slices.Concat(v.labels, v.keys) {
		if v.wordsNaming(column, c.ownWords(f)) == 0 {
			continue
		}
		formula := func() string { return "the different values of " + v.nameOf(column) }
		if f.take(term{float64(v.countValues(column, v.body)), formula, v.ID}) {
			return true
		}
	}
	for _, s := range c.subjects(f, v) {
		if rows := v.rowsOf(s); len(rows) > 1 && take(rows) {
			return true
		}
	}
	for _, column := range v.measures {
		for _, holds := range c.conditionsOn(f, v, column) {
			if !c.effort.Spend(len(v.Rows)) {
				return false
			}
			rows := intersection(v.rowsWhere(holds), v.body)
			if take(rows) {
				return true
			}
			if f.says(restCue) && take(without(v.body, rows)) {
				return true
			}
		}
	}
	return false
}

// countsRows holds unless the figure's noun is one of the measures, or it has neither a noun nor an "of".
func (c *checker) countsRows(f *figure, v *view) bool {
	noun := c.wordsAfter(f.place, f.End, nounWords)
	isNamed := func(column int) bool { return v.wordsNaming(column, noun) > 0 }
	if slices.ContainsFunc(slices.Concat(v.labels, v.keys), isNamed) {
		return true
	}
	saysOfWhat := len(noun) > 0 || f.says(restCue)
	return saysOfWhat && !slices.ContainsFunc(v.measures, isNamed)
}

// conditionsOn returns what the figure's sentence may say of a column: that it passes a number, is none, rose or fell.
func (c *checker) conditionsOn(f *figure, v *view, column int) (conditions []func(row int) bool) {
	compared := func(other func(row int) float64, orders ...int) {
		conditions = append(conditions, func(row int) bool {
			value, _ := v.At(row, column).Number() // NULL counts as none.
			return slices.Contains(orders, cmp.Compare(value, other(row)))
		})
	}
	with := func(value float64) func(int) float64 { return func(int) float64 { return value } }
	for _, other := range c.statedWith(f) {
		switch {
		case c.isThreshold(other):
			for _, orders := range [][]int{{1}, {0, 1}, {-1}, {-1, 0}} {
				compared(with(other.truth), orders...)
			}
		case other.cell != nil && other.cell.Column == column:
			compared(with(other.truth), 0)
		}
	}
	if f.says(noneCue, someCue) {
		compared(with(0), 0)
		compared(with(0), -1, 1)
	}
	if !f.says(changeCue) {
		return conditions
	}
	if changeName.MatchString(v.Columns[column].Name) {
		compared(with(0), 1)
		compared(with(0), -1)
	}
	for _, pair := range c.acrossColumns(part{sheet: v.sheet, column: column}) {
		base := func(row int) float64 {
			value, _ := v.At(row, pair.base.column).Number()
			return value
		}
		if pair.now.column == column && v.Columns[column].Whole == v.Columns[pair.base.column].Whole {
			compared(base, 1)
			compared(base, -1)
		}
	}
	return conditions
}

var someCue = prose.NewCue(`any at_least_one`)
