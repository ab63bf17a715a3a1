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

var interval = regexp.MustCompile(`^(?:(-?\d+) days? ?)?(?:([-+]?)(\d+):(\d\d):([\d.]+))?$`)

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

// secondsOf returns the length of an interval, or NaN. Its days and its time each have a sign: "1 day -02:00:00".
func secondsOf(text string) float64 {
	match := interval.FindStringSubmatch(text)
	if match == nil || text == "" {
		return math.NaN()
	}
	number := func(digits string) float64 {
		value, _ := strconv.ParseFloat(digits, 64) // One that is left out is 0.
		return value
	}
	days, sign, hours, minutes, seconds := match[1], match[2], match[3], match[4], match[5]
	clock := number(hours)*secondsInHour + number(minutes)*secondsInMinute + number(seconds)
	if sign == "-" {
		clock = -clock
	}
	return math.Abs(number(days)*secondsInDay + clock)
}

// converted is not a number unless the cell's unit is known.
func (s *sheet) converted(cell results.Cell, seconds float64) float64 {
	if cell.Header().Kind == analyst.KindInterval {
		return secondsOf(cell.Text()) / seconds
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
