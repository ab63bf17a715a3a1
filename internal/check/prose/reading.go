package prose

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Reading is one way to understand a numeral: 1,234 is a thousand and more in London, and not quite two in Berlin.
// Signs are dropped, since prose carries them in words: "fell by 5" for -5.
type Reading struct {
	Value float64
	// Slack is how far the truth may lie from the value, given how it was rounded.
	Slack float64
	Hedge Hedge
	// Digits counts the significant ones.
	Digits int
	// comma is set if the comma is taken for the decimal sign, and so the point for a separator.
	comma bool
	// exact is set for a numeral that has more digits than a float64.
	exact *big.Rat
}

const floatDigits = 14

var separators = strings.NewReplacer(".", "_", ",", "_", " ", "_", "'", "_", "’", "_")

// grouped is a whole number in no groups, in threes, or in India's twos before a three.
var grouped = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}((_\d{3})+|(_\d\d)+_\d{3}))$`)

func read(numeral string, scale float64, hedged Hedge) (readings []Reading) {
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

func newReading(whole, fraction string, scale float64, hedged Hedge) Reading {
	decimal := "0" + whole + "." + fraction + "0"
	value, _ := strconv.ParseFloat(decimal, 64)
	r := Reading{Value: value * scale, Hedge: hedged, Digits: len(strings.TrimLeft(whole+fraction, "0"))}
	place := -len(fraction)
	// 12,000 may be rounded to the thousand, but a bare 120 or 1,000 is taken at its word.
	kept := len(strings.TrimRight(whole, "0"))
	looksRounded := kept >= 2 && len(whole) > 3
	isWhole := fraction == "" && value > 0
	if isWhole && (hedged != Unhedged || looksRounded) {
		place = len(whole) - max(kept, min(2, len(whole)-1))
		r.Digits = kept
	}
	r.Slack = math.Pow10(place) * scale / 2
	if hedged != Unhedged && (r.Digits > 1 || len(whole) > 1) {
		r.Slack *= 2 // "Over 1,200" may be 1,270.
	}
	if r.Digits > floatDigits && scale == 1 {
		r.exact, _ = new(big.Rat).SetString(decimal)
	}
	return r
}

func (r Reading) fits(value float64) bool {
	off, dust := math.Abs(value)-r.Value, r.Value*1e-14
	switch {
	case r.Hedge == Over && off < -dust, r.Hedge == Under && off > dust:
		return false
	}
	return math.Abs(off) <= r.Slack+dust
}

// FitsEveryDigit tells apart numerals that are the same float64.
func (r Reading) FitsEveryDigit(cell string) bool {
	if r.exact == nil {
		return true
	}
	truth, ok := new(big.Rat).SetString(strings.TrimPrefix(cell, "-"))
	if !ok {
		return false
	}
	off, _ := truth.Sub(truth, r.exact).Float64()
	return math.Abs(off) <= r.Slack
}

// BySize orders readings by their values.
func BySize(a, b Reading) int { return cmp.Compare(a.Value, b.Value) }
