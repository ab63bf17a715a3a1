package figures

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// view is what a figure's words say about one result.
type view struct {
	*sheet
	// owners are the mentions that the figure belongs to, in groups of which any one may be meant, the nearest first.
	owners [][]mention
	// rows are those that the owners leave.
	rows []int
}

func (c *checker) viewOf(f *figure, s *sheet) *view {
	if f.views[s] != nil {
		return f.views[s]
	}
	v := &view{sheet: s, rows: s.AllRows()}
	var groups [][]mention
	switch {
	case !c.effort.Spend(len(s.Rows) + len(startingIn(s.mentions, f.sentence))):
	case f.isInTable:
		groups = c.ownersInTable(f, s)
	default:
		groups = c.ownersInSentence(f, s)
	}
	if c.effort.IsSpent() {
		return &view{sheet: s} // What was not read allows no row.
	}
	for _, group := range groups {
		if !group[0].axis.isAcross() {
			// In "Ann (Paris) has 5, and Bob 4", Paris is not Bob's.
			rows := intersection(v.rows, membersOf(group))
			if len(rows) == 0 && v.isNarrowed() {
				continue
			}
			v.rows = rows
		}
		v.owners = append(v.owners, group)
	}
	f.views[s] = v
	return v
}

func (v *view) isNarrowed() bool { return len(v.rows) < len(v.Rows) }

// allowsColumn holds unless the column is another period's or another key's.
func (v *view) allowsColumn(column int) bool {
	return !slices.ContainsFunc(v.owners, func(group []mention) bool {
		return v.liesOn(group[0].axis, column) && !slices.Contains(membersOf(group), column)
	})
}

func (s *sheet) liesOn(a axis, column int) bool {
	isDated := a == byColumnTime && s.columnPeriods[column].exists()
	isKeyed := a == byColumnKey && s.columnKeys[column] >= 0
	return (isDated || isKeyed) && !slices.Contains(s.keys, column)
}

func membersOf(group []mention) (members []int) {
	for _, m := range group {
		members = append(members, m.members...)
	}
	slices.Sort(members)
	return slices.Compact(members)
}

func intersection(a, b []int) []int { return keeping(a, b, true) }

func without(a, b []int) []int { return keeping(a, b, false) }

// keeping returns those of some places that are among others, or that are not.
func keeping(places, others []int, areAmong bool) (kept []int) {
	var isOther big.Int
	for _, place := range others {
		isOther.SetBit(&isOther, place, 1)
	}
	for _, place := range places {
		if (isOther.Bit(place) == 1) == areAmong {
			kept = append(kept, place)
		}
	}
	return kept
}

// byAxis groups mentions, in the order in which their axes first come.
func byAxis(mentions []mention) (groups [][]mention) {
	for _, m := range mentions {
		if i := slices.IndexFunc(groups, func(group []mention) bool { return group[0].axis == m.axis }); i >= 0 {
			groups[i] = append(groups[i], m)
		} else {
			groups = append(groups, []mention{m})
		}
	}
	return groups
}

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

var dash = regexp.MustCompile(`^ ?[-–] ?$`)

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

// isRangeGap holds for a dash, and for a word such as "to".
func (c *checker) isRangeGap(gap span) bool {
	if len(c.wordsAt(gap)) == 0 {
		return dash.MatchString(c.text(gap))
	}
	return c.isListGap(gap, untilCue)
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

// isListGap holds if nothing but commas, articles and some links stands between two items.
func (c *checker) isListGap(gap span, links cue) bool {
	isOther := func(w word) bool { return !links.has(w) && !articles.has(w) }
	return !strings.ContainsAny(c.text(gap), ";:(") && !slices.ContainsFunc(c.wordsAt(gap), isOther)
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
