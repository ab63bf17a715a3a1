package mysql

import (
	"fmt"

	"analyst/internal/sqltext"
	"analyst/internal/warehouse"
)

// starts have the expression that gives the start of each unit.
var starts = map[string]string{
	"microsecond": "CAST(%s AS datetime(6))",
	"millisecond": "CAST(left(date_format(%s, '%%Y-%%m-%%d %%H:%%i:%%s.%%f'), 23) AS datetime(3))",
	"second":      "CAST(date_format(%s, '%%Y-%%m-%%d %%H:%%i:%%s') AS datetime)",
	"minute":      "CAST(date_format(%s, '%%Y-%%m-%%d %%H:%%i:00') AS datetime)",
	"hour":        "CAST(date_format(%s, '%%Y-%%m-%%d %%H:00:00') AS datetime)",
	"day":         "date(%s)",
	"week":        "(date(%[1]s) - INTERVAL weekday(%[1]s) DAY)",
	"month":       "CAST(date_format(%s, '%%Y-%%m-01') AS date)",
	"quarter":     "(makedate(year(%[1]s), 1) + INTERVAL (quarter(%[1]s) - 1) QUARTER)",
	"year":        "makedate(year(%s), 1)",
}

var dateParts = map[string]string{
	"year": "year(%s)", "quarter": "quarter(%s)", "month": "month(%s)",
	"day": "dayofmonth(%s)", "doy": "dayofyear(%s)", "dow": "(weekday(%s) + 1)",
}

func syntax() warehouse.Syntax {
	syntax := warehouse.StandardSyntax()
	syntax.Name = func(name string) string { return sqltext.Quote("`", name) }
	syntax.Text = quoting.Literal
	syntax.ToText = func(expression string) string { return "CAST(" + expression + " AS char)" }
	syntax.ToFraction = warehouse.ToDouble
	syntax.Truncate = func(expression, unit string) string { return fmt.Sprintf(starts[unit], expression) }
	syntax.Subtract = subtract
	syntax.Extract = func(expression, part string) string { return fmt.Sprintf(dateParts[part], expression) }
	syntax.Days = func(first, last string) string {
		return fmt.Sprintf("WITH RECURSIVE days (calendar_day) AS (\n"+
			"  SELECT %s\n"+
			"  UNION ALL SELECT calendar_day + INTERVAL 1 DAY FROM days WHERE calendar_day < %s\n"+
			")\nSELECT calendar_day FROM days WHERE calendar_day <= %[2]s", first, last)
	}
	syntax.Percentile = nil
	syntax.Sort = func(name string, descending bool) string {
		if descending {
			return name + " DESC"
		}
		return name + " IS NULL, " + name
	}
	syntax.SortsByExpression, syntax.NoFullJoin = true, true
	return syntax
}

func subtract(expression string, count int, unit string) string {
	if unit == "millisecond" {
		count, unit = 1000*count, "microsecond"
	}
	return fmt.Sprintf("(%s - INTERVAL %d %s)", expression, count, unit)
}
