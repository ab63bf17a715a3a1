package export

import (
	"math/big"
	"slices"
	"strings"

	"analyst"
)

const usualPlaces = 2

// roundMetrics copies some rows, with their governed metrics as people write them.
func roundMetrics(query analyst.Query, rows []analyst.Row) []analyst.Row {
	rounded := make([]analyst.Row, len(rows))
	for i, row := range rows {
		rounded[i] = slices.Clone(row)
	}
	for place, column := range query.Columns {
		if column.IsNumeric() && query.MetricIn(column.Name) != nil {
			roundColumn(rounded, place, query.IsPercent(column.Name))
		}
	}
	return rounded
}

func roundColumn(rows []analyst.Row, column int, isPercent bool) {
	factor, sign := big.NewRat(1, 1), ""
	if isPercent {
		factor, sign = big.NewRat(100, 1), "%"
	}

	numbers, hasFractions := map[int]*big.Rat{}, false
	for i, row := range rows {
		// NULL, NaN and what is too long to be shown stay as they are.
		if row[column] == nil || len(*row[column]) > tableCellBytes {
			continue
		}
		if number, isNumber := new(big.Rat).SetString(*row[column]); isNumber {
			numbers[i] = number.Mul(number, factor)
			hasFractions = hasFractions || !number.IsInt()
		}
	}
	for i, number := range numbers {
		places := 0
		if hasFractions {
			places = placesFor(number, isPercent)
		}
		rows[i][column] = new(number.FloatString(places) + sign)
	}
}

// placesFor keeps three digits of a small number, and does not round a rate to 100%.
func placesFor(number *big.Rat, isPercent bool) int {
	const leastDigits = 3
	isTooRough := func(written string) bool {
		digits := strings.TrimLeft(strings.NewReplacer("-", "", ".", "").Replace(written), "0")
		return len(digits) < leastDigits || isPercent && strings.TrimRight(written, "0") == "100."
	}
	exact, _ := number.FloatPrec() // It was read from decimals, so they end.

	places := usualPlaces
	for places < exact && isTooRough(number.FloatString(places)) {
		places++
	}
	return places
}
