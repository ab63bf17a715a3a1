package figures

import (
	"math"
	"regexp"
	"slices"

	"analyst/internal/check/prose"
)

// keyMentions finds "Store 1", "Filiale 1" and a key that stands alone in a table.
func (c *checker) keyMentions(s *sheet, numbers []prose.Number) (mentions []mention) {
	hasKeyedColumns := slices.ContainsFunc(s.measures, func(column int) bool { return s.columnKeys[column] >= 0 })
	if len(s.keys) == 0 && !hasKeyedColumns {
		return nil
	}
	var previous mention
	for _, n := range numbers {
		if !c.effort.Spend(len(s.Rows)*len(s.keys) + len(s.Columns)) {
			break
		}
		m, ok := c.keyMention(s, n)
		if !ok && c.goesOnList(previous, n) {
			m = mention{Span: n.Span, filter: filter{previous.axis, s.rowsWithKey(int(previous.axis), n)}}
			ok = len(m.members) > 0
		}
		if ok && !n.Percent {
			mentions, previous = append(mentions, m), m
		}
	}
	return mentions
}

var listGap = regexp.MustCompile(`^\**(?:,|,? (?:and|or|und|et|y)) \**$`)

// goesOnList holds for the 5 of "papers 3 and 5".
func (c *checker) goesOnList(previous mention, n prose.Number) bool {
	followsKey := previous.End > 0 && previous.axis >= 0
	isListed := followsKey && listGap.MatchString(c.text(prose.Between(previous.End, n.Start)))
	return isListed && n.Bare && !slices.ContainsFunc(c.wordsAfter(c.placeOf(n.Span), n.End, 1), isPlural)
}

func (s *sheet) rowsWithKey(column int, n prose.Number) []int {
	return s.rowsWhere(func(row int) bool {
		value, isNumber := s.At(row, column).Number()
		return isNumber && n.Equals(value)
	})
}

func (c *checker) keyMention(s *sheet, n prose.Number) (mention, bool) {
	at := c.placeOf(n.Span)
	if c.isBeyondLabels(at) {
		return mention{}, false
	}
	noun, whole := c.nounOf(n, at)
	followsNoun := whole != n.Span
	isSomeNoun := c.mayNameKey(noun, n, at)
	isNounOf := func(column int) bool {
		return slices.ContainsFunc(noun, func(w prose.Word) bool { return w.Text == "id" || s.isNamedBy(column, w) })
	}

	keys := where(s.keys, isNounOf)
	isNamed := len(keys) > 0 && (n.Bare || at.isInTable)
	if !isNamed {
		keys = s.keys
	}
	isInName := isSomeNoun && followsNoun
	standsAlone := !followsNoun && c.isLabelCell(at)
	isPrice := n.Readings[0].Value != math.Trunc(n.Readings[0].Value)
	if isNamed || isInName || standsAlone || isPrice {
		for _, column := range keys {
			if rows := s.rowsWithKey(column, n); len(rows) > 0 {
				return mention{Span: whole, filter: filter{axis(column), rows}}, true
			}
		}
	}

	columns := s.columnsWhere(func(column int) bool {
		hasKey := s.columnKeys[column] >= 0 && n.Equals(float64(s.columnKeys[column]))
		isOwnNoun := isNounOf(column) && !slices.ContainsFunc(noun, notNouns.Has)
		return hasKey && (isOwnNoun || isSomeNoun)
	})
	return mention{Span: whole, filter: filter{byColumnKey, columns}, isName: true}, followsNoun && len(columns) > 0
}

// labelCells is how many cells at the start of a table's row may hold its keys.
const labelCells = 2

func (d *document) isBeyondLabels(at place) bool {
	return at.isInTable && !at.isHeader() && slices.Index(d.cellsOf(at.sentence), at.cellAt) >= labelCells
}

// mayNameKey holds for any noun, since in another language it is not the column's.
func (c *checker) mayNameKey(words []prose.Word, n prose.Number, at place) bool {
	if !n.Bare || len(words) != 1 {
		return false
	}
	noun := words[0]
	if notNouns.Has(noun) || prose.MonthOf(noun) > 0 {
		return false
	}
	if noun.IsCapital {
		return true
	}
	hasArticle := articles.Ends(c.wordsBefore(at, noun.Start, 1))
	return hasArticle && !slices.ContainsFunc(c.wordsAfter(at, n.End, nounWords), isPlural)
}

// notNouns may start a sentence, right before a quantity.
var notNouns = slices.Concat(articles, ownerCue, limitCue, prose.AboutCue, totalCue, rankCue, restCue,
	prose.NewCue(`just these those with nur seuls seules`))

// nounOf returns the word right before a number, with the span of both, or else the header above it.
func (c *checker) nounOf(n prose.Number, at place) (noun []prose.Word, whole prose.Span) {
	before := c.wordsAt(prose.Between(at.sentence.Start, n.Start))
	if len(before) > 0 {
		last := before[len(before)-1]
		if gap := c.text(prose.Between(last.End, n.Start)); gap == " " || gap == " #" || gap == " **" {
			return []prose.Word{last}, prose.Between(last.Start, n.End)
		}
	}
	return c.wordsAt(at.header), n.Span
}

// traceKey holds a key in a table to the other labels of its row.
func (c *checker) traceKey(f *figure) {
	for _, s := range slices.Backward(c.sheets) {
		m, isNamed := s.mentionAt(f.End - 1)
		if !isNamed || m.axis < 0 {
			continue
		}
		rows := m.members
		if f.isInTable {
			rows = intersection(rows, c.viewOf(f, s).rows)
		}
		if len(rows) > 0 {
			f.traceTo(s.At(rows[0], int(m.axis)), f.Readings[0].Value)
			return
		}
	}
	f.refuse("the row that its labels name has another key")
}

// isUnknownKey holds for the 7 of "Store 7", where the answer speaks of "Store 1" and no result has a seventh.
func (c *checker) isUnknownKey(f *figure) bool {
	noun, whole := c.nounOf(f.Number, f.place)
	if !f.Bare || whole == f.Span || isPlural(c.nextWord(f)) {
		return false
	}
	return slices.ContainsFunc(c.sheets, func(s *sheet) bool {
		return c.effort.Spend(len(s.mentions)) && slices.ContainsFunc(s.mentions, func(m mention) bool {
			words := c.wordsAt(m.Span)
			return len(words) == 2 && !m.period.Exists() && words[0].Text == noun[0].Text && isDigits(words[1])
		})
	})
}

func isDigits(w prose.Word) bool {
	_, isNumber := w.Number()
	return isNumber
}

// doubtKey takes back a key if most figures that are said of it are another row's: either may be the wrong one.
func (c *checker) doubtKey(key *figure) {
	isOwner := func(group []mention) bool {
		return slices.ContainsFunc(group, func(m mention) bool { return m.Holds(key.End - 1) })
	}
	doubts := 0
	for _, f := range c.figuresIn(key.sentence) {
		isOwned := slices.ContainsFunc(c.sheets, func(s *sheet) bool {
			return slices.ContainsFunc(c.viewOf(f, s).owners, isOwner)
		})
		switch {
		case f.isKey || !isOwned:
		case f.isAccounted():
			doubts--
		case f.isOfAnotherRow:
			doubts++
		}
	}
	if doubts > 0 {
		key.refuse("the figures that are said of it are another row's")
	}
}
