package sqlcheck

import (
	"fmt"
	"slices"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/internal/check/personal"
)

const (
	// The days that lack data at a period's end must be more than unusualGap times the longest run of such days
	// before. That passes over weekends, sparse data and monthly snapshots.
	unusualGap = 2
	// A filter reads scansPerGrouping rows in the time that grouping takes for one.
	scansPerGrouping = 20
	// leastIndexTime lets a probe of a table that is too large to scan finish if it has an index to use.
	leastIndexTime = 100 * time.Millisecond
)

// checkSeries looks for a series whose last period the data does not fill, which reads as a fall.
func (c *checker) checkSeries(s *scope) {
	for _, group := range s.groups() {
		if !c.mayLookAt(group) {
			return
		}
		unit, isPeriod := periodOf(group)
		references, _ := columnsIn(group)
		if !isPeriod || len(references) != 1 {
			continue
		}
		dates := s.resolve(references[0]).column()
		if dates == nil || dates.source == nil || dates.kind != date && dates.kind != timestamp {
			continue
		}
		if start, ok := c.lastPeriod(unit, s.labelOf(group)); ok && !personal.IsNamed(dates.table.Name, dates.source.Name) {
			c.checkLastPeriod(dates, unit, start)
		}
	}
}

func (s *scope) labelOf(expression *pg.Node) string {
	for _, target := range s.statement.GetTargetList() {
		if target.GetResTarget().GetVal() == expression {
			return target.GetResTarget().GetName()
		}
	}
	return ""
}

// lastPeriod reads the result's column with that label, or else the first that holds such periods.
func (c *checker) lastPeriod(unit period, label string) (time.Time, bool) {
	if !c.effort.Spend(len(c.query.Kept)) {
		return time.Time{}, false
	}
	if i := slices.IndexFunc(c.query.Columns, func(column analyst.Column) bool { return c.foldName(column.Name) == label }); i >= 0 {
		return unit.lastIn(c.query.Kept, i)
	}
	for i := range c.query.Columns {
		if start, ok := unit.lastIn(c.query.Kept, i); ok {
			return start, true
		}
	}
	return time.Time{}, false
}

// checkLastPeriod asks the whole table where the data ends. That one customer's rows end early shows nothing.
func (c *checker) checkLastPeriod(dates *column, unit period, start time.Time) {
	end := unit.after(start, 1)
	if dates.source.Latest >= end.AddDate(0, 0, -1).Format(time.DateOnly) {
		return
	}
	from := unit.after(start, -1)
	days := c.daysWithData(dates, from, unit.after(end, 1))
	if len(days) == 0 {
		return
	}

	longestGap, next := 0, from
	for _, day := range days {
		longestGap = max(longestGap, daysBetween(next, day))
		next = day.AddDate(0, 0, 1)
	}
	if next.After(start) && daysBetween(next, end) > unusualGap*longestGap {
		const message = "%s ends on %s, so the last %s has data for %d of its %d days, and does not compare with the others."
		c.note(PartialPeriod, fmt.Sprintf(message,
			dates.qualifiedName(), days[len(days)-1].Format(time.DateOnly), unit.name, daysBetween(start, next), daysBetween(start, end)))
	}
}

// daysWithData returns them in order.
func (c *checker) daysWithData(dates *column, from, until time.Time) (days []time.Time) {
	limit := c.timeLeft
	if rows := dates.table.RowEstimate; rows != nil && *rows > scansPerGrouping*c.affordableRows() {
		limit = max(leastIndexTime, c.queryTime())
	}
	source, table := c.namesOf(dates)
	sql := fmt.Sprintf("SELECT DISTINCT date(%s) FROM %s WHERE %[1]s >= %[3]s AND %[1]s < %[4]s",
		source, table, c.dayLiteral(from), c.dayLiteral(until))
	rows, _ := c.need(c.recall(sql, limit), "where "+dates.qualifiedName()+" ends")
	for _, row := range rows {
		if row[0] == nil {
			continue
		}
		if day, err := time.Parse(time.DateOnly, *row[0]); err == nil {
			days = append(days, day)
		}
	}
	slices.SortFunc(days, time.Time.Compare)
	return days
}

func daysBetween(from, until time.Time) int { return int(until.Sub(from) / (24 * time.Hour)) }
