package eval

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"analyst"
)

// dateLayouts are the labels that to_char and strftime make of a date. None leaves the order of day and month open.
var dateLayouts = []string{
	time.DateOnly, "2006-01", "2006/01", "01/2006", "01-2006", "2006/01/02",
	"Jan 2006", "January 2006", "Jan-2006", "January, 2006", "2006 Jan", "2006-Jan", "2006 January",
	"2 Jan 2006", "2 January 2006", "2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006",
}

var (
	midnight = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[ T]00:00:00(Z|[+-][\d:]+)?$`)
	hasYear  = regexp.MustCompile(`\b\d{4}\b`)
	quarter  = regexp.MustCompile(`^(?:(\d{4})[ -]?Q([1-4])|Q([1-4])[ -](\d{4}))$`)
)

// dayOf reads a cell as a day. A month or a quarter is its first day.
func dayOf(text string) (time.Time, bool) {
	const longest = 40
	if len(text) > longest {
		return time.Time{}, false
	}
	text = midnight.ReplaceAllString(analyst.OneLine(text), "$1")
	if parts := quarter.FindStringSubmatch(text); parts != nil {
		number := int((parts[2] + parts[3])[0] - '0')
		text = fmt.Sprintf("%s-%02d", parts[1]+parts[4], 3*number-2)
	}
	if !hasYear.MatchString(text) {
		return time.Time{}, false
	}
	for _, layout := range dateLayouts {
		if day, err := time.Parse(layout, text); err == nil {
			return day, true
		}
	}
	return time.Time{}, false
}

// findDay returns where a text names a day, or -1. A first of the month is also named by its month alone.
func findDay(text string, day time.Time) int {
	labels := []string{time.DateOnly, "January 2", "Jan 2", "2 January", "2 Jan"}
	if day.Day() == 1 {
		labels = []string{"2006-01", "January", "Jan"}
	}
	for _, layout := range labels {
		label := day.Format(layout)
		at := strings.Index(text, label)
		isWithinNumber := at > 0 && unicode.IsDigit(rune(text[at-1])) // As 7 December is in 27 December.
		if at < 0 || isWithinNumber {
			continue
		}
		rest := text[at+len(label):]
		year := yearAfter.FindStringSubmatch(rest)
		if !goesOn.MatchString(rest) && (year == nil || year[1] == day.Format("2006")) {
			return at
		}
	}
	return -1
}

var (
	goesOn    = regexp.MustCompile(`^[\pL\d]`)
	yearAfter = regexp.MustCompile(`^,? ((?:19|20)\d\d)\b`)
)

// asYears puts numbers in place of each column that has only first days of years.
func asYears(columns [][]cell) [][]cell {
	columns = slices.Clone(columns)
	for i, column := range columns {
		if slices.ContainsFunc(column, func(c cell) bool { return c.day.IsZero() || c.day.YearDay() != 1 }) {
			continue
		}
		columns[i] = make([]cell, len(column))
		for row, first := range column {
			columns[i][row] = cellOf(new(first.day.Format("2006")))
		}
	}
	return columns
}

const (
	monthName   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`
	writtenDate = `(?:\d{4}-\d\d(?:-\d\d)?|(?:\d\d? )?` + monthName + `(?: \d\d?\b)?(?:,? \d{4})?)`
)

var dateRange = regexp.MustCompile(`\b(?:` + writtenDate + `|\d\d?)(?: to | through | until | ?– ?)` + writtenDate)

// withoutDateRanges is for finding the rows that a passage names. "From 25 to 31 May" names neither day's.
func (p passage) withoutDateRanges() passage {
	p.text = dateRange.ReplaceAllString(p.text, " ")
	return p
}
