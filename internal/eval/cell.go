package eval

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// cell is a value in the form in which it is compared.
type cell struct {
	null, numeric bool
	text          string
	value         float64
	places        int
}

// unrounded is the places of a number that is to be taken exactly.
const unrounded = 300

var (
	midnight = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[ T]00:00:00(Z|[+-][\d:]+)?$`)
	month    = regexp.MustCompile(`^\d{4}-\d\d$`)
	// A leading zero makes a code of a number.
	decimal = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.(\d+))?(e[-+]?\d+)?$`)
)

func cellOf(text *string) cell {
	if text == nil {
		return cell{null: true}
	}
	c := cell{text: midnight.ReplaceAllString(strings.TrimRight(*text, " "), "$1")}
	if month.MatchString(c.text) {
		c.text += "-01"
	}
	if parts := decimal.FindStringSubmatch(c.text); parts != nil {
		c.value, _ = strconv.ParseFloat(c.text, 64)
		c.numeric, c.places = true, len(parts[3])
		if parts[4] != "" {
			c.places = unrounded
		}
	}
	return c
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
	return !tooCoarse && apart <= math.Pow10(-c.places)*0.500001
}

func (c cell) compare(other cell) int {
	if c.numeric && other.numeric {
		return cmp.Compare(c.value, other.value)
	}
	kind := func(c cell) string { return strconv.FormatBool(c.null) + strconv.FormatBool(c.numeric) }
	return cmp.Or(cmp.Compare(kind(c), kind(other)), cmp.Compare(c.text, other.text))
}
