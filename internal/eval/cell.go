package eval

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"analyst"
)

// cell is a value in the form in which it is compared.
type cell struct {
	null, numeric bool
	text          string
	value         float64
	places        int
	// day is set if the text is a date.
	day time.Time
	// isKey says that a number tells rows apart, so that an answer may give a name in its place.
	isKey bool
	// isID says that a key has no words of its own, as a month has.
	isID bool
}

const (
	// unrounded is the places of a number that is to be taken exactly.
	unrounded = 300
	// halfUnit is how far rounding moves a number, with room for the error of floating point.
	halfUnit = 0.500001
)

// A leading zero makes a code of a number.
var decimal = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.(\d+))?(e[-+]?\d+)?$`)

func cellOf(text *string) cell {
	if text == nil {
		return cell{null: true}
	}
	c := cell{text: strings.TrimRight(*text, " ")}
	if parts := decimal.FindStringSubmatch(c.text); parts != nil {
		c.value, _ = strconv.ParseFloat(c.text, 64)
		c.numeric, c.places = true, len(parts[3])
		if parts[4] != "" {
			c.places = unrounded
		}
	} else if day, isDate := dayOf(c.text); isDate {
		c.day, c.text = day, day.Format(time.DateOnly)
	}
	return c
}

// String is the cell as a reason quotes it.
func (c cell) String() string {
	const longest = 60
	switch {
	case c.null:
		return "NULL"
	case c.numeric:
		return c.text
	}
	return strconv.Quote(analyst.Clip(c.text, longest))
}

// isZero holds for NULL too, which is the sum of no rows.
func (c cell) isZero() bool { return c.null || c.numeric && c.value == 0 }

// scaled multiplies a column's numbers by a power of ten.
func scaled(column []cell, power int) []cell {
	column = slices.Clone(column)
	for i, c := range column {
		if c.numeric {
			c.value *= math.Pow10(power)
			c.places = max(0, c.places-power)
			c.text = strconv.FormatFloat(c.value, 'f', c.places, 64)
			column[i] = c
		}
	}
	return column
}

// equals forgives rounding, but not so coarse that little is left: 0 is not 0.4, which integer division would give.
func (c cell) equals(other cell) bool {
	if !c.numeric || !other.numeric || c.places == 0 && other.places == 0 {
		return c.null == other.null && c.text == other.text
	}
	if c.places > other.places {
		c, other = other, c
	}
	apart := math.Abs(c.value - other.value)
	if apart <= 1e-9*math.Abs(c.value) {
		return true
	}
	tooCoarse := c.places == 0 && math.Abs(c.value) < 10 || c.places == 1 && c.value == 0
	return !tooCoarse && apart <= math.Pow10(-c.places)*halfUnit
}

func (c cell) compare(other cell) int {
	if c.numeric && other.numeric {
		return cmp.Compare(c.value, other.value)
	}
	kind := func(c cell) string { return strconv.FormatBool(c.null) + strconv.FormatBool(c.numeric) }
	return cmp.Or(cmp.Compare(kind(c), kind(other)), cmp.Compare(c.text, other.text))
}
