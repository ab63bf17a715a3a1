package trino

import (
	"fmt"

	"analyst/internal/warehouse"
)

func syntax() warehouse.Syntax {
	standard := warehouse.StandardSyntax()
	syntax := standard
	syntax.Name = func(name string) string {
		if quoted := quote(name); quoted != name {
			return quoted
		}
		return standard.Name(name) // The checks must be able to read it too.
	}
	syntax.ToFraction = warehouse.ToDouble
	syntax.Truncate = func(expression, unit string) string {
		if unit == "microsecond" {
			return withClock(expression, unit)
		}
		return standard.Truncate(withClock(expression, unit), unit)
	}
	syntax.Subtract = func(expression string, count int, unit string) string {
		return fmt.Sprintf("date_add('%s', %d, %s)", unit, -count, withClock(expression, unit))
	}
	syntax.Extract = func(expression, part string) string { return "extract(" + part + " FROM " + expression + ")" }
	syntax.Days = days
	syntax.Average = func(expression string) string { return "avg(" + warehouse.ToDouble(expression) + ")" }
	syntax.Percentile = percentile
	return syntax
}

// withClock gives a date the hours that a unit needs.
func withClock(expression, unit string) string {
	if warehouse.IsDateUnit(unit) {
		return expression
	}
	return "CAST(" + expression + " AS timestamp(6))"
}

// days counts in thousands, since a sequence has at most 10,000 entries.
func days(first, last string) string {
	return "SELECT date_add('day', 1000 * thousands + ones, first_day) AS calendar_day\n" +
		"FROM (SELECT " + first + " AS first_day, " + last + " AS last_day) AS ends\n" +
		"CROSS JOIN unnest(sequence(0, date_diff('day', first_day, last_day) / 1000)) AS high (thousands)\n" +
		"CROSS JOIN unnest(sequence(0, 999)) AS low (ones)\n" +
		"WHERE 1000 * thousands + ones BETWEEN 0 AND date_diff('day', first_day, last_day)"
}

// percentile sorts the values, since Trino's own is approximate. NULLs sort last, so a value is met first.
func percentile(expression string, fraction float64, discrete bool) string {
	at := func(place string) string {
		return fmt.Sprintf("element_at(array_sort(array_agg(%s)), greatest(1, CAST(%s AS bigint)))", expression, place)
	}
	if discrete {
		return at(fmt.Sprintf("ceil(%v * count(%s))", fraction, expression))
	}

	place := fmt.Sprintf("(1 + %s * (count(%s) - 1))", warehouse.ToDouble(fmt.Sprint(fraction)), expression)
	below, above := warehouse.ToDouble(at("floor"+place)), warehouse.ToDouble(at("ceil"+place))
	return fmt.Sprintf("(%s + (%s - floor%[2]s) * (%[3]s - %[1]s))", below, place, above)
}
