package figures

import (
	"cmp"
	"slices"
	"strings"
)

// ownersInTable are the labels of the figure's row, and those of its header.
func (c *checker) ownersInTable(f *figure, s *sheet) [][]mention {
	if f.isHeader() {
		return nil
	}
	inHeader := where(startingIn(s.mentions, f.header), func(m mention) bool {
		return !rivalCue.isIn(textOf(c.wordsAt(span{f.header.start, m.start})))
	})
	// In a cohort table months name both rows and columns.
	ofRow := preferring(s.mentionsBeside(f), byTime, byColumnTime)
	ofColumn := preferring(inHeader, byColumnTime, byTime)
	return slices.Concat(byAxis(ofRow), byAxis(ofColumn))
}

// mentionsBeside returns those of a figure's sentence, other than the one that it is part of.
func (s *sheet) mentionsBeside(f *figure) []mention {
	return where(startingIn(s.mentions, f.sentence), func(m mention) bool { return !m.holds(f.start) })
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
		return max(f.start-last.end, last.start-f.end)
	}
	slices.SortStableFunc(groups, func(a, b []mention) int { return distance(a) - distance(b) })
	return groups
}

// periodsBetween returns what lies within "February to June".
func (c *checker) periodsBetween(s *sheet, owners []mention) (ranges []mention) {
	for i := 1; i < len(owners); i++ {
		first, last := owners[i-1], owners[i]
		runsForward := first.period.exists() && first.period.first <= last.period.last
		if !runsForward || !c.isRangeGap(span{first.end, last.start}) {
			continue
		}
		whole := period{cmp.Or(first.period.year, last.period.year), first.period.first, last.period.last}
		members := s.rowsDuring(whole)
		if first.axis.isAcross() {
			members = s.columnsDuring(whole)
		}
		ranges = append(ranges, mention{span: last.span, filter: filter{first.axis, members}, period: whole})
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
	leading := startingIn(mentions, c.leadOf(f, mentions))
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
	if first := mentions[0]; c.isRival(f, inherited[0]) || inherited[0].start > f.before.start {
		inherited = append([]mention{first}, inherited...)
	}
	return slices.Concat(inherited, leading)
}

// leadOf returns the text before a figure that belongs to no earlier figure or clause.
func (c *checker) leadOf(f *figure, mentions []mention) span {
	since := f.sentence.start
	if f.before != nil {
		since = f.before.end
		for _, taken := range c.trailing(f.before, mentions) {
			since = taken.end
		}
	}
	if stop := strings.LastIndexByte(c.text(span{since, f.start}), ';'); stop >= 0 {
		since += stop
	}
	return span{since, f.start}
}

// respectiveOwner pairs two lists of one length, as in "A and B have 5 and 4".
func (c *checker) respectiveOwner(f *figure, mentions []mention) (own mention, isListed bool) {
	const longestList = 10
	isListedWith := func(a, b *figure) bool {
		return a != nil && b != nil && a.percent == b.percent && c.isListGap(span{a.end, b.start}, joinCue)
	}
	first, place := f, 0
	for ; place < longestList && isListedWith(first.before, first); place++ {
		first = first.before
	}
	length := place + 1
	for last := f; length < longestList && isListedWith(last, last.after); last = last.after {
		length++
	}
	leading := startingIn(mentions, span{f.sentence.start, first.start})
	if length < 2 || len(leading) != length || rangeCue.isIn(c.wordsBefore(f.place, first.start, 1)) {
		return mention{}, false
	}
	for i := 1; i < length; i++ {
		if !c.isListGap(span{leading[i-1].end, leading[i].start}, joinCue) {
			return mention{}, false
		}
	}
	return leading[place], true
}
