package figures

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"analyst/internal/check/prose"

	"analyst"
)

// givenNumber is one that nothing has checked, but that the model did not make up.
type givenNumber struct {
	prose.Number
	// before and after are the stems of the words beside it.
	before, after string
}

type givenNumbers struct {
	asked   func() []givenNumber
	briefed func() []givenNumber
}

func givenIn(ctx context.Context, evidence Evidence) givenNumbers {
	return givenNumbers{
		asked: sync.OnceValue(func() []givenNumber { return givenNumbersIn(ctx, strings.Join(evidence.Asked, "\n")) }),
		briefed: sync.OnceValue(func() []givenNumber {
			return givenNumbersIn(ctx, withoutTables.ReplaceAllString(evidence.Briefing, ""))
		}),
	}
}

func givenNumbersIn(ctx context.Context, text string) (given []givenNumber) {
	plain := strings.Map(prose.PlainRune, text)
	words := prose.WordsIn(plain)
	numbers := prose.Scan(ctx, plain, string(prose.BlankOut(plain)))
	for _, w := range words {
		if value := prose.NumberWords[w.Text]; value > 1 {
			numbers = append(numbers, prose.Number{Span: w.Span, Readings: []prose.Reading{{Value: float64(value)}}})
		}
	}
	for _, n := range numbers {
		// In no language is 4,000 a way to ask about 4.
		if largest := slices.MaxFunc(n.Readings, prose.BySize); math.Mod(largest.Value, thousand) == 0 {
			n.Readings = []prose.Reading{largest}
		}
		before, after := stemsBeside(words, n.Span)
		given = append(given, givenNumber{n, before, after})
	}
	return given
}

func stemsBeside(words []prose.Word, at prose.Span) (before, after string) {
	if earlier := prose.StartingIn(words, prose.Between(0, at.Start)); len(earlier) > 0 {
		before = earlier[len(earlier)-1].Stem
	}
	if later := prose.StartingIn(words, prose.Between(at.End, math.MaxInt)); len(later) > 0 {
		after = later[0].Stem
	}
	return before, after
}

const thousand = 1000

// withoutTables finds the lines of a briefing that describe a table or a column: samples are no definitions.
var withoutTables = regexp.MustCompile(`(?m)^\S+ \([^)]*rows[^)]*\)|^  \S.*?(?:--|$)`)

func (g givenNumbers) has(value float64) bool {
	isIt := func(n givenNumber) bool { return n.States(value) }
	return slices.ContainsFunc(g.asked(), isIt) || slices.ContainsFunc(g.briefed(), isIt)
}

// takeGiven accepts the user's number, and the team's where it is stated as a threshold or a target.
// Any small number is bound to stand somewhere in a question, so that one must stand among the same words.
func (c *checker) takeGiven(f *figure) bool {
	before, after := stemsBeside(c.words, f.Span)
	isThreshold := c.isThreshold(f) || f.says(targetCue)
	isClaim := !isThreshold && (c.nextWord(f).Text != "" || f.isInTable || c.isSaidOfRow(f))
	claimsNothing := !isClaim && !isPlural(c.nextWord(f))
	isInContext := func(n givenNumber) bool { return !f.isSmallCount() || n.after == after }

	for _, r := range f.Readings {
		isAsked := slices.ContainsFunc(c.given.asked(), func(n givenNumber) bool {
			isSameThreshold := isThreshold && n.before == before
			isSameNumber := n.Percent == f.Percent && n.Equals(r.Value)
			return isSameNumber && (isInContext(n) || isSameThreshold || claimsNothing)
		})
		isBriefed := isThreshold && slices.ContainsFunc(c.given.briefed(), func(n givenNumber) bool {
			return n.Equals(r.Value) && isInContext(n)
		})
		if isAsked || isBriefed {
			c.markGiven(f, r.Value)
			return true
		}
	}
	return false
}

func (c *checker) markGiven(f *figure, value float64) {
	if f.Percent {
		value /= 100
	}
	f.Status, f.truth, f.Why = analyst.FigureGiven, value, ""
	isSmallThreshold := c.isThreshold(f) && f.isSmallCount()
	f.Condition = isSmallThreshold || c.isWindow(f) || c.isAssumption(f)
}

var targetCue = prose.NewCue(`target* forecast* plan planned budget* goal* quota* threshold* defin*
	prognose *ziel*
	prevision* objectif*
	objetivo*`)

func (c *checker) isSaidOfRow(f *figure) bool {
	return slices.ContainsFunc(c.sheets, func(s *sheet) bool { return c.viewOf(f, s).isNarrowed() })
}
