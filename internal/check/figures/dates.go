package figures

import (
	"slices"

	"analyst/internal/check/prose"
	"analyst/internal/check/results"
)

// readPeriods reports whether a column holds periods, and if so adds them to its rows.
func (s *sheet) readPeriods(column int) bool {
	periods, others := make([]prose.Period, len(s.Rows)), 0
	for row := range s.Rows {
		cell := s.At(row, column)
		periods[row] = periodOf(cell)
		if periods[row].Exists() || cell.IsNull() {
			continue
		}
		others++
		if 2*others >= len(s.Rows) {
			return false
		}
	}
	for row, p := range periods {
		if p.Exists() {
			s.rowPeriods[row] = withPeriod(s.rowPeriods[row], p)
		}
	}
	return slices.ContainsFunc(periods, prose.Period.Exists)
}

// withPeriod joins a year and a month that stand in columns of their own.
func withPeriod(periods []prose.Period, p prose.Period) []prose.Period {
	if len(periods) == 1 && periods[0] == prose.Months(periods[0].Year, 1, prose.MonthsInYear) && p.Year == 0 {
		return []prose.Period{{Year: periods[0].Year, First: p.First, Last: p.Last}}
	}
	return append(periods, p)
}

// longestDate is in bytes, with a time and its zone.
const longestDate = 40

func periodOf(cell results.Cell) prose.Period {
	text, name := cell.Text(), cell.Header().Name
	if number, isNumber := cell.Number(); isNumber {
		switch value := int(number); {
		case yearName.MatchString(name) && prose.FirstYear <= value && value <= prose.LastYear:
			return prose.Months(value, 1, prose.MonthsInYear)
		case monthName.MatchString(name) && float64(value) == number && 1 <= value && value <= prose.MonthsInYear:
			return prose.Months(0, value, value)
		}
		return prose.Period{}
	}
	if len(text) > longestDate {
		return prose.Period{}
	}
	periods := prose.PeriodsIn(prose.WordsIn(text), text, anyNumeral)
	if len(periods) == 0 || periods[0].Start > 0 {
		return prose.Period{}
	}
	// "April Jones" is no date, but a time or a second date may follow one.
	if periods[0].IsMonth() && periods[0].End < len(text) {
		return prose.Period{}
	}
	return periods[0].Period
}

// isMonthly holds if the rows stand for whole months, and not for days, quarters or years.
func (s *sheet) isMonthly(dated []int) bool {
	hasInnerMonth := false
	for _, row := range dated {
		p := s.rowPeriods[row][0]
		if p.First.Day() != 1 || p.First.Month() != p.Last.Month() {
			return false
		}
		startsQuarter := p.First.Month()%prose.MonthsInQuarter == 1
		hasInnerMonth = hasInnerMonth || !startsQuarter
	}
	return hasInnerMonth && len(dated) > 1
}

func (s *sheet) rowsDuring(p prose.Period) []int {
	return s.rowsWhere(func(row int) bool { return slices.ContainsFunc(s.rowPeriods[row], p.Overlaps) })
}

func (s *sheet) columnsDuring(p prose.Period) []int {
	return s.columnsWhere(func(column int) bool { return s.columnPeriods[column].Overlaps(p) })
}

func (s *sheet) compareRows(a, b int) int { return s.rowPeriods[a][0].Compare(s.rowPeriods[b][0]) }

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
