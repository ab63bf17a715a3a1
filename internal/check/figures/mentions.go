package figures

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"unicode"
)

// axis is one way in which a result's cells are told apart: a column of labels or keys, by its place, or one of these.
type axis int

const (
	byTime axis = -1 - iota
	// byColumnTime and byColumnKey run across the columns of a pivot table, such as "may" and "store_1".
	byColumnTime
	byColumnKey
	// byRank is for "the top five" and "the rest".
	byRank
)

func (a axis) isAcross() bool { return a == byColumnTime || a == byColumnKey }

// filter keeps some rows, or some columns if its axis runs across.
type filter struct {
	axis    axis
	members []int
}

// mention is a place where the answer names some rows or columns of a result.
type mention struct {
	span
	filter
	period period
	// isName is set if its digits are part of a name, and so no figure.
	isName bool
}

func (c *checker) mentionsOf(s *sheet, numbers []number) []mention {
	labels := c.labelMentions(s)
	mentions := slices.Concat(c.periodMentions(s), c.keyMentions(s, numbers), c.restMentions(s))
	mentions = slices.DeleteFunc(mentions, func(m mention) bool {
		return slices.ContainsFunc(labels, func(label mention) bool { return label.holds(m.end - 1) })
	})
	mentions = append(mentions, labels...)
	slices.SortStableFunc(mentions, func(a, b mention) int { return a.start - b.start })
	return mentions
}

func (s *sheet) mentionAt(position int) (mention, bool) {
	after := sort.Search(len(s.mentions), func(i int) bool { return s.mentions[i].start > position })
	if after > 0 && s.mentions[after-1].holds(position) {
		return s.mentions[after-1], true
	}
	return mention{}, false
}

// isPartOfName holds for the digits of "Customer 042" and "PG-13", where a result has these names.
func (c *checker) isPartOfName(n number) bool {
	return slices.ContainsFunc(c.sheets, func(s *sheet) bool {
		m, isNamed := s.mentionAt(n.end - 1)
		return isNamed && m.isName
	})
}

// label is a text that names some rows.
type label struct {
	filter
	words []word
	// inColumns has its rows in each column that holds it, as an airport is in both "from" and "to".
	inColumns map[int][]int
	// isAlias is set for one word of a longer label, such as a surname.
	isAlias bool
}

// labelMentions takes the longest label that starts at each word.
func (c *checker) labelMentions(s *sheet) (mentions []mention) {
	byFirstWord := s.labelsByFirstWord()
	var previous *label
	for i := 0; i < len(c.words); i++ {
		candidates := byFirstWord[singular(c.words[i].text)]
		if len(candidates) == 0 || !c.effort.Spend(len(candidates)) {
			continue
		}
		if found := slices.IndexFunc(candidates, func(l *label) bool { return l.starts(c.words[i:]) }); found >= 0 {
			l := candidates[found]
			whole := span{c.words[i].start, c.words[i+len(l.words)-1].end}
			mentions = append(mentions, mention{span: whole, filter: l.filter, isName: true})
			if previous != nil {
				c.orderPair(mentions[len(mentions)-2:], previous, l)
			}
			previous = l
			i += len(l.words) - 1
		}
	}
	return mentions
}

var route = regexp.MustCompile(`^[* ]*(?:to|nach|vers|[-–→|])[* ]*$`)

// orderPair reads "LAX to ORD" in the order of the columns that hold both.
func (c *checker) orderPair(pair []mention, first, second *label) {
	gap := c.text(span{pair[0].end, pair[1].start})
	if len(first.inColumns) == 0 || len(second.inColumns) == 0 || !route.MatchString(gap) {
		return
	}
	from := slices.Min(slices.Collect(maps.Keys(first.inColumns)))
	to := slices.Max(slices.Collect(maps.Keys(second.inColumns)))
	if from < to && len(intersection(first.inColumns[from], second.inColumns[to])) > 0 {
		pair[0].filter = filter{axis(from), first.inColumns[from]}
		pair[1].filter = filter{axis(to), second.inColumns[to]}
	}
}

// shortestAlias is in bytes. Shorter labels must keep their case too, so that "us" is not the US.
const shortestAlias = 4

// singular lets "weekends" name the row "Weekend".
func singular(text string) string {
	const shortest = 6
	if len(text) < shortest {
		return text
	}
	return strings.TrimSuffix(text, "s")
}

func (l *label) starts(words []word) bool {
	isSameWord := func(own, w word) bool { return singular(own.text) == singular(w.text) }
	if len(words) < len(l.words) || !slices.EqualFunc(l.words, words[:len(l.words)], isSameWord) {
		return false
	}
	isCode := len(l.words) == 1 && len(l.words[0].text) < shortestAlias && l.words[0].isCapital
	needsCapital := l.isAlias || isCode
	return words[0].isCapital || !needsCapital
}

// afterthought is what an answer leaves out of "Paris (France)".
var afterthought = regexp.MustCompile(` \(\D+\)$`)

var isRange = regexp.MustCompile(`\d ?[-–] ?\$?\d`)

