package figures

import (
	"strings"

	"analyst/internal/check/prose"
)

// isThreshold holds for "more than 3", "the top 5", "30-day" and "the last 30 days".
func (c *checker) isThreshold(f *figure) bool {
	const reach = 2
	before, after := c.wordsBefore(f.place, f.Start, reach), c.wordsAfter(f.place, f.End, reach)
	lead := strings.TrimRight(c.text(prose.Between(f.sentence.Start, f.Start)), " ")
	followsSign := strings.ContainsAny(lead[max(0, len(lead)-len("≥")):], "<>=≤≥")
	hasSign := followsSign || strings.HasPrefix(c.plain[f.End:], "+")
	isCompound := len(after) > 0 && c.text(prose.Between(f.End, after[0].Start)) == "-"
	hasCue := limitCue.Ends(before) || limitAfterCue.IsIn(prose.TextOf(after))
	return hasSign || isCompound || hasCue || f.isHeader() || c.isRank(f)
}

var windowCue = prose.NewCue(`last past next previous prior first trailing preceding letzten derniers ultimos`)

// isWindow holds for the number of "the last 30 days".
func (c *checker) isWindow(f *figure) bool {
	return windowCue.Ends(c.wordsBefore(f.place, f.Start, 1)) && timeUnits.Has(c.nextWord(f))
}

// isRank holds for the number of "the top 5" and "the 5 largest".
func (c *checker) isRank(f *figure) bool {
	next := c.wordsAfter(f.place, f.End, 1)
	before := c.wordsBefore(f.place, f.Start, 1)
	isRankWord := func(text string) bool { return rankCue.IsIn(text) || bottomCue.IsIn(text) }
	precedesRankWord := articles.Ends(before) && isRankWord(prose.TextOf(next))
	return f.Bare && (isRankWord(before) || precedesRankWord)
}

func (c *checker) isAssumption(f *figure) bool {
	return strings.Contains(c.plain[:f.Start], "# Assumptions")
}
