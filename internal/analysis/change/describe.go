package change

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	decimal "golang.org/x/text/number"

	"analyst"
	"analyst/internal/markdown"
)

var english = message.NewPrinter(language.English)

// formatNumber writes a sum to the hundredth, and a ratio or a small sum to four digits.
func formatNumber(value float64, ratio bool) string {
	places := 2
	if value != 0 && (ratio || math.Abs(value) < 1) {
		places = max(2, 3-int(math.Floor(math.Log10(math.Abs(value)))))
	}
	return english.Sprint(decimal.Decimal(value, decimal.MaxFractionDigits(places)))
}

// Describe puts a change into Markdown. Unequal periods come before any segment is blamed.
func Describe(c analyst.Change) string {
	// A ratio that stays below 1 is a rate.
	isRate := c.Ratio && max(math.Abs(c.Before), math.Abs(c.After)) <= 1
	// Enough places to show two digits of the change, as from 99.99% to 99.90%.
	places := 1
	if moved := 100 * math.Abs(c.After-c.Before); moved > 0 {
		places = min(6, max(1, 1-int(math.Floor(math.Log10(moved)))))
	}
	level := func(value float64) string {
		if isRate {
			return fmt.Sprintf("%.*f%%", places, 100*value)
		}
		return formatNumber(value, c.Ratio)
	}
	step := func(value float64) string {
		if isRate {
			return strings.Replace(fmt.Sprintf("%+.*f points", places, 100*value), fmt.Sprintf("-%.*f ", places, 0.0), fmt.Sprintf("+%.*f ", places, 0.0), 1)
		}
		if value > 0 {
			return "+" + formatNumber(value, c.Ratio)
		}
		return formatNumber(value, c.Ratio)
	}
	fromTo := func(was, is float64) string {
		if was <= 0 || isRate {
			return fmt.Sprintf("from %s to %s", level(was), level(is))
		}
		return english.Sprintf("from %s to %s (%+.1f%%)", level(was), level(is), 100*(is/was-1))
	}

	var text strings.Builder
	subject := "total"
	if isRate {
		subject = "rate"
	} else if c.Ratio {
		subject = "ratio"
	}
	fmt.Fprintf(&text, "The %s went **%s**.", subject, fromTo(c.Before, c.After))
	if like := c.LikeForLike; like != nil {
		fmt.Fprintf(&text, " But the periods are unequal, %d %s against %d. Like for like it went **%s**.",
			like.BeforeLength, like.Unit, like.AfterLength, fromTo(like.Before, like.After))
	}
	went := func(d analyst.Driver) string {
		name := "**" + markdown.Escape(d.Segment.String()) + "**"
		switch d.Absent {
		case "before":
			return name + " is new, at " + level(d.After)
		case "after":
			return name + " was at " + level(d.Before) + " and is gone"
		}
		return name + " went " + fromTo(d.Before, d.After)
	}
	switch {
	case c.Spared != nil:
		return text.String() + " The change is broad, with one exception: " + went(*c.Spared) + "."
	case c.BroadBased:
		return text.String() + " No segment stands out from that."
	case len(c.Drivers) == 0:
		return text.String() + " The query has no segments to compare, so no cause was looked for."
	}
	text.WriteString(" What stands out:\n\n")
	for _, d := range c.Drivers {
		fmt.Fprintf(&text, "- %s, which accounts for %s", went(d), step(d.Contribution))
		if d.Mix != nil && math.Abs(*d.Mix) > math.Abs(*d.Rate)/4 {
			fmt.Fprintf(&text, ": %s from its own rate, and %s from its share of the base", step(*d.Rate), step(*d.Mix))
		}
		text.WriteString(".\n")
	}
	fmt.Fprintf(&text, "\nEverything else accounts for %s.", step(c.Remainder))
	return text.String()
}
