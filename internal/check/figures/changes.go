package figures

import (
	"regexp"
	"slices"

	"analyst/internal/check/prose"
)

// comparison is a part and what it is set against.
type comparison struct{ now, base part }

// deriveChange holds a rise or a fall to its own base: 506 to 368 is a fall of 27%, and neither of 37% nor of 73%.
func (c *checker) deriveChange(f *figure, p part) bool {
	if !f.isChange() && !f.says(timesCue) {
		return false
	}
	measures := c.measuresOf(f, p)
	for _, pair := range c.comparisons(f, p) {
		if !c.effort.Spend(len(measures) * len(p.Rows)) {
			return false
		}
		for _, measure := range measures {
			now, base := measure(pair.now), measure(pair.base)
			if f.takeChange(now, base) {
				return true
			}
			difference, isInUnit := f.inUnitOf(now.minus(base), p)
			if isInUnit && f.isChange() && f.take(difference) {
				return true
			}
		}
		if f.Points && c.deriveChangeOfShare(f, pair) {
			return true
		}
	}
	return false
}

// takeChange tries a growth and a multiple.
func (f *figure) takeChange(now, base term) bool {
	if f.Percent {
		return !f.Points && f.isChange() && f.take(now.growthOn(base))
	}
	return !f.IsMoney && f.says(timesCue) && f.take(now.over(base))
}

func (c *checker) deriveChangeOfShare(f *figure, pair comparison) bool {
	share := func(p part, dropped axis) term { return p.sum().over(p.widened(dropped).sum()) }
	return slices.ContainsFunc(pair.now.subject, func(dropped filter) bool {
		return f.take(share(pair.now, dropped.axis).minus(share(pair.base, dropped.axis)))
	})
}

// comparisons returns what a part may be set against: another column, another period, or another label.
func (c *checker) comparisons(f *figure, p part) []comparison {
	return slices.Concat(c.acrossColumns(p), c.acrossTime(f, p), c.acrossLabels(f, p))
}

// baseName is a column that others are measured against.
var baseName = regexp.MustCompile(`(?i)prev|prior|before|(^|_)(was|old|last)|target|budget|goal|plan|quota|` +
	`vormonat|ziel|` +
	`preced|objectif`)

// comparable returns the other columns that may have the unit of a part's.
func (p part) comparable() []int {
	columns := p.columnsWhere(func(column int) bool {
		isAlike := p.Columns[column].Whole == p.Columns[p.column].Whole &&
			p.Meaning(column).IsPercent == p.Meaning(p.column).IsPercent
		return column != p.column && (isAlike || p.isBase[column])
	})
	return atMost(mostColumns, columns)
}

func (c *checker) acrossColumns(p part) (pairs []comparison) {
	own := p.columnPeriods[p.column]
	if !own.Exists() {
		for _, column := range p.comparable() {
			isBackwards := p.isBase[p.column] && !p.isBase[column]
			if !isBackwards && !p.columnPeriods[column].Exists() && c.isBorneOut(p.sheet, column) {
				pairs = append(pairs, comparison{p, p.inColumn(column)})
			}
		}
		return pairs
	}
	// Whichever of two periods is named, the change is from the earlier to the later.
	for _, column := range without(p.pivotedColumns(), []int{p.column}) {
		pair := comparison{p, p.inColumn(column)}
		if own.Compare(p.columnPeriods[column]) < 0 {
			pair = comparison{pair.base, pair.now}
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// acrossTime sets a period against the one before it, and against any other that the words name.
func (c *checker) acrossTime(f *figure, p part) (pairs []comparison) {
	steps := p.timeSteps()
	if len(steps) < 2 {
		return nil
	}
	add := func(now, base []int) {
		if len(now) == 0 || len(base) == 0 || len(intersection(now, base)) > 0 {
			return
		}
		if p.compareRows(now[0], base[0]) < 0 {
			now, base = base, now
		}
		pairs = append(pairs, comparison{p.of(p.subject.with(byTime, now)), p.of(p.subject.with(byTime, base))})
	}
	rivals := c.rivalsOf(f, p.sheet, byTime)
	own, isDated := p.subject.on(byTime)
	if !isDated {
		add(steps[len(steps)-1], steps[len(steps)-2])
		add(steps[len(steps)-1], steps[0])
		if len(rivals) == 0 {
			return pairs
		}
		own = rivals[0].members
	}
	isOwn := func(rows []int) bool { return len(intersection(rows, own)) > 0 }
	first, length := slices.IndexFunc(steps, isOwn), len(where(steps, isOwn))
	if first >= length {
		add(own, slices.Concat(steps[first-length:first]...))
	}
	if first+1 < len(steps) && length == 1 && !isDated {
		add(own, steps[first+1])
	}
	for _, rival := range rivals {
		add(own, rival.members)
	}
	return pairs
}

// rivalsOf returns the mentions on an axis in the figure's sentence, or in its header.
func (c *checker) rivalsOf(f *figure, s *sheet, a axis) []mention {
	mentions := slices.Concat(prose.StartingIn(s.mentions, f.header), prose.StartingIn(s.mentions, f.sentence))
	mentions = slices.DeleteFunc(mentions, func(m mention) bool { return m.axis != a })
	return atMost(mostColumns, mentions)
}

var leadCue = prose.NewCue(`lead* led ahead behind gap next second runner
	vor hinter abstand vorsprung
	devant derriere avance ecart*`)

// acrossLabels sets a label against another that is named, against the only other, or against the next in rank.
func (c *checker) acrossLabels(f *figure, p part) (pairs []comparison) {
	// Where there are periods, "up 5%" is over time.
	hasPeriods := p.columnPeriods[p.column].Exists() || len(p.timeSteps()) > 1
	if hasPeriods && !f.says(rivalCue, leadCue, spreadCue, prose.LessCue, prose.MoreCue) {
		return nil
	}
	add := func(other subject) {
		if rows := p.rowsOf(other); len(rows) > 0 && len(intersection(rows, p.rows())) == 0 {
			pairs = append(pairs, comparison{p, p.of(other)})
		}
	}
	for _, own := range p.subject {
		if own.axis < 0 {
			continue
		}
		for _, rival := range c.rivalsOf(f, p.sheet, own.axis) {
			add(p.subject.with(own.axis, rival.members))
		}
		others := without(p.body, own.members)
		if !f.isInTable && p.countValues(int(own.axis), others) == 1 {
			add(p.subject.with(own.axis, others))
		}
	}
	rows := p.rows()
	if len(rows) == 1 && rows[0]+1 < len(p.Rows) && f.says(leadCue) && !f.isInTable {
		add(onlyRow(rows[0] + 1))
	}
	// "The gap between them", and "the range".
	isPair := len(rows) == 2 && len(p.timeSteps()) < 2
	isOfAllRows := len(p.subject) == 0 && len(rows) > 1
	if isOfAllRows && (isPair || f.says(leadCue, spreadCue)) {
		first, second, last := p.of(onlyRow(rows[0])), p.of(onlyRow(rows[1])), p.of(onlyRow(rows[len(rows)-1]))
		pairs = append(pairs, comparison{first, second}, comparison{second, first}, comparison{first, last})
	}
	return pairs
}

var spreadCue = prose.NewCue(`spread range apart separat* within spanne trennen separ*`)

// countValues counts the different values of a column in some rows.
func (s *sheet) countValues(column int, rows []int) int {
	seen := map[string]bool{}
	for _, row := range rows {
		seen[s.At(row, column).Text()] = true
	}
	return len(seen)
}
