package figures

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// subject is the rows that a figure is about: those that all of its filters keep.
type subject []filter

func onlyRow(row int) subject { return subject{{byRank, []int{row}}} }

// with replaces the filter on an axis, or adds one.
func (s subject) with(a axis, members []int) subject { return append(s.without(a), filter{a, members}) }

func (s subject) without(a axis) subject {
	return where(s, func(f filter) bool { return f.axis != a })
}

func (s subject) on(a axis) (members []int, found bool) {
	for _, f := range s {
		if f.axis == a {
			return f.members, true
		}
	}
	return nil, false
}

// rowsOf leaves out totals, unless there is nothing else.
func (s *sheet) rowsOf(filters subject) []int {
	rows := s.AllRows()
	for _, f := range filters {
		rows = intersection(rows, f.members)
	}
	if body := intersection(rows, s.body); len(body) > 0 {
		return body
	}
	return rows
}

// part is one column of a subject's rows.
type part struct {
	*sheet
	column  int
	subject subject
}

func (p part) rows() []int { return p.rowsOf(p.subject) }

func (p part) inColumn(column int) part { return part{p.sheet, column, p.subject} }

func (p part) of(other subject) part { return part{p.sheet, p.column, other} }

var noTerm = term{value: math.NaN()}

// sum has no value where adding would be wrong: of averages, and of a result's first page.
func (p part) sum() term {
	rows := p.rows()
	if len(rows) > 1 && !p.Meaning(p.column).Adds {
		return noTerm
	}
	return p.aggregate("sum", rows, 1)
}

func (p part) mean() term {
	rows := p.rows()
	return p.aggregate("avg", rows, float64(len(rows)))
}

func (p part) aggregate(function string, rows []int, divisor float64) term {
	_, isRanked := p.subject.on(byRank)
	mayLackRows := len(rows) > 1 && !p.IsWhole() && !isRanked
	if len(rows) == 0 || mayLackRows {
		return noTerm
	}
	total := 0.0
	for _, row := range rows {
		value, _ := p.At(row, p.column).Number() // NULL adds nothing.
		total += value
	}
	formula := func() string {
		cells := p.nameOf(p.column) + p.rowNumbers(rows)
		if len(rows) == 1 {
			return cells
		}
		return function + "(" + cells + ")"
	}
	return term{total / divisor, formula, p.ID}
}

// nameOf writes a column as a citation does.
func (s *sheet) nameOf(column int) string { return s.ID + "." + s.Columns[column].Name }

// rowNumbers writes rows as a citation does.
func (s *sheet) rowNumbers(rows []int) string {
	if len(rows) == len(s.Rows) {
		return ""
	}
	var runs []string
	for first := 0; first < len(rows); {
		last := first
		for last+1 < len(rows) && rows[last+1] == rows[last]+1 {
			last++
		}
		run := strconv.Itoa(rows[first] + 1)
		if last > first {
			run += ":" + strconv.Itoa(rows[last]+1)
		}
		runs = append(runs, run)
		first = last + 1
	}
	return "[" + strings.Join(runs, ",") + "]"
}

// mostSubjects bounds the readings of a sentence that names many labels.
const mostSubjects = 24

// subjects returns the sets of rows that a figure's words may mean.
func (c *checker) subjects(f *figure, v *view) []subject {
	subjects := []subject{nil}
	for _, group := range v.owners {
		if group[0].axis.isAcross() {
			continue
		}
		var narrowed []subject
		for _, members := range c.readingsOf(f, v, group) {
			for _, s := range atMost(mostSubjects, subjects) {
				narrowed = append(narrowed, append(slices.Clone(s), filter{group[0].axis, members}))
			}
		}
		subjects = narrowed
	}
	named := atMost(mostSubjects, subjects)
	subjects = slices.Concat(named, c.subjectsNearby(f, v))
	for _, s := range named {
		subjects = append(subjects, c.rankedSubjects(f, v, s)...)
		subjects = append(subjects, c.widerSubjects(f, v, s)...)
	}
	if len(v.rows) == 1 && !f.isInTable && f.says(rankCue) {
		subjects = append(subjects, c.rankedSubjects(f, v, nil)...) // "The top five, led by India".
	}
	return subjects
}

// readingsOf a list of labels are each alone, all together, and for a running total, all up to the last.
func (c *checker) readingsOf(f *figure, v *view, group []mention) (readings [][]int) {
	for _, m := range group {
		readings = append(readings, m.members)
	}
	all := membersOf(group)
	if len(group) > 1 {
		readings = append(readings, all)
	}
	if group[0].axis != byTime || len(all) == 0 {
		return readings
	}
	last := slices.MaxFunc(all, v.compareRows)
	if f.says(runningCue, sinceCue) {
		readings = append(readings, v.datedRows(func(row int) bool { return v.compareRows(row, last) <= 0 }))
	}
	return readings
}

var sinceCue = newCue(`through until by_the_end bis jusqu* fin hasta`)

func (s *sheet) compareRows(a, b int) int { return s.rowPeriods[a][0].compare(s.rowPeriods[b][0]) }

func (s *sheet) datedRows(holds func(row int) bool) []int {
	return s.rowsWhere(func(row int) bool { return len(s.rowPeriods[row]) > 0 && holds(row) })
}

