package snowflake

import (
	"fmt"
	"strings"

	"analyst/internal/warehouse"
)

// dateParts are those that no parameter of the account changes.
var dateParts = map[string]string{
	"year": "year", "quarter": "quarter", "month": "month", "day": "day", "doy": "dayofyear", "dow": "dayofweekiso",
}

func syntax() warehouse.Syntax {
	standard := warehouse.StandardSyntax()
	syntax := standard
	syntax.Name = func(name string) string {
		upper := strings.ToUpper(name)
		if standard.Name(name) == name && quote(upper) == upper {
			return name
		}
		return `"` + strings.ReplaceAll(upper, `"`, `""`) + `"` // As it would be without its quotes.
	}
	syntax.Text = quoting.Literal
	syntax.ToFraction = warehouse.ToDouble
	syntax.Truncate = func(expression, unit string) string {
		if unit == "week" { // Where date_trunc starts one depends on WEEK_START.
			return fmt.Sprintf("CAST(dateadd(day, 1 - dayofweekiso(%s), CAST(%[1]s AS date)) AS date)", expression)
		}
		return standard.Truncate(expression, unit)
	}
	syntax.Subtract = func(expression string, count int, unit string) string {
		count, unit = warehouse.InDaysOrMonths(count, unit)
		return fmt.Sprintf("dateadd(%s, %d, %s)", unit, -count, expression)
	}
	syntax.Extract = func(expression, part string) string { return dateParts[part] + "(" + expression + ")" }
	syntax.Days = days
	syntax.Average = func(expression string) string { return "avg(" + warehouse.ToDouble(expression) + ")" }
	syntax.Percentile = func(expression string, fraction float64, discrete bool) string {
		if !discrete {
			expression = warehouse.ToDouble(expression)
		}
		return standard.Percentile(expression, fraction, discrete)
	}
	return syntax
}

// maxDays is two centuries. A generator's count must be a constant.
const maxDays = 73_050

func days(first, last string) string {
	return fmt.Sprintf("SELECT CAST(dateadd(day, place - 1, first_day) AS date) AS calendar_day\n"+
		"FROM (SELECT %s AS first_day, %s AS last_day) AS ends\n"+
		"CROSS JOIN (SELECT row_number() OVER (ORDER BY 1) AS place FROM TABLE(generator(rowcount => %d))) AS places\n"+
		"WHERE place - 1 <= datediff(day, first_day, last_day)", first, last, maxDays)
}
