package figures

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"analyst"
)

// givenNumber is one that nothing has checked, but that the model did not make up.
type givenNumber struct {
	number
	// before and after are the stems of the words beside it.
	before, after string
}

type givenNumbers struct {
	asked   []givenNumber
	briefed func() []givenNumber
}

func givenIn(ctx context.Context, evidence Evidence) givenNumbers {
	return givenNumbers{
		asked: givenNumbersIn(ctx, strings.Join(evidence.Asked, "\n")),
		briefed: sync.OnceValue(func() []givenNumber {
			return givenNumbersIn(ctx, withoutTables.ReplaceAllString(evidence.Briefing, ""))
		}),
	}
}

func givenNumbersIn(ctx context.Context, text string) (given []givenNumber) {
	plain := strings.Map(plainRune, text)
	words := wordsIn(plain)
	numbers := scan(ctx, plain, string(blankOut(plain)))
	for _, w := range words {
		if value := numberWords[w.text]; value > 1 {
			numbers = append(numbers, number{span: w.span, readings: []reading{{value: float64(value)}}})
		}
	}
	for _, n := range numbers {
		// In no language is 4,000 a way to ask about 4.
		if largest := slices.MaxFunc(n.readings, bySize); math.Mod(largest.value, thousand) == 0 {
			n.readings = []reading{largest}
		}
		before, after := stemsBeside(words, n.span)
		given = append(given, givenNumber{n, before, after})
	}
	return given
}

func stemsBeside(words []word, at span) (before, after string) {
	if earlier := startingIn(words, span{0, at.start}); len(earlier) > 0 {
		before = earlier[len(earlier)-1].stem
	}
	if later := startingIn(words, span{at.end, math.MaxInt}); len(later) > 0 {
		after = later[0].stem
	}
	return before, after
}

const thousand = 1000

// withoutTables finds the lines of a briefing that describe a table or a column: samples are no definitions.
var withoutTables = regexp.MustCompile(`(?m)^\S+ \([^)]*rows[^)]*\)|^  \S.*?(?:--|$)`)

func (g givenNumbers) has(value float64) bool {
	isIt := func(n givenNumber) bool { return n.states(value) }
	return slices.ContainsFunc(g.asked, isIt) || slices.ContainsFunc(g.briefed(), isIt)
}

// takeGiven accepts the user's number, and the team's where it is stated as a threshold or a target.
// Any small number is bound to stand somewhere in a question, so that one must stand among the same words.
func (c *checker) takeGiven(f *figure) bool {
	before, after := stemsBeside(c.words, f.span)
	isThreshold := c.isThreshold(f) || f.says(targetCue)
	isClaim := !isThreshold && (c.nextWord(f).text != "" || f.isInTable || c.isSaidOfRow(f))
	claimsNothing := !isClaim && !isPlural(c.nextWord(f))
	isInContext := func(n givenNumber) bool { return !f.isSmallCount() || n.after == after }

	for _, r := range f.readings {
		isAsked := slices.ContainsFunc(c.given.asked, func(n givenNumber) bool {
			isSameThreshold := isThreshold && n.before == before
			isSameNumber := n.percent == f.percent && n.equals(r.value)
			return isSameNumber && (isInContext(n) || isSameThreshold || claimsNothing)
		})
		isBriefed := isThreshold && slices.ContainsFunc(c.given.briefed(), func(n givenNumber) bool {
			return n.equals(r.value) && isInContext(n)
		})
		if isAsked || isBriefed {
			c.markGiven(f, r.value)
			return true
		}
	}
	return false
}

func (c *checker) markGiven(f *figure, value float64) {
	if f.percent {
		value /= 100
	}
	f.Status, f.truth, f.Why = analyst.FigureGiven, value, ""
	isSmallThreshold := c.isThreshold(f) && f.isSmallCount()
	f.Condition = isSmallThreshold || c.isWindow(f) || c.isAssumption(f)
}

var targetCue = newCue(`target* forecast* plan planned budget* goal* quota* threshold* defin*
	prognose *ziel*
	prevision* objectif*
	objetivo*`)

func (c *checker) isSaidOfRow(f *figure) bool {
	return slices.ContainsFunc(c.sheets, func(s *sheet) bool { return c.viewOf(f, s).isNarrowed() })
}
