package change

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	decimal "golang.org/x/text/number"

	"analyst"
)

// maxPercentPlaces is as fine as a percentage stays readable.
const maxPercentPlaces = 6

var english = message.NewPrinter(language.English)

// formatNumber writes a sum to the hundredth, and a ratio or a small sum to four digits.
func formatNumber(value float64, ratio bool) string {
	places := 2
	if value != 0 && (ratio || math.Abs(value) < 1) {
		places = max(2, 3-int(math.Floor(math.Log10(math.Abs(value)))))
	}
	return english.Sprint(decimal.Decimal(value, decimal.MaxFractionDigits(places)))
}

// notation is how the numbers of one change are written.
type notation struct {
	// A rate is written as a percentage.
	isRatio, isRate bool
	// places are enough to show two digits of a rate's change, as from 99.99% to 99.90%.
	places int
}

func notationFor(c analyst.Change) notation {
	n := notation{isRatio: c.Ratio, isRate: c.IsPercent(), places: 1}
	if moved := 100 * math.Abs(c.After-c.Before); moved > 0 {
		n.places = min(maxPercentPlaces, max(1, 1-int(math.Floor(math.Log10(moved)))))
	}
	return n
}

func (n notation) subject() string {
	switch {
	case n.isRate:
		return "rate"
	case n.isRatio:
		return "ratio"
	}
	return "total"
}

func (n notation) level(value float64) string {
	if n.isRate {
		return fmt.Sprintf("%.*f%%", n.places, 100*value)
	}
	return formatNumber(value, n.isRatio)
}

func (n notation) step(value float64) string {
	if n.isRate {
		points := fmt.Sprintf("%+.*f", n.places, 100*value)
		if strings.Trim(points, "-0.") == "" {
			points = "+" + points[1:] // Not -0.0.
		}
		return points + " points"
	}
	if value > 0 {
		return "+" + n.level(value)
	}
	return n.level(value)
}

func (n notation) fromTo(was, is float64) string {
	if was <= 0 || n.isRate {
		return fmt.Sprintf("from %s to %s", n.level(was), n.level(is))
	}
	return english.Sprintf("from %s to %s (%+.1f%%)", n.level(was), n.level(is), 100*(is/was-1))
}

func formatOf(query analyst.Query) analyst.Format {
	base := columnOf(query, "base")
	if base < 0 {
		return analyst.FormatByValues
	}
	return query.FormatOfQuotient(columnOf(query, "value"), base)
}
