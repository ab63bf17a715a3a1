package figures

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"analyst"
	"analyst/internal/check/results"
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

func bySize(a, b reading) int { return cmp.Compare(a.value, b.value) }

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

var targetCue = newCue(`target* forecast* plan planned budget* goal* quota* threshold* defin*
	prognose *ziel*
	prevision* objectif*
	objetivo*`)

func (c *checker) isSaidOfRow(f *figure) bool {
	return slices.ContainsFunc(c.sheets, func(s *sheet) bool { return c.viewOf(f, s).isNarrowed() })
}

// isThreshold holds for "more than 3", "the top 5", "30-day" and "the last 30 days".
func (c *checker) isThreshold(f *figure) bool {
	const reach = 2
	before, after := c.wordsBefore(f.place, f.start, reach), c.wordsAfter(f.place, f.end, reach)
	lead := strings.TrimRight(c.text(span{f.sentence.start, f.start}), " ")
	followsSign := strings.ContainsAny(lead[max(0, len(lead)-len("≥")):], "<>=≤≥")
	hasSign := followsSign || strings.HasPrefix(c.plain[f.end:], "+")
	isCompound := len(after) > 0 && c.text(span{f.end, after[0].start}) == "-"
	hasCue := limitCue.ends(before) || limitAfterCue.isIn(textOf(after))
	return hasSign || isCompound || hasCue || f.isHeader() || c.isRank(f)
}

var windowCue = newCue(`last past next previous prior first trailing preceding letzten derniers ultimos`)

// isWindow holds for the number of "the last 30 days".
func (c *checker) isWindow(f *figure) bool {
	return windowCue.ends(c.wordsBefore(f.place, f.start, 1)) && timeUnits.has(c.nextWord(f))
}

// isRank holds for the number of "the top 5" and "the 5 largest".
func (c *checker) isRank(f *figure) bool {
	next := c.wordsAfter(f.place, f.end, 1)
	before := c.wordsBefore(f.place, f.start, 1)
	isRankWord := func(text string) bool { return rankCue.isIn(text) || bottomCue.isIn(text) }
	precedesRankWord := articles.ends(before) && isRankWord(textOf(next))
	return f.bare && (isRankWord(before) || precedesRankWord)
}

// isBorneOut reports whether every number that was typed into a column is one that was given, or found earlier.
func (c *checker) isBorneOut(s *sheet, column int) bool {
	return c.areKnown(s.Meaning(column).Typed, s)
}

// areKnown looks in the results before one, or in all for nil.
func (c *checker) areKnown(typed []float64, before *sheet) bool {
	return !slices.ContainsFunc(typed, func(value float64) bool {
		return !c.given.has(value) && !c.isInResult(value, before) && !c.isExplained(value)
	})
}

func (c *checker) isInResult(value float64, before *sheet) bool {
	isIt := func(cell cellNumber) bool { return math.Abs(cell.value) == value && len(cell.Meaning().Typed) == 0 }
	for _, s := range c.sheets {
		if s == before || !c.effort.Spend(len(s.numbers())) {
			break
		}
		if slices.ContainsFunc(s.numbers(), isIt) {
			return true
		}
	}
	return false
}
