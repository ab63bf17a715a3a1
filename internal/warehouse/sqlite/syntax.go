package sqlite

import (
	"fmt"
	"strings"
	"time"

	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

// starts have the call that gives the start of each unit.
var starts = map[string]string{
	"microsecond": "strftime('%%Y-%%m-%%d %%H:%%M:%%f', %s)", // SQLite keeps no more than milliseconds.
	"millisecond": "strftime('%%Y-%%m-%%d %%H:%%M:%%f', %s)",
	"second":      "datetime(%s)",
	"minute":      "strftime('%%Y-%%m-%%d %%H:%%M:00', %s)",
	"hour":        "strftime('%%Y-%%m-%%d %%H:00:00', %s)",
	"day":         "date(%s)",
	"week":        "date(%s, '-6 days', 'weekday 1')",
	"month":       "date(%s, 'start of month')",
	"quarter":     "date(%[1]s, 'start of month', '-' || ((strftime('%%m', %[1]s) - 1) %% 3) || ' months')",
	"year":        "date(%s, 'start of year')",
}

var dateParts = map[string]string{"year": "%Y", "month": "%m", "day": "%d", "doy": "%j", "dow": "%u"}

func syntax() warehouse.Syntax {
	syntax := warehouse.StandardSyntax()
	syntax.Name = quoteName
	syntax.Date = func(day time.Time) string { return sqltree.Literal(day.Format(time.DateOnly)) }
	syntax.Timestamp = func(moment time.Time) string { return sqltree.Literal(moment.Format(warehouse.TimestampLayout)) }
	syntax.Truncate = func(expression, unit string) string { return fmt.Sprintf(starts[unit], asWritten(expression, unit)) }
	syntax.Subtract = subtract
	syntax.Extract = extract
	syntax.Percentile = nil
	syntax.Days = func(first, last string) string {
		return fmt.Sprintf("WITH RECURSIVE days (calendar_day) AS (\n"+
			"  SELECT %s\n"+
			"  UNION ALL SELECT date(calendar_day, '+1 day') FROM days WHERE calendar_day < %s\n"+
			")\nSELECT calendar_day FROM days WHERE calendar_day <= %[2]s", first, last)
	}
	return syntax
}

// asWritten drops an offset such as +02:00, which SQLite would convert to UTC, though it compares the text as it is.
func asWritten(expression, unit string) string {
	switch {
	case warehouse.IsDateUnit(unit):
		return fmt.Sprintf("substr(%s, 1, %d)", expression, len(time.DateOnly))
	case strings.HasSuffix(unit, "second") && unit != "second":
		return expression
	}
	return fmt.Sprintf("substr(%s, 1, %d)", expression, len(time.DateTime))
}

func subtract(expression string, count int, unit string) string {
	count, unit = warehouse.InDaysOrMonths(count, unit)
	if !warehouse.IsDateUnit(unit) {
		return fmt.Sprintf("datetime(%s, '%+d %ss')", expression, -count, unit)
	}

	// A date must stay a date and a timestamp a timestamp, since they are compared as text.
	return fmt.Sprintf("substr(datetime(%s, '%+d %ss', 'floor'), 1, length(%[1]s))", expression, -count, unit)
}

func extract(expression, part string) string {
	if part == "quarter" {
		return "((" + extract(expression, "month") + " + 2) / 3)"
	}
	return fmt.Sprintf("CAST(strftime('%s', %s) AS integer)", dateParts[part], asWritten(expression, "day"))
}
