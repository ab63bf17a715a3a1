package change

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/markdown"
)

// notableMix is the share of a driver's rate effect above which its mix effect is worth telling apart.
const notableMix = 0.25

// Describe puts a change into Markdown. Unequal periods come before any segment is blamed.
func Describe(c analyst.Change) string {
	n := notationFor(c)
	return n.overall(c) + n.parts(c) + " " + n.verdict(c) + n.movers(c)
}

func (n notation) overall(c analyst.Change) string {
	subject := "The " + n.subject()
	if c.Metric != "" {
		subject = "`" + c.Metric + "`"
	}
	text := fmt.Sprintf("%s went **%s**.", subject, n.fromTo(c.Before, c.After))
	if like := c.LikeForLike; like != nil {
		text += fmt.Sprintf(" But the periods are unequal, %d %s against %d. Like for like it went **%s**.",
			like.BeforeLength, like.Unit, like.AfterLength, n.fromTo(like.Before, like.After))
	}
	return text
}

func (n notation) parts(c analyst.Change) (text string) {
	for _, part := range c.Parts {
		own := notation{isRatio: math.Abs(part.Before) < 1}
		text += fmt.Sprintf(" Its part `%s` went %s", part.Name, own.fromTo(part.Before, part.After))
		if part.Contribution != nil {
			text += ", which accounts for " + n.step(*part.Contribution)
		}
		text += "."
	}
	return text
}

func (n notation) verdict(c analyst.Change) string {
	switch {
	case c.Spared != nil:
		return "The change is broad, with one exception: " + n.went(*c.Spared) + "."
	case c.BroadBased:
		return "No segment stands out from that."
	case len(c.Drivers) == 0:
		return "No segments were compared, so no cause was looked for."
	}

	text := "What stands out:\n\n" + n.list(c.Drivers) + "\n\nEverything else accounts for " + n.step(c.Remainder) + "."
	if c.Recomputed {
		text += " Segments do not add up to this metric, so it was computed again without each."
	}
	return text
}

// movers leaves out those that are drivers, which have been told already.
func (n notation) movers(c analyst.Change) string {
	others := slices.DeleteFunc(slices.Clone(c.Movers), func(d analyst.Driver) bool { return !d.WithinNoise })
	if len(others) == 0 {
		return ""
	}
	heading := "The largest movers, each within noise:"
	if len(c.Drivers) > 0 {
		heading = "Other large movers, within noise but for any rows that they share with the above:"
	}
	return "\n\n" + heading + "\n\n" + n.list(others)
}

func (n notation) list(drivers []analyst.Driver) string {
	lines := make([]string, len(drivers))
	for i, d := range drivers {
		line := fmt.Sprintf("- %s, which accounts for %s", n.went(d), n.step(d.Contribution))
		if d.Mix != nil && math.Abs(*d.Mix) > notableMix*math.Abs(*d.Rate) {
			line += fmt.Sprintf(": %s from its own rate, and %s from its share of the base",
				n.step(*d.Rate), n.step(*d.Mix))
		}
		lines[i] = line + "."
	}
	return strings.Join(lines, "\n")
}

func (n notation) went(d analyst.Driver) string {
	name := "**" + markdown.Escape(d.Segment.String()) + "**"
	switch d.Absent {
	case "before":
		return name + " is new, at " + n.level(d.After)
	case "after":
		return name + " was at " + n.level(d.Before) + " and is gone"
	}
	return name + " went " + n.fromTo(d.Before, d.After)
}
