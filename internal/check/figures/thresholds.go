package figures

import "strings"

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

func (c *checker) isAssumption(f *figure) bool {
	return strings.Contains(c.plain[:f.start], "# Assumptions")
}
