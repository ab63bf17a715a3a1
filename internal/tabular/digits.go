package tabular

import (
	"fmt"
	"strconv"
	"strings"
)

// The digits that a type holds.
const (
	narrowDigits = 18
	wideDigits   = 38
	// A double holds any number of safeDigits, and is never written with more than doubleDigits.
	safeDigits, doubleDigits = 15, 17
	// The product of two narrow decimals with more than narrowScale would soon overflow, and so would that of two wide
	// ones with more than wideScale. Numbers with so many were mostly computed as doubles.
	narrowScale, wideScale = 6, 10
)

// Digits is what a column's numbers need of its type.
type Digits struct {
	whole, scale int
	// isChanged is set if a double would give some number back otherwise, and isNoDouble if no program could have
	// written it for one.
	isChanged, isNoDouble bool
}

// Add takes the digits before and after a number's point.
func (d *Digits) Add(whole, fraction string) {
	d.whole, d.scale = max(d.whole, len(whole)), max(d.scale, len(fraction))
	if d.isNoDouble || len(whole)+len(fraction) <= safeDigits {
		return
	}
	significant := strings.Trim(whole+fraction, "0")
	if len(significant) <= safeDigits {
		return
	}
	value, _ := strconv.ParseFloat(whole+"."+fraction, 64) // One that is too large gives other digits back.
	givesBack := func(decimals int) bool {
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(value, 'e', decimals, 64), "e")
		return strings.Replace(mantissa, ".", "", 1) == significant
	}
	if !givesBack(-1) {
		d.isChanged = true
		d.isNoDouble = len(significant) > doubleDigits || !givesBack(len(significant)-1)
	}
}

// Type loses nothing of the numbers. It is VARCHAR if no other does.
func (d Digits) Type() string {
	switch digits := d.whole + d.scale; {
	case d.scale == 0 && digits <= narrowDigits:
		return wholeType
	case d.scale <= narrowScale && digits <= narrowDigits:
		return fmt.Sprintf("DECIMAL(%d,%d)", narrowDigits, d.scale)
	case digits <= wideDigits && (d.scale <= wideScale || d.isChanged):
		return fmt.Sprintf("DECIMAL(%d,%d)", wideDigits, d.scale)
	case d.isNoDouble:
		return textType
	}
	return doubleType
}
