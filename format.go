package analyst

import (
	"math"
	"slices"
	"strconv"
)

// Format says whether a quotient is written as a percentage.
type Format string

// A cost of 0.45 a click is a number, and a growth of 1.5 may be a percentage.
const (
	FormatPercent Format = "percent"
	FormatNumber  Format = "number"
	// FormatByValues is a percentage while it stays within 1.
	FormatByValues Format = ""
)

// IsPercent settles it for some values.
func (f Format) IsPercent(values ...float64) bool {
	isLarge := func(value float64) bool { return math.Abs(value) > 1 }
	return f == FormatPercent || f == FormatByValues && !slices.ContainsFunc(values, isLarge)
}

// FormatOfQuotient is for two columns of which nothing else is known. Fractions over whole numbers are an amount for each
// thing, and no share of the things.
func (q Query) FormatOfQuotient(value, base int) Format {
	hasFractions := func(column int) bool {
		return slices.ContainsFunc(Numbers(q.Kept, column), func(number float64) bool { return number != math.Trunc(number) })
	}
	if hasFractions(value) && !hasFractions(base) {
		return FormatNumber
	}
	return FormatByValues
}

// MetricIn is the governed metric that a column holds, or nil.
func (q Query) MetricIn(column string) *Metric {
	i := slices.IndexFunc(q.Metrics, func(m Metric) bool { return m.Name == column })
	if i < 0 {
		return nil
	}
	return &q.Metrics[i]
}

// IsPercent holds for a column of a governed metric whose values are fractions, to be written as percentages.
// It goes by the shown rows, which every reader of a result has.
func (q Query) IsPercent(column string) bool {
	metric := q.MetricIn(column)
	place := slices.IndexFunc(q.Columns, func(c Column) bool { return c.Name == column })
	return metric != nil && place >= 0 && metric.Format.IsPercent(Numbers(q.Rows, place)...)
}

// Numbers are those among a column's cells.
func Numbers(rows []Row, column int) (numbers []float64) {
	for _, row := range rows {
		if row[column] == nil {
			continue
		}
		if number, err := strconv.ParseFloat(*row[column], 64); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
