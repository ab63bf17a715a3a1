package figures

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"analyst/internal/check/prose"
)

// This file has the numbers by which an answer tells how it was made: lengths of time, and a query's conditions.

// calendarLengths need no evidence: "12 months" and "7 days" are a year and a week.
var calendarLengths = map[string][]float64{"hour": {24}, "day": {7, 365, 366}, "week": {52}, "month": {12}}

var dayUnit = prose.NewCue(`day days *tag *tage *tagen jour jours dia dias`)

// deriveDuration takes "31 days" for the length of a period that the answer or a query names.
func (c *checker) deriveDuration(f *figure) bool {
	unit := c.wordsAfter(f.place, f.End, nounWords)
	if f.before != nil && strings.HasPrefix(f.before.Formula, daysFormula) {
		unit = append(slices.Clone(unit), prose.Word{Text: "days"}) // "31 days against 30".
	}
	if !f.Bare || len(unit) == 0 {
		return false
	}
	isDescribed := c.isThreshold(f) || c.isAssumption(f)
	if isDescribed && slices.ContainsFunc(calendarLengths[unit[0].Stem], f.Equals) {
		return f.take(term{f.Readings[0].Value, func() string { return "the calendar" }, ""})
	}
	if !slices.ContainsFunc(unit, dayUnit.Has) {
		return false
	}
	periods := slices.Concat(prose.StartingIn(c.periods, f.block), atMost(2, c.periods))
	for i, p := range periods {
		start, end := p.Bounds()
		if c.takeDays(f, start, end) {
			return true
		}
		if i+1 < len(periods) && c.takeDaysBetween(f, p.Period, periods[i+1].Period) {
			return true
		}
	}
	return false
}

// takeDaysBetween counts to the end of the last period, or to its start. Either may lend the other its year.
func (c *checker) takeDaysBetween(f *figure, first, last prose.Period) bool {
	first.Year, last.Year = cmp.Or(first.Year, last.Year), cmp.Or(last.Year, first.Year)
	start, _ := first.Bounds()
	lastStart, end := last.Bounds()
	return c.takeDays(f, start, end) || c.takeDays(f, start, lastStart)
}

const daysFormula = "the days from "

func (c *checker) takeDays(f *figure, start, end time.Time) bool {
	const layout = "2 January"
	formula := func() string {
		return daysFormula + start.Format(layout) + " to " + end.AddDate(0, 0, -1).Format(layout)
	}
	days := prose.DaysBetween(start, end)
	return days > 1 && f.take(term{days, formula, ""})
}

// deriveCondition takes a threshold that a query has, a rank within a result, and a number that a note has.
func (c *checker) deriveCondition(f *figure) bool {
	next := c.wordsAfter(f.place, f.End, nounWords)
	countsTime := slices.ContainsFunc(next, timeUnits.Has)
	countsThings := slices.ContainsFunc(next, isPlural) && !countsTime
	isAssumed := c.isAssumption(f)
	isAssumedLimit := isAssumed && !countsThings
	isLongInProse := !f.isShort() && !f.isInTable

	isRank := c.isRank(f) && !countsTime
	isCondition := c.isThreshold(f) || isAssumedLimit
	mayBeOfNote := isLongInProse || isAssumed
	rank := f.Readings[0].Value
	for _, s := range slices.Backward(c.sheets) {
		if isRank && rank <= float64(s.RowCount) && f.takeExactly(s, "a number of rows of ", rank) {
			return true
		}
		if isCondition && f.takeExactly(s, "a condition of ", s.conditions()...) {
			return true
		}
		if mayBeOfNote && f.takeExactly(s, "a note on ", s.valuesInNotes()...) {
			return true
		}
	}
	return false
}

// takeExactly accounts for a figure that is one of some values, with no rounding.
func (f *figure) takeExactly(s *sheet, source string, values ...float64) bool {
	formula := func() string { return source + s.ID }
	return slices.ContainsFunc(values, func(value float64) bool {
		if f.Percent && f.Equals(value) {
			value /= 100
		}
		return f.States(value) && f.take(term{value, formula, s.ID})
	})
}

func (s *sheet) valuesInNotes() (values []float64) {
	for _, note := range s.Notes {
		values = append(values, prose.ValuesIn(string(prose.BlankOut(note.Message)))...)
	}
	return values
}

// readConditions returns the numbers in the SQL, other than dates and those that only group, round or scale.
func (s *sheet) readConditions() []float64 {
	if len(s.Tables) == 0 {
		return nil
	}
	return prose.ValuesIn(string(prose.BlankOut(notCondition.ReplaceAllString(s.SQL, " "))))
}

var notCondition = regexp.MustCompile(`(?i)\b(?:group|order) by [\d, ]+|` +
	`\b100(?:\.0*)?\s*\*|\*\s*100(?:\.0*)?\b|` + // What makes a percentage.
	`\blimit 100\b|` +
	`\b[a-z_]+\d+\w*`) // A name with digits.
