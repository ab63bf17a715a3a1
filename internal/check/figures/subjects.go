package figures

import (
	"slices"

	"analyst/internal/check/prose"
)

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

var sinceCue = prose.NewCue(`through until by_the_end bis jusqu* fin hasta`)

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
	earlier := prose.StartingIn(v.mentions, prose.Between(f.block.Start, f.sentence.End))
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
