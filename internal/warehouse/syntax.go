package warehouse

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"analyst/internal/sqltree"
)

// Syntax writes the pieces of SQL on which engines differ. Metrics are compiled through it.
//
// A unit is millisecond, microsecond, second, minute, hour, day, week, month, quarter or year. Weeks start on Monday.
// An expression that is passed in needs no further brackets, and neither may one that is returned.
type Syntax struct {
	// Name quotes the name of a column or a table that a query makes up, if it must be.
	Name func(name string) string

	// Text, Date and Timestamp write literals. A time is read by its clock, whatever its location.
	Text      func(value string) string
	Date      func(day time.Time) string
	Timestamp func(moment time.Time) string

	// ToText and ToFraction convert any value to text, and a number to double precision.
	ToText     func(expression string) string
	ToFraction func(expression string) string

	// Truncate gives the start of the unit that holds a date or a timestamp: a date, if the unit is a day or longer.
	Truncate func(expression, unit string) string
	// GroupKey may be nil. It is the part of Truncate that tells periods apart, if grouping by that alone is quicker.
	GroupKey func(expression, unit string) string
	// Subtract goes back by some units, to the last day of a month that is too short. The result compares equal to
	// what Truncate gives for the same moment. A negative count goes forward.
	Subtract func(expression string, count int, unit string) string
	// Extract gives the year, quarter, month, day, doy, or dow, which is 1 for Monday and 7 for Sunday.
	Extract func(expression, part string) string
	// Days is a SELECT with one column, calendar_day, that has every date from first to last. Each of those is a date:
	// a literal, or a subquery. It is nil if the engine cannot make one.
	Days func(first, last string) string

	// Average must not round to the scale of its input.
	Average func(expression string) string
	// Percentile is exact, and interpolates unless it is discrete. It is nil if the engine has none.
	Percentile func(expression string, fraction float64, discrete bool) string
	// Sort is the part of an ORDER BY for one column of the result. It puts NULL last.
	Sort func(name string, descending bool) string
	// SortsByExpression says that Sort writes one, in which a name is a table's column before it is the result's.
	SortsByExpression bool
	// NoFullJoin says that the engine lacks FULL JOIN.
	NoFullJoin bool
}

// StandardSyntax is standard SQL as PostgreSQL reads it. A driver replaces what its engine writes otherwise.
func StandardSyntax() Syntax {
	return Syntax{
		Name: standardName,
		Text: sqltree.Literal,
		Date: func(day time.Time) string { return "DATE '" + day.Format(time.DateOnly) + "'" },
		Timestamp: func(moment time.Time) string {
			return "TIMESTAMP '" + moment.Format(TimestampLayout) + "'"
		},
		ToText:     func(expression string) string { return "CAST(" + expression + " AS varchar)" },
		ToFraction: func(expression string) string { return "CAST(" + expression + " AS double precision)" },
		Truncate:   standardTruncate,
		Subtract:   standardSubtract,
		Extract: func(expression, part string) string {
			if part == "dow" {
				part = "isodow"
			}
			return fmt.Sprintf("extract(%s FROM %s)", part, expression)
		},
		Average:    func(expression string) string { return "avg(" + expression + ")" },
		Percentile: standardPercentile,
		Sort: func(name string, descending bool) string {
			if descending {
				return name + " DESC NULLS LAST"
			}
			return name + " NULLS LAST"
		},
	}
}

// TimestampLayout writes a moment with no time zone, and with a fraction only if it has one.
const TimestampLayout = "2006-01-02 15:04:05.999999"

// ToDouble is ToFraction where the type is called double.
func ToDouble(expression string) string { return "CAST(" + expression + " AS double)" }

// IsDateUnit reports whether a unit is a day or longer.
func IsDateUnit(unit string) bool {
	return slices.Contains([]string{"day", "week", "month", "quarter", "year"}, unit)
}

// InDaysOrMonths turns weeks into days, and quarters and years into months, which every engine can count in.
func InDaysOrMonths(count int, unit string) (int, string) {
	switch unit {
	case "week":
		return 7 * count, "day"
	case "quarter":
		return 3 * count, "month"
	case "year":
		return 12 * count, "month"
	}
	return count, unit
}

var lowerCaseName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func standardName(name string) string {
	if lowerCaseName.MatchString(name) && !sqltree.IsKeyword(name) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

func standardTruncate(expression, unit string) string {
	truncated := "date_trunc('" + unit + "', " + expression + ")"
	switch {
	case unit == "day":
		return "CAST(" + expression + " AS date)"
	case IsDateUnit(unit):
		return "CAST(" + truncated + " AS date)"
	}
	return truncated
}

func standardSubtract(expression string, count int, unit string) string {
	count, unit = InDaysOrMonths(count, unit)
	return fmt.Sprintf("(%s - INTERVAL '%d %s')", expression, count, unit)
}

func standardPercentile(expression string, fraction float64, discrete bool) string {
	function := "percentile_cont"
	if discrete {
		function = "percentile_disc"
	}
	return fmt.Sprintf("%s(%v) WITHIN GROUP (ORDER BY %s)", function, fraction, expression)
}
