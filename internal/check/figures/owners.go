package figures

import (
	"cmp"
	"slices"
	"strings"

	"analyst/internal/check/prose"
)

// ownersInTable are the labels of the figure's row, and those of its header.
func (c *checker) ownersInTable(f *figure, s *sheet) [][]mention {
	if f.isHeader() {
		return nil
	}
	inHeader := where(prose.StartingIn(s.mentions, f.header), func(m mention) bool {
		return !rivalCue.IsIn(prose.TextOf(c.wordsAt(prose.Between(f.header.Start, m.Start))))
	})
	// In a cohort table months name both rows and columns.
	ofRow := preferring(s.mentionsBeside(f), byTime, byColumnTime)
	ofColumn := preferring(inHeader, byColumnTime, byTime)
	return slices.Concat(byAxis(ofRow), byAxis(ofColumn))
}

// mentionsBeside returns those of a figure's sentence, other than the one that it is part of.
func (s *sheet) mentionsBeside(f *figure) []mention {
	return where(prose.StartingIn(s.mentions, f.sentence), func(m mention) bool { return !m.Holds(f.Start) })
}

func preferring(mentions []mention, wanted, other axis) []mention {
	if !slices.ContainsFunc(mentions, func(m mention) bool { return m.axis == wanted }) {
		return mentions
	}
	return slices.DeleteFunc(mentions, func(m mention) bool { return m.axis == other })
}

func (c *checker) ownersInSentence(f *figure, s *sheet) (groups [][]mention) {
	for _, onAxis := range byAxis(s.mentionsBeside(f)) {
		if owners := c.ownersAmong(f, onAxis); len(owners) > 0 {
			groups = append(groups, slices.Concat(owners, c.periodsBetween(s, owners)))
		}
	}
	distance := func(group []mention) int {
		last := group[len(group)-1]
		return max(f.Start-last.End, last.Start-f.End)
	}
	slices.SortStableFunc(groups, func(a, b []mention) int { return distance(a) - distance(b) })
	return groups
}

// periodsBetween returns what lies within "February to June".
func (c *checker) periodsBetween(s *sheet, owners []mention) (ranges []mention) {
	for i := 1; i < len(owners); i++ {
		first, last := owners[i-1], owners[i]
		runsForward := first.period.Exists() && first.period.First <= last.period.Last
		if !runsForward || !c.isRangeGap(prose.Between(first.End, last.Start)) {
			continue
		}
		year := cmp.Or(first.period.Year, last.period.Year)
		whole := prose.Period{Year: year, First: first.period.First, Last: last.period.Last}
		members := s.rowsDuring(whole)
		if first.axis.isAcross() {
			members = s.columnsDuring(whole)
		}
		ranges = append(ranges, mention{Span: last.Span, filter: filter{first.axis, members}, period: whole})
	}
	return ranges
}

// ownersAmong chooses among a sentence's mentions on one axis.
func (c *checker) ownersAmong(f *figure, mentions []mention) []mention {
	if !c.effort.Spend(1) {
		return nil
	}
	if own, isListed := c.respectiveOwner(f, mentions); isListed {
		return []mention{own}
	}
	leading := prose.StartingIn(mentions, c.leadOf(f, mentions))
	trailing := c.trailing(f, mentions)
	switch {
	case len(leading) > 0 && c.isRightBefore(leading, f):
		return slices.Concat(leading[len(leading)-1:], trailing)
	case len(trailing) > 0:
		return slices.Concat(leading, trailing)
	case len(leading) > 0 && c.turnsAway(f, leading[len(leading)-1]):
		return nil
	case len(leading) > 0 && !c.isRival(f, leading[0]):
		return leading
	case f.before == nil || c.bringsInAnother(f):
		return nil
	}
	// The figure goes on with the one before it, or with what the sentence is about.
	inherited := c.ownersAmong(f.before, mentions)
	if len(inherited) == 0 {
		return nil
	}
	if first := mentions[0]; c.isRival(f, inherited[0]) || inherited[0].Start > f.before.Start {
		inherited = append([]mention{first}, inherited...)
	}
	return slices.Concat(inherited, leading)
}

// leadOf returns the text before a figure that belongs to no earlier figure or clause.
func (c *checker) leadOf(f *figure, mentions []mention) prose.Span {
	since := f.sentence.Start
	if f.before != nil {
		since = f.before.End
		for _, taken := range c.trailing(f.before, mentions) {
			since = taken.End
		}
	}
	if stop := strings.LastIndexByte(c.text(prose.Between(since, f.Start)), ';'); stop >= 0 {
		since += stop
	}
	return prose.Between(since, f.Start)
}

// respectiveOwner pairs two lists of one length, as in "A and B have 5 and 4".
func (c *checker) respectiveOwner(f *figure, mentions []mention) (own mention, isListed bool) {
	const longestList = 10
	isListedWith := func(a, b *figure) bool {
		return a != nil && b != nil && a.Percent == b.Percent && c.isListGap(prose.Between(a.End, b.Start), joinCue)
	}
	first, place := f, 0
	for ; place < longestList && isListedWith(first.before, first); place++ {
		first = first.before
	}
	length := place + 1
	for last := f; length < longestList && isListedWith(last, last.after); last = last.after {
		length++
	}
	leading := prose.StartingIn(mentions, prose.Between(f.sentence.Start, first.Start))
	if length < 2 || len(leading) != length || rangeCue.IsIn(c.wordsBefore(f.place, first.Start, 1)) {
		return mention{}, false
	}
	for i := 1; i < length; i++ {
		if !c.isListGap(prose.Between(leading[i-1].End, leading[i].Start), joinCue) {
			return mention{}, false
		}
	}
	return leading[place], true
}