// subjectsNearby are for a figure that names no row: those of the figures beside it, or of the sentence before.
func (c *checker) subjectsNearby(f *figure, v *view) (subjects []subject) {
	if len(v.rows) == 1 {
		return nil
	}
	for _, other := range c.statedWith(f) {
		if other.cell != nil && other.QueryID == v.ID && slices.Contains(v.rows, other.cell.Row) {
			subjects = append(subjects, v.subjectOfRow(other.cell.Row))
		}
	}
	if f.isInTable {
		return subjects
	}
	earlier := startingIn(v.mentions, span{f.block.start, f.sentence.end})
	if topic := slices.IndexFunc(v.mentions, func(m mention) bool { return m.axis == byTime }); topic >= 0 {
		earlier = append([]mention{v.mentions[topic]}, earlier...) // The period that the answer is about.
	}
	for _, group := range byAxis(earlier) {
		a := group[0].axis
		isOwned := slices.ContainsFunc(v.owners, func(owners []mention) bool { return owners[0].axis == a })
		if a.isAcross() || isOwned {
			continue
		}
		for _, m := range []mention{group[0], group[len(group)-1]} {
			subjects = append(subjects, append(v.owningFilters(), m.filter))
		}
	}
	return subjects
}

func (v *view) owningFilters() (filters subject) {
	for _, group := range v.owners {
		if !group[0].axis.isAcross() {
			filters = append(filters, filter{group[0].axis, membersOf(group)})
		}
	}
	return filters
}

var rangeCue = newCue(`between rang* zwischen reich* entre`)

// extremes are the rows with a column's least and greatest value, for "between 5% and 7%".
func (c *checker) extremes(f *figure, v *view, column int) []subject {
	if f.isInTable || !f.says(rangeCue) || len(v.body) < 2 || !v.IsWhole() {
		return nil
	}
	byValue := func(a, b int) int {
		first, _ := v.At(a, column).Number()
		second, _ := v.At(b, column).Number()
		return cmp.Compare(first, second)
	}
	least, greatest := slices.MinFunc(v.body, byValue), slices.MaxFunc(v.body, byValue)
	return []subject{onlyRow(least), onlyRow(greatest)}
}

// subjectOfRow names a row by its labels, so that one of them can be varied.
func (s *sheet) subjectOfRow(own int) (filters subject) {
	for _, column := range slices.Concat(s.labels, s.keys) {
		rows := s.rowsWhere(func(row int) bool { return s.At(row, column).Text() == s.At(own, column).Text() })
		filters = append(filters, filter{axis(column), rows})
	}
	if len(s.rowPeriods[own]) > 0 {
		rows := s.datedRows(func(row int) bool { return s.compareRows(row, own) == 0 })
		filters = append(filters, filter{byTime, rows})
	}
	if len(s.rowsOf(filters)) > 1 {
		filters = append(filters, filter{byRank, []int{own}})
	}
	return filters
}

// rankedSubjects are "the top five", "the rest", and a table's total or running total.
func (c *checker) rankedSubjects(f *figure, v *view, named subject) (subjects []subject) {
	rows := v.rowsOf(named)
	add := func(members []int) {
		if len(members) > 0 && len(members) < len(rows) {
			subjects = append(subjects, named.with(byRank, members))
		}
	}
	var groups [][]int
	for _, count := range c.ranksOf(f) {
		if count >= len(rows) {
			continue
		}
		groups = append(groups, rows[:count])
		if f.says(bottomCue) {
			groups = append(groups, rows[len(rows)-count:])
		}
	}
	if f.says(totalCue, restCue) {
		for _, listed := range byAxis(startingIn(v.mentions, span{f.block.start, f.sentence.end})) {
			if !listed[0].axis.isAcross() {
				groups = append(groups, intersection(rows, membersOf(listed)))
			}
		}
	}
	for _, group := range groups {
		add(group)
		if f.says(restCue) && v.IsWhole() {
			add(without(rows, group))
		}
	}
	if len(rows) == 1 && f.says(runningCue) {
		subjects = append(subjects, subject{{byRank, v.AllRows()[:rows[0]+1]}})
	}
	return subjects
}

// ranksOf returns the 5 of "the top five". "Together" and "the rest" go by any that the answer speaks of.
func (c *checker) ranksOf(f *figure) (counts []int) {
	words := c.wordsAt(f.sentence)
	if f.says(restCue, totalCue, theseCue) {
		words = c.words
	}
	if !c.effort.Spend(len(words)) {
		return nil
	}
	for i, w := range words {
		count, isNumber := w.number()
		if !isNumber {
			count = numberWords[w.text]
		}
		if count < 2 || slices.Contains(counts, count) {
			continue
		}
		around := textOf(words[max(0, i-1):min(len(words), i+rankReach)])
		if rankCue.isIn(around) || bottomCue.isIn(around) || theseCue.isIn(around) {
			counts = append(counts, count)
		}
	}
	return counts
}

// rankReach covers "cinq villes principales".
const rankReach = 3

var theseCue = newCue(`these those they their diese* sie ihr* ces elles ils leur* estos estas`)

// widerSubjects leave out a label, where the words speak of a whole or the label stands far off.
func (c *checker) widerSubjects(f *figure, v *view, named subject) (subjects []subject) {
	isOfWhole := c.speaksOfWhole(f)
	mayWiden := isOfWhole || f.before != nil
	if f.isInTable {
		mayWiden = f.says(totalCue)
	}
	isTotalRow := len(v.rows) == 1 && !slices.Contains(v.body, v.rows[0])
	mayFitByChance := f.isShort() && !isOfWhole
	if !mayWiden || isTotalRow || mayFitByChance {
		return nil
	}
	mayDropAll := isOfWhole && len(v.rows) > 0
	if len(named) == 1 && !mayDropAll {
		return nil
	}
	for _, dropped := range named {
		subjects = append(subjects, named.without(dropped.axis))
	}
	return subjects
}
