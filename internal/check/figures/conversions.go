package figures

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"

	"analyst"
	"analyst/internal/check/results"
)

var interval = regexp.MustCompile(`^-?(?:(\d+) days? ?)?(?:-?(\d+):(\d\d):([\d.]+))?$`)

const secondsInMinute, secondsInHour, secondsInDay = 60, 3600, 86_400

// secondsIn has the units of time, by their stems.
var secondsIn = map[string]float64{
	"second": 1, "sec": 1,
	"minut": secondsInMinute, "min": secondsInMinute,
	"hour": secondsInHour,
	"day":  secondsInDay,
}

// deriveConversion takes a cell in another unit: money for cents, and the unit of time that follows the figure.
func (c *checker) deriveConversion(f *figure, v *view) bool {
	var wanted float64
	for _, w := range slices.Concat(c.wordsAfter(f.place, f.End, 1), c.wordsAt(f.header)) {
		wanted = cmp.Or(wanted, secondsIn[w.Stem])
	}
	if f.Percent || !c.effort.Spend(len(v.rows)*len(v.Columns)) {
		return false
	}
	for column := range v.Columns {
		for _, row := range v.rows {
			cell := v.At(row, column)
			formula := func() string { return v.nameOf(column) + v.rowNumbers([]int{row}) + ", converted" }
			if f.take(term{v.converted(cell, wanted), formula, v.ID}) {
				return true
			}
		}
	}
	return false
}

// converted is not a number unless the cell's unit is known.
func (s *sheet) converted(cell results.Cell, seconds float64) float64 {
	if cell.Header().Kind == analyst.KindInterval && interval.MatchString(cell.Text()) {
		total := 0.0
		for i, text := range interval.FindStringSubmatch(cell.Text())[1:] {
			value, _ := strconv.ParseFloat(text, 64) // One that is left out is 0.
			total += value * []float64{secondsInDay, secondsInHour, secondsInMinute, 1}[i]
		}
		return total / seconds
	}
	for _, stem := range s.stems[cell.Column] {
		switch value, isNumber := cell.Number(); {
		case isNumber && stem == "cent":
			return value / 100
		case isNumber && secondsIn[stem] > 0 && secondsIn[stem] != seconds:
			return value * secondsIn[stem] / seconds
		}
	}
	return math.NaN()
}