// labelsByFirstWord has the longest first. A text that stands in two columns is one label, on the first one's axis.
func (s *sheet) labelsByFirstWord() map[string][]*label {
	labels, aliases := map[string]*label{}, map[string][]*label{}
	for _, column := range s.labels {
		for row := range s.Rows {
			text := s.At(row, column).Text()
			if !mayBeLabel(text) {
				continue
			}
			words := wordsIn(strings.Map(plainRune, afterthought.ReplaceAllString(text, "")))
			key := textOf(words)
			if labels[key] == nil && len(words) > 0 {
				labels[key] = &label{filter: filter{axis: axis(column)}, words: words, inColumns: map[int][]int{}}
				for _, w := range aliasesOf(words) {
					aliases[w.text] = append(aliases[w.text], labels[key])
				}
			}
			if l := labels[key]; l != nil {
				l.members = append(l.members, row)
				l.inColumns[column] = append(l.inColumns[column], row)
			}
		}
	}
	byFirstWord := map[string][]*label{}
	for _, l := range labels {
		slices.Sort(l.members)
		l.members = slices.Compact(l.members)
		first := singular(l.words[0].text)
		byFirstWord[first] = append(byFirstWord[first], l)
	}
	for _, list := range byFirstWord {
		slices.SortFunc(list, func(a, b *label) int {
			return cmp.Or(len(b.words)-len(a.words), strings.Compare(textOf(a.words), textOf(b.words)))
		})
	}
	for _, text := range slices.Sorted(maps.Keys(aliases)) {
		if owners := aliases[text]; len(owners) == 1 {
			alias := &label{filter: owners[0].filter, words: []word{{text: text}}, isAlias: true}
			byFirstWord[singular(text)] = append(byFirstWord[singular(text)], alias)
		}
	}
	return byFirstWord
}

func mayBeLabel(text string) bool {
	if len(text) > longestLabel {
		return false
	}
	return strings.ContainsFunc(text, unicode.IsLetter) || isRange.MatchString(text)
}

// aliasesOf returns the words by which a short name may go: "Kim" for "David Kim".
func aliasesOf(words []word) []word {
	const longestName, shortestWord = 3, 3
	if len(words) < 2 || len(words) > longestName {
		return nil
	}
	return where(words, func(w word) bool {
		isCommon := articles.has(w) || totalCue.has(w) || monthOf(w) > 0
		return w.isCapital && len(w.text) >= shortestWord && !isCommon
	})
}

// restMentions lets "the rest" and "the others" name the one row that gathers them, whatever its label.
func (c *checker) restMentions(s *sheet) (mentions []mention) {
	for _, column := range s.labels {
		rows := s.rowsWhere(func(row int) bool { return isRestLabel(s.At(row, column).Text()) })
		if len(rows) != 1 || !c.effort.Spend(len(c.words)) {
			continue
		}
		for _, w := range c.words {
			if restCue.has(w) {
				mentions = append(mentions, mention{span: w.span, filter: filter{axis(column), rows}})
			}
		}
		break
	}
	return mentions
}

func (c *checker) periodMentions(s *sheet) (mentions []mention) {
	dated := s.rowsWhere(func(row int) bool { return len(s.rowPeriods[row]) > 0 })
	datedColumns := s.columnsWhere(func(column int) bool { return s.columnPeriods[column].exists() })
	// Of a monthly series, a month that it lacks has no figure.
	isMonthly := len(datedColumns) == 0 && s.isMonthly(dated)
	for _, named := range c.periods {
		if len(dated)+len(datedColumns) == 0 || !c.effort.Spend(len(dated)+len(datedColumns)) {
			break
		}
		add := func(a axis, members []int) {
			mentions = append(mentions, mention{span: named.span, filter: filter{a, members}, period: named.period})
		}
		rows := s.rowsDuring(named.period)
		isOfSeries := isMonthly && named.isMonth()
		if len(rows) < len(dated) && (len(rows) > 0 || isOfSeries) {
			add(byTime, rows)
		}
		columns := s.columnsDuring(named.period)
		if len(columns) > 0 && len(columns) < len(datedColumns) {
			add(byColumnTime, columns)
		}
	}
	return mentions
}

// isMonthly holds if the rows stand for whole months, and not for days, quarters or years.
func (s *sheet) isMonthly(dated []int) bool {
	hasInnerMonth := false
	for _, row := range dated {
		p := s.rowPeriods[row][0]
		if p.first.day() != 1 || p.first.month() != p.last.month() {
			return false
		}
		startsQuarter := p.first.month()%monthsInQuarter == 1
		hasInnerMonth = hasInnerMonth || !startsQuarter
	}
	return hasInnerMonth && len(dated) > 1
}

func (s *sheet) rowsDuring(p period) []int {
	return s.rowsWhere(func(row int) bool { return slices.ContainsFunc(s.rowPeriods[row], p.overlaps) })
}

func (s *sheet) columnsDuring(p period) []int {
	return s.columnsWhere(func(column int) bool { return s.columnPeriods[column].overlaps(p) })
}
