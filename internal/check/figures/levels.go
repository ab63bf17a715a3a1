package figures

import (
	"slices"

	"analyst/internal/check/prose"
)

// measure is one way to make a number of a part.
type measure func(part) term

// measuresOf returns the sum, and with words such as "average" and "per", what those call for.
func (c *checker) measuresOf(f *figure, p part) []measure {
	measures := []measure{part.sum}
	if !f.says(averageCue) {
		return measures
	}
	if len(p.rows()) > 1 && f.says(meanCue) {
		measures = append(measures, part.mean)
	}
	if f.says(perDayCue) {
		measures = append(measures, func(p part) term { return p.sum().over(constant(c.daysOf(f, p))) })
	}
	for _, divisor := range p.divisors() {
		measures = append(measures, func(other part) term {
			return other.sum().over(other.inColumn(other.counterpart(divisor, other.column)).sum())
		})
	}
	return measures
}

// mostColumns is how many others a column is set against.
const mostColumns = 8

// divisors are the counts that a column may be spread over, as revenue over orders.
func (p part) divisors() []int {
	columns := p.columnsWhere(func(column int) bool {
		isSamePeriod := !p.columnPeriods[column].Exists() || p.columnPeriods[column] == p.columnPeriods[p.column]
		return column != p.column && isSamePeriod && p.Columns[column].Whole
	})
	return atMost(mostColumns, columns)
}

// counterpart returns the column that holds the same as one, for the period of another: may_orders for may_revenue.
func (s *sheet) counterpart(column, other int) int {
	if !s.columnPeriods[column].Exists() {
		return column
	}
	for _, candidate := range s.measures {
		isOfPeriod := s.columnPeriods[candidate] == s.columnPeriods[other]
		if isOfPeriod && slices.Equal(s.stems[candidate], s.stems[column]) {
			return candidate
		}
	}
	return column
}

// daysOf returns the length of the months that a part covers, or else of the month that the figure's line names.
func (c *checker) daysOf(f *figure, p part) (days float64) {
	if own := p.columnPeriods[p.column]; own.Exists() {
		return own.Days()
	}
	var seen []prose.Period
	for _, row := range p.rows() {
		if periods := p.rowPeriods[row]; len(periods) > 0 && !slices.Contains(seen, periods[0]) {
			own := periods[0]
			seen = append(seen, own)
			if own.First == own.Last && own.First.Day() == 1 {
				own = prose.Months(own.Year, own.First.Month(), own.First.Month())
			}
			days += own.Days()
		}
	}
	if named := slices.Concat(prose.StartingIn(c.periods, f.block), c.periods); days == 0 && len(named) > 0 {
		return named[0].Days()
	}
	return days
}

// deriveLevel takes a subtotal, a total or an average.
func (c *checker) deriveLevel(f *figure, p part) bool {
	if !f.isLevel() {
		return false
	}
	for i, measure := range c.measuresOf(f, p) {
		if isSum := i == 0; isSum && !c.mayBeSum(f, p) {
			continue
		}
		if level, ok := f.inUnitOf(measure(p), p); ok && f.take(level) {
			return true
		}
	}
	return c.deriveAcross(f, p)
}

func (c *checker) mayBeSum(f *figure, p part) bool {
	if len(p.rows()) == 1 {
		return false // One cell alone is traced or nothing.
	}
	isNamed := len(p.subject) > 0 || p.wordsNaming(p.column, c.nearWords(f)) > 0 || f.says(totalCue)
	isCalledFor := isNamed && c.nextWord(f).Text != "each"
	if f.isShort() && !isCalledFor {
		return false
	}
	return !c.namesAnotherColumn(f, p.sheet, p.column)
}

// inUnitOf makes a fraction of a column's percentage. A percentage is no sum or mean of any other column.
func (f *figure) inUnitOf(t term, p part) (term, bool) {
	meaning := p.Meaning(p.column)
	switch {
	case !f.Percent || meaning.IsFraction:
		return t, true
	case meaning.IsPercent:
		t.value /= 100
		return t, true
	}
	return t, false
}

// deriveAcross adds up the columns of a pivot table: all of them, or those of a quarter.
func (c *checker) deriveAcross(f *figure, p part) bool {
	if f.Percent {
		return false
	}
	v := c.viewOf(f, p.sheet)
	columns := where(p.pivotedColumns(), v.allowsColumn)
	if len(columns) < 2 || columns[0] != p.column {
		return false
	}
	return f.take(p.across(columns))
}

// arePivoted holds for columns that differ only in their period or key.
func (s *sheet) arePivoted(a, b int) bool {
	isOn := func(direction axis) bool { return s.liesOn(direction, a) && s.liesOn(direction, b) }
	return slices.Equal(s.stems[a], s.stems[b]) && (isOn(byColumnTime) || isOn(byColumnKey))
}

// pivotedColumns include the part's own.
func (p part) pivotedColumns() []int {
	return p.columnsWhere(func(column int) bool { return p.arePivoted(p.column, column) })
}

func (p part) across(columns []int) term {
	total := p.inColumn(columns[0]).sum()
	for _, column := range columns[1:] {
		total = total.plus(p.inColumn(column).sum())
	}
	return total
}
