package sqlcheck

import (
	"regexp"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
)

// period is a unit of the calendar that a series can be grouped by.
type period struct {
	name         string
	months, days int
}

var (
	week    = period{name: "week", days: 7}
	month   = period{name: "month", months: 1}
	quarter = period{name: "quarter", months: 3}
	year    = period{name: "year", months: 12}
)

// periodsByArgument has each function's ways to ask for a period, in lower case.
var periodsByArgument = map[string]map[string]period{
	"date_trunc":  {"week": week, "month": month, "quarter": quarter, "year": year},
	"extract":     {"year": year},
	"date_part":   {"year": year},
	"to_char":     {"yyyy-mm": month, "yyyy-mm-01": month, "mon yyyy": month, "month yyyy": month, "fmmonth yyyy": month, "yyyy": year},
	"strftime":    {"%y-%m": month, "%y-%m-01": month, "%y": year},
	"date_format": {"%y-%m": month, "%y-%m-01": month, "%y": year},
	"date":        {"start of month": month, "start of year": year},
	"substr":      {"7": month, "4": year},
}

// periodOf returns the period that an expression rounds a date to, if it does.
func periodOf(expression *pg.Node) (period, bool) {
	call := withoutCasts(expression).GetFuncCall()
	if functionOf(call) == "year" {
		return year, true
	}
	for _, argument := range call.GetArgs() {
		if inner, ok := periodOf(argument); ok {
			return inner, true
		}
		if argument.GetAConst() == nil {
			continue
		}
		constant := strings.ToLower(strings.Trim(expressionSQL(argument), "'"))
		if found, ok := periodsByArgument[functionOf(call)][constant]; ok {
			return found, true
		}
	}
	return period{}, false
}

func (p period) after(start time.Time, count int) time.Time {
	return start.AddDate(0, count*p.months, count*p.days)
}

func (p period) startsOn(day time.Time) bool {
	if p == week {
		return day.Weekday() == time.Monday
	}
	return day.Day() == 1 && int(day.Month()-time.January)%p.months == 0
}

var (
	plausibleYear = regexp.MustCompile(`^(19|20)\d\d$`)
	labelLayouts  = []string{time.DateOnly, "2006-01", "Jan 2006", "January 2006"}
)

// startOf reads the label of a period.
func (p period) startOf(label string) (time.Time, bool) {
	label = midnight.ReplaceAllString(analyst.OneLine(label), "$1")
	if p == year && plausibleYear.MatchString(label) {
		label += "-01"
	}
	for _, layout := range labelLayouts {
		if day, err := time.Parse(layout, label); err == nil {
			return day, p.startsOn(day)
		}
	}
	return time.Time{}, false
}

// lastIn returns the start of the latest period in a column of a result, if that holds several and nothing else.
func (p period) lastIn(rows []analyst.Row, column int) (time.Time, bool) {
	var starts []time.Time
	seen := map[string]bool{}
	for _, row := range rows {
		label := row[column]
		if label == nil || seen[*label] {
			continue
		}
		start, ok := p.startOf(*label)
		if !ok {
			return time.Time{}, false
		}
		seen[*label] = true
		starts = append(starts, start)
	}
	if len(starts) < 2 {
		return time.Time{}, false
	}
	return slices.MaxFunc(starts, time.Time.Compare), true
}
