package figures

import (
	"regexp"
	"slices"
	"strings"

	"analyst/internal/check/prose"
)

// isListGap holds if nothing but commas, articles and some links stands between two items.
func (c *checker) isListGap(gap prose.Span, links prose.Cue) bool {
	isOther := func(w prose.Word) bool { return !links.Has(w) && !articles.Has(w) }
	return !strings.ContainsAny(c.text(gap), ";:(") && !slices.ContainsFunc(c.wordsAt(gap), isOther)
}

var dash = regexp.MustCompile(`^ ?[-–] ?$`)

// isRangeGap holds for a dash, and for a word such as "to".
func (c *checker) isRangeGap(gap prose.Span) bool {
	if len(c.wordsAt(gap)) == 0 {
		return dash.MatchString(c.text(gap))
	}
	return c.isListGap(gap, prose.UntilCue)
}

var clauseBreak = regexp.MustCompile(`[,;:—]`)

// longestLink is how many words may stand between a figure and a label that follows it.
const longestLink = 5

// trailing returns the labels that follow a figure and own it, as in "$500 in May" and "$500 (May)".
func (c *checker) trailing(f *figure, mentions []mention) []mention {
	until := f.sentence.End
	if f.after != nil {
		until = f.after.Start
	}
	following := prose.StartingIn(mentions, prose.Between(f.End, until))
	if len(following) == 0 {
		return nil
	}
	gap := prose.Between(f.End, following[0].Start)
	link := where(c.wordsAt(gap), func(w prose.Word) bool { return !articles.Has(w) })
	switch {
	case clauseBreak.MatchString(c.text(gap)), len(link) > longestLink:
		return nil
	case slices.ContainsFunc(link, rivalCue.Has), slices.ContainsFunc(link, joinCue.Has):
		return nil
	case f.after != nil && strings.Trim(c.text(prose.Between(following[0].End, until)), " :*") == "":
		return nil // "(May: $500)" has a figure of its own.
	case c.isSaidAsChange(f) && len(link) > 0 && baselineCue.Has(link[len(link)-1]):
		return nil // "Up 5% on May".
	case len(link) > 1 && !slices.ContainsFunc(link, ownerCue.Has):
		return nil
	}
	listed := 1
	for listed < len(following) && c.areListed(following[listed-1], following[listed]) {
		listed++
	}
	if listed > 1 && f.after != nil && len(c.wordsAt(prose.Between(following[listed-1].End, until))) <= 2 {
		listed = 1 // "5 for A, B with 4".
	}
	return following[:listed]
}

var (
	baselineCue = prose.NewCue(`from on von`)
	byCue       = prose.NewCue(`by um`)
)

// isSaidAsChange holds for "up 5%", and for "grew in May, by 5%", whose verb is far off.
func (c *checker) isSaidAsChange(f *figure) bool {
	return f.Direction != 0 || byCue.IsIn(c.wordsBefore(f.place, f.Start, 1))
}

// areListed holds for "A and B", "A, B" and "May to July".
func (c *checker) areListed(a, b mention) bool {
	return c.isListGap(prose.Between(a.End, b.Start), listCue)
}

var listCue = slices.Concat(joinCue, prose.UntilCue)

// isRightBefore holds for "ahead of B (4)" and "A leads B at 4", but not for "A and B have 5 and 4".
func (c *checker) isRightBefore(leading []mention, f *figure) bool {
	last := leading[len(leading)-1]
	if len(leading) > 1 && c.areListed(leading[len(leading)-2], last) {
		return false
	}
	gap := prose.Between(last.End, f.Start)
	words := c.wordsAt(gap)
	hasComma := strings.Contains(c.text(gap), ",")
	isAlone := len(leading) == 1
	switch {
	case len(words) > 0:
		isLinked := len(words) == 1 && linkCue.Has(words[0])
		return isLinked && (isAlone || !hasComma)
	case hasComma:
		return false
	case f.Direction == 0:
		return true
	}
	return isAlone && !c.isRival(f, last)
}

var linkCue = prose.NewCue(`with at s had has mit avec con`)

func (c *checker) isRival(f *figure, m mention) bool {
	const reach = 3
	return rivalCue.IsIn(c.wordsBefore(f.place, m.Start, reach))
}

var (
	newSubject  = regexp.MustCompile(`(?i), (?:and|but|while|whereas|und|aber|et|mais) |\bfollowed by\b`)
	previousCue = prose.NewCue(`from against vs versus compared_with compared_to von gegenuber nach contre frente_a`)
)

// turnsAway holds if what stands between a label and the next figure has left that label behind.
func (c *checker) turnsAway(f *figure, m mention) bool {
	const reach = 2
	isEarlierValue := m.period.Exists() && previousCue.Ends(c.wordsBefore(f.place, f.Start, reach))
	return isEarlierValue || newSubject.MatchString(c.text(prose.Between(m.End, f.Start)))
}

// bringsInAnother holds for "A has 5, against 4" and "A has 5 and the next 4".
func (c *checker) bringsInAnother(f *figure) bool {
	gap := prose.Between(f.before.End, f.Start)
	words := slices.Concat(c.wordsAt(gap), c.wordsAfter(f.place, f.End, longestLink))
	if strings.Contains(c.text(gap), ";") || slices.ContainsFunc(words, anotherCue.Has) {
		return true
	}
	// The other end of a range, or where a change began.
	link := prose.TextOf(c.wordsAt(gap))
	if f.hasUnitOf(f.before) {
		return prose.UntilCue.Ends(link) || fromCue.Ends(link)
	}
	followsChange := f.before.Direction != 0 || f.before.Percent
	return followsChange && fromCue.Ends(link)
}
