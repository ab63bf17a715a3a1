package charts

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
)

// largestNumber leaves room to add and scale values without overflow.
const largestNumber = 1e100

var english = message.NewPrinter(language.English)

// inUnits writes a value in the unit that suits size, down to the decimal place of precision.
func inUnits(value, size, precision float64) string {
	if value == 0 {
		return "0"
	}
	if size >= 1e18 || size < 1e-6 {
		return strconv.FormatFloat(value, 'g', max(1, int(math.Ceil(math.Log10(size/precision)))+1), 64)
	}
	unit, suffix := 1.0, ""
	for i, name := range []string{"k", "M", "B", "T"} {
		scale := math.Pow10(3 * (i + 1))
		suits := size >= max(scale, 1e4) && (size < 1000*scale || name == "T")
		if suits && precision >= scale/1000 {
			unit, suffix = scale, name
		}
	}
	places := max(0, -int(math.Floor(math.Log10(precision/unit)+1e-9)))
	digits := english.Sprint(number.Decimal(value/unit, number.MaxFractionDigits(places)))
	return strings.Replace(digits, "-", "−", 1) + suffix
}

// formatValue gives a value's own label three or four digits.
func formatValue(value float64) string {
	size := math.Abs(value)
	if size < 10 {
		return inUnits(value, size, size/100)
	}
	return inUnits(value, size, size/1000)
}

type tick struct {
	at float64
	// lines is a label, and perhaps a year to go under it.
	lines []string
}

// roundTicks returns about count ticks at round numbers. The first and the last take in low and high.
func roundTicks(low, high float64, count int, whole bool) (ticks []tick) {
	low, high = widen(low, high)
	rough := (high - low) / float64(count)
	if whole {
		rough = max(1, rough)
	}
	power := math.Pow10(int(math.Floor(math.Log10(rough))))
	steps := []float64{power, 2 * power, 5 * power, 10 * power, 20 * power}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return step >= rough })]
	return multiples(step, math.Floor(low/step+1e-9), math.Ceil(high/step-1e-9))
}

// widen gives a range some length, if it has none that can be drawn.
func widen(low, high float64) (float64, float64) {
	size := max(math.Abs(low), math.Abs(high))
	switch {
	case size < 1/largestNumber:
		return 0, 1
	case high-low < size*1e-12:
		return low - size/2, high + size/2
	}
	return low, high
}

// multiples returns a tick at every multiple of step, from the first to the last.
func multiples(step, first, last float64) (ticks []tick) {
	for i := first; i <= last; i++ {
		ticks = append(ticks, tick{i * step, []string{inUnits(i*step, max(-first, last)*step, step)}})
	}
	return ticks
}

func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && math.Abs(value) < largestNumber
}

func isFraction(value float64) bool { return value != math.Trunc(value) }
