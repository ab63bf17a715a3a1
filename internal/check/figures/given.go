package figures

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"analyst/internal/check/results"

	"analyst"
)

// givenNumbers are those that nothing has checked, but that the model did not make up.
type givenNumbers struct {
	asked []number
	// briefed are in the team's definitions, where any small number is bound to stand.
	briefed func() []float64
}

func givenIn(ctx context.Context, evidence Evidence) (given givenNumbers) {
	for _, text := range evidence.Asked {
		for _, n := range numbersIn(ctx, text) {
			// In no language is 4,000 a way to ask about 4.
			if largest := slices.MaxFunc(n.readings, bySize); math.Mod(largest.value, thousand) == 0 {
				n.readings = []reading{largest}
			}
			given.asked = append(given.asked, n)
		}
		for _, w := range wordsIn(text) {
			if value := numberWords[w.text]; value > 1 {
				given.asked = append(given.asked, number{readings: []reading{{value: float64(value)}}})
			}
		}
	}
	given.briefed = sync.OnceValue(func() []float64 {
		return valuesIn(string(blankOut(withoutTables.ReplaceAllString(evidence.Briefing, ""))))
	})
	return given
}

const thousand = 1000

func bySize(a, b reading) int { return cmp.Compare(a.value, b.value) }

// withoutTables finds the lines of a briefing that describe a table or a column: samples are no definitions.
var withoutTables = regexp.MustCompile(`(?m)^\S+ \([^)]*rows[^)]*\)|^  \S.*?(?:--|$)`)

func (g givenNumbers) has(value float64) bool {
	isAsked := slices.ContainsFunc(g.asked, func(n number) bool { return n.equals(value) || n.percent && n.equals(100*value) })
	return isAsked || slices.Contains(g.briefed(), value)
}

// takeGiven accepts the user's number, and the team's where it is stated as a threshold or is long.
func (c *checker) takeGiven(f *figure) bool {
	for _, r := range f.readings {
		isAsked := slices.ContainsFunc(c.given.asked, func(n number) bool { return n.percent == f.percent && n.equals(r.value) })
		if isAsked && !c.isCellOfAnother(f) || (c.isThreshold(f) || f.says(targetCue)) && slices.Contains(c.given.briefed(), r.value) {
			f.Status, f.truth, f.Why = analyst.FigureGiven, r.value, ""
			if f.percent {
				f.truth /= 100
			}
			return true
		}
	}
	return false
}

// takeTyped shows a cell that only repeats the user's number as given.
func (c *checker) takeTyped(f *figure, cell results.Cell) bool {
	value, _ := cell.Number()
	if !slices.Contains(cell.Meaning().Typed, math.Abs(value)) || !c.given.has(math.Abs(value)) {
		return false
	}
	f.Status, f.Why = analyst.FigureGiven, ""
	f.truth, _ = f.readAs(value, cell.Meaning())
	return true
}

var targetCue = newCue(`target* budget* goal* quota* threshold* defin* *ziel* objectif* objetivo*`)

// isCellOfAnother holds for "A has 5 orders" in reply to "the top 5": a small number that is said of a row is a claim.
func (c *checker) isCellOfAnother(f *figure) bool {
	if !f.isShort() || c.isThreshold(f) || f.says(targetCue) {
		return false
	}
	return slices.ContainsFunc(c.sheets, func(s *sheet) bool { return c.viewOf(f, s).isNarrowed() })
}

// isThreshold holds for "more than 3", "the top 5", "30-day" and "the last 30 days".
func (c *checker) isThreshold(f *figure) bool {
	const reach = 2
	before, after := c.wordsBefore(f.place, f.start, reach), c.wordsAfter(f.place, f.end, reach)
	lead := strings.TrimRight(c.text(span{f.sentence.start, f.start}), " ")
	hasSign := strings.ContainsAny(lead[max(0, len(lead)-len("≥")):], "<>=≤≥") || strings.HasPrefix(c.plain[f.end:], "+")
	isCompound := len(after) > 0 && c.text(span{f.end, after[0].start}) == "-"
	return hasSign || isCompound || f.isHeader() || limitCue.ends(before) || c.isRank(f) || limitAfterCue.isIn(textOf(after))
}

// isRank holds for the number of "the top 5" and "the 5 largest".
func (c *checker) isRank(f *figure) bool {
	next := c.wordsAfter(f.place, f.end, 1)
	before := c.wordsBefore(f.place, f.start, 1)
	isRankWord := func(text string) bool { return rankCue.isIn(text) || bottomCue.isIn(text) }
	return f.bare && (isRankWord(before) || articles.ends(before) && isRankWord(textOf(next)))
}

// isBorneOut reports whether every number that was typed into a column is one that was given, or found earlier.
func (c *checker) isBorneOut(s *sheet, column int) bool {
	return c.areKnown(s.Meaning(column).Typed, s)
}

// areKnown looks in the results before one, or in all for nil.
func (c *checker) areKnown(typed []float64, before *sheet) bool {
	return !slices.ContainsFunc(typed, func(value float64) bool { return !c.given.has(value) && !c.isInResult(value, before) })
}

func (c *checker) isInResult(value float64, before *sheet) bool {
	for _, s := range c.sheets {
		if s == before || !c.effort.Spend(len(s.numbers())) {
			break
		}
		if slices.ContainsFunc(s.numbers(), func(cell cellNumber) bool { return math.Abs(cell.value) == value && len(cell.Meaning().Typed) == 0 }) {
			return true
		}
	}
	return false
}
