package figures

import (
	"cmp"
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
	hedge hedge
	// digits counts the significant ones.
	digits int
	// comma is set if the comma is taken for the decimal sign, and so the point for a separator.
	comma bool
	// exact is set for a numeral that has more digits than a float64.
	exact *big.Rat
}

const floatDigits = 14

var separators = strings.NewReplacer(".", "_", ",", "_", " ", "_", "'", "_", "’", "_")

// grouped is a whole number in no groups, in threes, or in India's twos before a three.
var grouped = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}((_\d{3})+|(_\d\d)+_\d{3}))$`)

func read(numeral string, scale float64, hedged hedge) (readings []reading) {
	numeral, exponent, _ := strings.Cut(strings.ToLower(numeral), "e")
	power, _ := strconv.Atoi(exponent)
	scale *= math.Pow10(power)
	for _, point := range []string{".", ","} {
		whole, fraction, _ := strings.Cut(numeral, point)
		whole = separators.Replace(whole)
		isWellFormed := grouped.MatchString(whole) && !strings.ContainsAny(fraction, ".,")
		isRepeat := point == "," && !strings.ContainsAny(numeral, ".,")
		if !isWellFormed || isRepeat {
			continue
		}
		r := newReading(strings.ReplaceAll(whole, "_", ""), fraction, scale, hedged)
		r.comma = point == ","
		readings = append(readings, r)
	}
	return readings
}

func newReading(whole, fraction string, scale float64, hedged hedge) reading {
	decimal := "0" + whole + "." + fraction + "0"
	value, _ := strconv.ParseFloat(decimal, 64)
	r := reading{value: value * scale, hedge: hedged, digits: len(strings.TrimLeft(whole+fraction, "0"))}
	place := -len(fraction)
	// 12,000 may be rounded to the thousand, but a bare 120 or 1,000 is taken at its word.
	kept := len(strings.TrimRight(whole, "0"))
	looksRounded := kept >= 2 && len(whole) > 3
	isWhole := fraction == "" && value > 0
	if isWhole && (hedged != unhedged || looksRounded) {
		place = len(whole) - max(kept, min(2, len(whole)-1))
		r.digits = kept
	}
	r.slack = math.Pow10(place) * scale / 2
	if hedged != unhedged && (r.digits > 1 || len(whole) > 1) {
		r.slack *= 2 // "Over 1,200" may be 1,270.
	}
	if r.digits > floatDigits && scale == 1 {
		r.exact, _ = new(big.Rat).SetString(decimal)
	}
	return r
}

func (r reading) fits(value float64) bool {
	off, dust := math.Abs(value)-r.value, r.value*1e-14
	switch {
	case r.hedge == over && off < -dust, r.hedge == under && off > dust:
		return false
	}
	return math.Abs(off) <= r.slack+dust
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

func bySize(a, b reading) int { return cmp.Compare(a.value, b.value) }
