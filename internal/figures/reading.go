package figures

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// reading is one way to understand a numeral: 1,234 is a thousand and more in London, and not quite two in Berlin.
// Signs are dropped, since prose carries them in words: "fell by 5" for -5.
type reading struct {
	value float64
	// slack is how far the truth may lie from the value, given how it was rounded.
	slack float64
	// digits counts the significant ones.
	digits int
	// exact is set for a numeral that has more digits than a float64.
	exact *big.Rat
}

const floatDigits = 14

var scales = map[string]float64{
	"k": 1e3, "thousand": 1e3, "tausend": 1e3, "千": 1e3, "тыс": 1e3, "万": 1e4, "萬": 1e4, "lakh": 1e5, "crore": 1e7, "亿": 1e8, "億": 1e8,
	"m": 1e6, "mm": 1e6, "mn": 1e6, "mio": 1e6, "million": 1e6, "millions": 1e6, "millionen": 1e6, "milliones": 1e6, "млн": 1e6,
	"b": 1e9, "bn": 1e9, "mrd": 1e9, "billion": 1e9, "milliard": 1e9, "milliards": 1e9, "milliarden": 1e9, "млрд": 1e9, "t": 1e12, "trillion": 1e12,
}

func isPercent(unit string) bool { return unit != "" && scales[strings.ToLower(unit)] == 0 }

// grouped is a whole number in no groups, in threes, or in India's twos before a three.
var grouped = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}((_\d{3})+|(_\d\d)+_\d{3}))$`)

func read(numeral, unit string, hedged bool) (readings []reading) {
	numeral, exponent, _ := strings.Cut(strings.ToLower(numeral), "e")
	power, _ := strconv.Atoi(exponent)
	scale := max(1, scales[strings.ToLower(unit)]) * math.Pow10(power)
	for _, point := range []string{".", ","} {
		whole, fraction, _ := strings.Cut(numeral, point)
		whole = strings.NewReplacer(".", "_", ",", "_", " ", "_", "'", "_", "’", "_").Replace(whole)
		if !grouped.MatchString(whole) || strings.ContainsAny(fraction, ".,") || point == "," && !strings.ContainsAny(numeral, ".,") {
			continue
		}
		readings = append(readings, newReading(strings.ReplaceAll(whole, "_", ""), fraction, scale, hedged))
	}
	return readings
}

func newReading(whole, fraction string, scale float64, hedged bool) reading {
	decimal := "0" + whole + "." + fraction + "0"
	value, _ := strconv.ParseFloat(decimal, 64)
	r := reading{value: value * scale, digits: len(strings.TrimLeft(whole+fraction, "0"))}
	place := -len(fraction)
	// 12,000 may be rounded to the thousand, but a bare 120 or 1,000 is taken at its word.
	if kept := len(strings.TrimRight(whole, "0")); fraction == "" && value > 0 && (hedged || kept >= 2 && len(whole) > 3) {
		place, r.digits = len(whole)-max(kept, min(2, len(whole)-1)), kept
	}
	if r.slack = math.Pow10(place) * scale / 2; hedged {
		r.slack *= 2 // "Over 1,200" may be 1,270.
	}
	if r.digits > floatDigits && scale == 1 {
		r.exact, _ = new(big.Rat).SetString(decimal)
	}
	return r
}

func (r reading) fits(value float64) bool {
	return math.Abs(math.Abs(value)-r.value) <= r.slack+r.value*1e-14
}

// fitsEveryDigit tells apart numerals that are the same float64.
func (r reading) fitsEveryDigit(cell string) bool {
	if r.exact == nil {
		return true
	}
	truth, ok := new(big.Rat).SetString(strings.TrimPrefix(cell, "-"))
	if !ok {
		return false
	}
	off, _ := truth.Sub(truth, r.exact).Float64()
	return math.Abs(off) <= r.slack
}
