package figures

import (
	"slices"

	"analyst/internal/check/results"
)

// readPeriods reports whether a column holds periods, and if so adds them to its rows.
func (s *sheet) readPeriods(column int) bool {
	periods, others := make([]period, len(s.Rows)), 0
	for row := range s.Rows {
		cell := s.At(row, column)
		periods[row] = periodOf(cell)
		if periods[row].exists() || cell.IsNull() {
			continue
		}
		others++
		if 2*others >= len(s.Rows) {
			return false
		}
	}
	for row, p := range periods {
		if p.exists() {
			s.rowPeriods[row] = withPeriod(s.rowPeriods[row], p)
		}
	}
	return slices.ContainsFunc(periods, period.exists)
}

// withPeriod joins a year and a month that stand in columns of their own.
func withPeriod(periods []period, p period) []period {
	if len(periods) == 1 && periods[0] == months(periods[0].year, 1, monthsInYear) && p.year == 0 {
		return []period{{periods[0].year, p.first, p.last}}
	}
	return append(periods, p)
}

// longestDate is in bytes, with a time and its zone.
const longestDate = 40

func periodOf(cell results.Cell) period {
	text, name := cell.Text(), cell.Header().Name
	if number, isNumber := cell.Number(); isNumber {
		switch value := int(number); {
		case yearName.MatchString(name) && firstYear <= value && value <= lastYear:
			return months(value, 1, monthsInYear)
		case monthName.MatchString(name) && float64(value) == number && 1 <= value && value <= monthsInYear:
			return months(0, value, value)
		}
		return period{}
	}
	if len(text) > longestDate {
		return period{}
	}
	periods := periodsIn(wordsIn(text), text, anyNumeral)
	if len(periods) == 0 || periods[0].start > 0 {
		return period{}
	}
	// "April Jones" is no date, but a time or a second date may follow one.
	if periods[0].isMonth() && periods[0].end < len(text) {
		return period{}
	}
	return periods[0].period
}

// isMonthly holds if the rows stand for whole months, and not for days, quarters or years.
func (s *sheet) isMonthly(dated []int) bool {
	hasInnerMonth := false
	for _, row := range dated {
		p := s.rowPeriods[row][0]
		if p.first.day() != 1 || p.first.month() != p.last.month() {
			return false
		}
		startsQuarter := p.first.month()%monthsInQuarter == 1
		hasInnerMonth = hasInnerMonth || !startsQuarter
	}
	return hasInnerMonth && len(dated) > 1
}

func (s *sheet) rowsDuring(p period) []int {
	return s.rowsWhere(func(row int) bool { return slices.ContainsFunc(s.rowPeriods[row], p.overlaps) })
}

func (s *sheet) columnsDuring(p period) []int {
	return s.columnsWhere(func(column int) bool { return s.columnPeriods[column].overlaps(p) })
}

func (s *sheet) compareRows(a, b int) int { return s.rowPeriods[a][0].compare(s.rowPeriods[b][0]) }

func (s *sheet) datedRows(holds func(row int) bool) []int {
	return s.rowsWhere(func(row int) bool { return len(s.rowPeriods[row]) > 0 && holds(row) })
}

// timeSteps returns the rows of each period, in order.
func (s *sheet) timeSteps() (steps [][]int) {
	rows := s.datedRows(func(int) bool { return true })
	slices.SortStableFunc(rows, s.compareRows)
	for i, row := range rows {
		if i == 0 || s.compareRows(rows[i-1], row) != 0 {
			steps = append(steps, nil)
		}
		steps[len(steps)-1] = append(steps[len(steps)-1], row)
	}
	return steps
}
