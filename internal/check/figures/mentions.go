package figures

import (
	"slices"
	"sort"

	"analyst/internal/check/prose"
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
	prose.Span
	filter
	period prose.Period
	// isName is set if its digits are part of a name, and so no figure.
	isName bool
}

func (c *checker) mentionsOf(s *sheet, numbers []prose.Number) []mention {
	labels := c.labelMentions(s)
	mentions := slices.Concat(c.periodMentions(s), c.keyMentions(s, numbers), c.restMentions(s))
	mentions = slices.DeleteFunc(mentions, func(m mention) bool {
		return slices.ContainsFunc(labels, func(label mention) bool { return label.Holds(m.End - 1) })
	})
	mentions = append(mentions, labels...)
	slices.SortStableFunc(mentions, func(a, b mention) int { return a.Start - b.Start })
	return mentions
}

func (s *sheet) mentionAt(position int) (mention, bool) {
	after := sort.Search(len(s.mentions), func(i int) bool { return s.mentions[i].Start > position })
	if after > 0 && s.mentions[after-1].Holds(position) {
		return s.mentions[after-1], true
	}
	return mention{}, false
}

// isPartOfName holds for the digits of "Customer 042" and "PG-13", where a result has these names.
func (c *checker) isPartOfName(n prose.Number) bool {
	return slices.ContainsFunc(c.sheets, func(s *sheet) bool {
		m, isNamed := s.mentionAt(n.End - 1)
		return isNamed && m.isName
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
			if restCue.Has(w) {
				mentions = append(mentions, mention{Span: w.Span, filter: filter{axis(column), rows}})
			}
		}
		break
	}
	return mentions
}

func (c *checker) periodMentions(s *sheet) (mentions []mention) {
	dated := s.rowsWhere(func(row int) bool { return len(s.rowPeriods[row]) > 0 })
	datedColumns := s.columnsWhere(func(column int) bool { return s.columnPeriods[column].Exists() })
	// Of a monthly series, a month that it lacks has no figure.
	isMonthly := len(datedColumns) == 0 && s.isMonthly(dated)
	for _, named := range c.periods {
		if len(dated)+len(datedColumns) == 0 || !c.effort.Spend(len(dated)+len(datedColumns)) {
			break
		}
		add := func(a axis, members []int) {
			mentions = append(mentions, mention{Span: named.Span, filter: filter{a, members}, period: named.Period})
		}
		rows := s.rowsDuring(named.Period)
		isOfSeries := isMonthly && named.IsMonth()
		if len(rows) < len(dated) && (len(rows) > 0 || isOfSeries) {
			add(byTime, rows)
		}
		columns := s.columnsDuring(named.Period)
		if len(columns) > 0 && len(columns) < len(datedColumns) {
			add(byColumnTime, columns)
		}
	}
	return mentions
}

func membersOf(group []mention) (members []int) {
	for _, m := range group {
		members = append(members, m.members...)
	}
	slices.Sort(members)
	return slices.Compact(members)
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
