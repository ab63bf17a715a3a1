package figures

import (
	"regexp"
	"slices"
	"strings"
)

// isListGap holds if nothing but commas, articles and some links stands between two items.
func (c *checker) isListGap(gap span, links cue) bool {
	isOther := func(w word) bool { return !links.has(w) && !articles.has(w) }
	return !strings.ContainsAny(c.text(gap), ";:(") && !slices.ContainsFunc(c.wordsAt(gap), isOther)
}

var dash = regexp.MustCompile(`^ ?[-–] ?$`)

// isRangeGap holds for a dash, and for a word such as "to".
func (c *checker) isRangeGap(gap span) bool {
	if len(c.wordsAt(gap)) == 0 {
		return dash.MatchString(c.text(gap))
	}
	return c.isListGap(gap, untilCue)
}

var clauseBreak = regexp.MustCompile(`[,;:—]`)

// longestLink is how many words may stand between a figure and a label that follows it.
const longestLink = 5

// trailing returns the labels that follow a figure and own it, as in "$500 in May" and "$500 (May)".
func (c *checker) trailing(f *figure, mentions []mention) []mention {
	until := f.sentence.end
	if f.after != nil {
		until = f.after.start
	}
	following := startingIn(mentions, span{f.end, until})
	if len(following) == 0 {
		return nil
	}
	gap := span{f.end, following[0].start}
	link := where(c.wordsAt(gap), func(w word) bool { return !articles.has(w) })
	switch {
	case clauseBreak.MatchString(c.text(gap)), len(link) > longestLink:
		return nil
	case slices.ContainsFunc(link, rivalCue.has), slices.ContainsFunc(link, joinCue.has):
		return nil
	case f.after != nil && strings.Trim(c.text(span{following[0].end, until}), " :*") == "":
		return nil // "(May: $500)" has a figure of its own.
	case f.direction != 0 && len(link) > 0 && baselineCue.has(link[len(link)-1]):
		return nil // "Up 5% on May".
	case len(link) > 1 && !slices.ContainsFunc(link, ownerCue.has):
		return nil
	}
	listed := 1
	for listed < len(following) && c.areListed(following[listed-1], following[listed]) {
		listed++
	}
	if listed > 1 && f.after != nil && len(c.wordsAt(span{following[listed-1].end, until})) <= 2 {
		listed = 1 // "5 for A, B with 4".
	}
	return following[:listed]
}

var baselineCue = newCue(`from on von`)

// areListed holds for "A and B", "A, B" and "May to July".
func (c *checker) areListed(a, b mention) bool { return c.isListGap(span{a.end, b.start}, listCue) }

var listCue = slices.Concat(joinCue, untilCue)

// isRightBefore holds for "ahead of B (4)" and "A leads B at 4", but not for "A and B have 5 and 4".
func (c *checker) isRightBefore(leading []mention, f *figure) bool {
	last := leading[len(leading)-1]
	if len(leading) > 1 && c.areListed(leading[len(leading)-2], last) {
		return false
	}
	gap := span{last.end, f.start}
	words := c.wordsAt(gap)
	hasComma := strings.Contains(c.text(gap), ",")
	isAlone := len(leading) == 1
	switch {
	case len(words) > 0:
		isLinked := len(words) == 1 && linkCue.has(words[0])
		return isLinked && (isAlone || !hasComma)
	case hasComma:
		return false
	case f.direction == 0:
		return true
	}
	return isAlone && !c.isRival(f, last)
}

var linkCue = newCue(`with at s had has mit avec con`)

func (c *checker) isRival(f *figure, m mention) bool {
	const reach = 3
	return rivalCue.isIn(c.wordsBefore(f.place, m.start, reach))
}

var (
	newSubject  = regexp.MustCompile(`(?i), (?:and|but|while|whereas|und|aber|et|mais) |\bfollowed by\b`)
	previousCue = newCue(`from against vs versus compared_with compared_to von gegenuber nach contre frente_a`)
)

// turnsAway holds if what stands between a label and the next figure has left that label behind.
func (c *checker) turnsAway(f *figure, m mention) bool {
	const reach = 2
	isEarlierValue := m.period.exists() && previousCue.ends(c.wordsBefore(f.place, f.start, reach))
	return isEarlierValue || newSubject.MatchString(c.text(span{m.end, f.start}))
}

// bringsInAnother holds for "A has 5, against 4" and "A has 5 and the next 4".
func (c *checker) bringsInAnother(f *figure) bool {
	gap := span{f.before.end, f.start}
	words := slices.Concat(c.wordsAt(gap), c.wordsAfter(f.place, f.end, longestLink))
	if strings.Contains(c.text(gap), ";") || slices.ContainsFunc(words, anotherCue.has) {
		return true
	}
	// The other end of a range, or where a change began.
	link := textOf(c.wordsAt(gap))
	if f.hasUnitOf(f.before) {
		return untilCue.ends(link) || fromCue.ends(link)
	}
	followsChange := f.before.direction != 0 || f.before.percent
	return followsChange && fromCue.ends(link)
}
