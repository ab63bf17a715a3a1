package figures

import (
	"slices"

	"analyst"
)

// take accounts for the figure if a term rounds to it, and goes its way. A percentage is a hundred times its term.
func (f *figure) take(t term) bool {
	shown := t.value
	if f.Percent {
		shown *= 100
	}
	if !f.Fits(shown) || t.value*f.Direction < 0 {
		return false
	}
	f.deriveBy(t.queryID, t.formula(), t.value)
	return true
}

// formulasPerPart is about how many sums one figure's words call for, of one part.
const formulasPerPart = 10

// derive tries the formulas that a figure's words call for, and no others.
func (c *checker) derive(f *figure) {
	if c.deriveScanned(f) || c.deriveExplained(f) || c.deriveFromStated(f) {
		return
	}
	if f.isInTable && f.isMisplaced() {
		return
	}
	if c.deriveDuration(f) || c.deriveCondition(f) {
		return
	}
	for _, s := range slices.Backward(c.sheets) {
		if !s.isExplained && !c.effort.IsSpent() && c.deriveFrom(f, c.viewOf(f, s)) {
			return
		}
	}
}

func (c *checker) deriveFrom(f *figure, v *view) bool {
	if c.deriveCount(f, v) || c.deriveConversion(f, v) {
		return true
	}
	subjects := c.subjects(f, v)
	for _, column := range c.columnsMeant(f, v) {
		for _, subject := range slices.Concat(subjects, c.extremes(f, v, column)) {
			if !c.effort.Spend(formulasPerPart * (len(v.Rows) + len(v.Columns))) {
				return false
			}
			if c.deriveFromPart(f, part{v.sheet, column, subject}) {
				return true
			}
		}
	}
	return false
}

func (c *checker) deriveFromPart(f *figure, p part) bool {
	return c.deriveLevel(f, p) || c.deriveShare(f, p) || c.deriveChange(f, p) || c.deriveFromBenchmark(f, p)
}

// isMisplaced holds for a figure that is too long to be another row's by chance.
func (f *figure) isMisplaced() bool { return f.isOfAnotherRow && f.Readings[0].Digits > chanceDigits }

// chanceDigits is the most that a right figure shares with some cell by chance, as 12.3% may.
const chanceDigits = 3

// isChange holds if the figure may be a difference or a growth, and isLevel if it may be anything else.
func (f *figure) isChange() bool {
	if f.isShort() && !f.Percent && !f.isInTable {
		return f.Direction != 0 || changeCue.IsIn(f.around)
	}
	return f.Direction != 0 || f.Points || f.says(changeCue)
}

func (f *figure) isLevel() bool { return f.Direction == 0 && !f.Points }

// repeatAnother accounts for a figure that says again what a derived one says, as prose does of a table.
func (c *checker) repeatAnother(f *figure) {
	if f.isMisplaced() || !c.effort.Spend(len(c.figures)) {
		return
	}
	for _, other := range c.figures {
		if !c.mayRepeat(f, other) {
			continue
		}
		if f.take(term{other.truth, func() string { return other.Formula }, other.QueryID}) {
			return
		}
	}
}

func (c *checker) mayRepeat(f, other *figure) bool {
	if other.Status != analyst.FigureDerived || c.evidence.explains(other.QueryID) {
		return false
	}
	isAlike := f.hasUnitOf(other) && f.Points == other.Points
	mayFitByChance := f.isShort() && !f.Percent
	areBothInTables := f.isInTable && other.isInTable
	return isAlike && !mayFitByChance && !areBothInTables && !c.nameOtherRows(f, other)
}

// nameOtherRows holds if the first figure is said of rows that the second is not.
func (c *checker) nameOtherRows(f, other *figure) bool {
	return slices.ContainsFunc(c.sheets, func(s *sheet) bool {
		own, others := c.viewOf(f, s), c.viewOf(other, s)
		return own.isNarrowed() && others.isNarrowed() && len(intersection(own.rows, others.rows)) == 0
	})
}
