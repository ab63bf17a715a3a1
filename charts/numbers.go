package charts

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"
	"golang.org/x/text/unicode/norm"

	"analyst"
)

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
		if scale := math.Pow10(3 * (i + 1)); size >= max(scale, 1e4) && (size < 1000*scale || name == "T") && precision >= scale/1000 {
			unit, suffix = scale, name
		}
	}
	places := max(0, -int(math.Floor(math.Log10(precision/unit)+1e-9)))
	return strings.Replace(english.Sprint(number.Decimal(value/unit, number.MaxFractionDigits(places))), "-", "−", 1) + suffix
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
	if size := max(math.Abs(low), math.Abs(high)); size < 1e-100 {
		low, high = 0, 1
	} else if high-low < size*1e-12 {
		low, high = low-size/2, high+size/2
	}
	rough := (high - low) / float64(count)
	if whole {
		rough = max(1, rough)
	}
	power := math.Pow10(int(math.Floor(math.Log10(rough))))
	steps := []float64{power, 2 * power, 5 * power, 10 * power, 20 * power}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return step >= rough })]
	first, last := math.Floor(low/step+1e-9), math.Ceil(high/step-1e-9)
	for i := first; i <= last; i++ {
		ticks = append(ticks, tick{i * step, []string{inUnits(i*step, max(-first, last)*step, step)}})
	}
	return ticks
}

func (d data) yTicks(count int) []tick {
	low, high := d.yRange()
	return roundTicks(low, high, count, !slices.ContainsFunc(d.bars(), func(b bar) bool { return b.to != math.Trunc(b.to) }))
}

// label makes a cell fit to draw.
func label(cell *string) string {
	if cell == nil {
		return "(null)"
	}
	return analyst.Clip(norm.NFC.String(analyst.OneLine(strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, *cell))), maxLabelBytes)
}

// heading turns a column's name into words.
func heading(name string) string {
	words := []rune(label(new(strings.ReplaceAll(name, "_", " "))))
	if len(words) > 0 {
		words[0] = unicode.ToUpper(words[0])
	}
	return string(words)
}
