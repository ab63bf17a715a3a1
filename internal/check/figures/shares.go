package figures

import (
	"regexp"
	"slices"

	"analyst/internal/check/prose"

	"analyst"
)

// deriveShare takes a percentage that is no rise or fall for a part of a whole.
func (c *checker) deriveShare(f *figure, p part) bool {
	if !f.Percent || !f.isLevel() || p.Meaning(p.column).IsPercent {
		return false
	}
	own := p.sum()
	isTotalRow := len(p.subject) == 0 && f.isInTable && f.says(totalCue)
	if isTotalRow && f.take(own.over(own)) {
		return true
	}
	for _, whole := range c.wholesOf(f, p) {
		if whole.value != own.value && f.take(own.over(whole)) {
			return true
		}
	}
	return f.says(changeCue, causeCue) && c.deriveShareOfChange(f, p)
}

var causeCue = prose.NewCue(`explain* erklar* expliqu* explica*`)

func (c *checker) wholesOf(f *figure, p part) (wholes []term) {
	for _, wider := range p.subject.wider() {
		wholes = append(wholes, p.of(wider).sum())
	}
	own := p.sum().value
	near := c.nearWords(f)
	// In its own row: late returns of all rentals, actuals of a budget, and one store of both.
	for _, column := range p.comparable() {
		other := p.inColumn(column).sum()
		isNamed := p.wordsNaming(column, near) > 0 || p.wordsNaming(p.column, near) > 0
		mayBeWhole := other.value > own && (isNamed || !f.isShort())
		if !p.arePivoted(p.column, column) && (mayBeWhole || p.isBase[column]) {
			wholes = append(wholes, other)
		}
		if p.isOverall[column] && len(p.rows()) > 1 {
			wholes = append(wholes, p.inColumn(column).mean()) // A total that each row repeats.
		}
	}
	if pivoted := p.pivotedColumns(); len(pivoted) > 1 {
		wholes = append(wholes, p.across(pivoted))
	}
	if len(p.subject) == 0 && f.isShort() {
		return wholes
	}
	for _, stated := range c.statedWholes(f) {
		mayBeWhole := stated.truth > own || stated.Status == analyst.FigureGiven
		if mayBeWhole && stated.mayBeIn(p.sheet, p.column) {
			wholes = append(wholes, stated.term())
		}
	}
	return append(wholes, c.totalsElsewhere(p)...)
}

// wider returns the subject without each of its filters, and without all.
func (s subject) wider() (subjects []subject) {
	for _, dropped := range s {
		subjects = append(subjects, s.without(dropped.axis))
	}
	if len(s) > 1 {
		subjects = append(subjects, nil)
	}
	return subjects
}

// widened returns the part without its filter on an axis.
func (p part) widened(dropped axis) part { return p.of(p.subject.without(dropped)) }

var wholeName = regexp.MustCompile(`(?i)total|overall|gesamt|(^|_)all($|_)`)

// totalsElsewhere are in other results: in their only row, or in that of the part's period.
func (c *checker) totalsElsewhere(p part) (totals []term) {
	for _, s := range c.sheets {
		if s == p.sheet || s.isExplained || !c.effort.Spend(len(s.Rows)) {
			continue
		}
		rows := s.AllRows()
		if own := p.columnPeriods[p.column]; own.Exists() && len(rows) > 1 {
			rows = s.rowsDuring(own)
		}
		if len(rows) != 1 || !c.effort.Spend(len(s.measures)) {
			continue
		}
		for _, column := range s.measures {
			stems := p.stems[p.column]
			isSame := len(stems) == 0 || slices.Equal(s.stems[column], stems) || s.isOverall[column]
			if isSame && s.Columns[column].Whole == p.Columns[p.column].Whole && c.isBorneOut(s, column) {
				totals = append(totals, part{s, column, subject{{byRank, rows}}}.sum())
			}
		}
	}
	return totals
}

// deriveShareOfChange takes "Store 1 brought 75% of the increase".
func (c *checker) deriveShareOfChange(f *figure, p part) bool {
	for _, pair := range c.comparisons(f, p) {
		for _, dropped := range p.subject {
			now, base := pair.now.widened(dropped.axis), pair.base.widened(dropped.axis)
			if !c.effort.Spend(len(p.Rows)) {
				return false
			}
			if f.take(pair.now.sum().minus(pair.base.sum()).over(now.sum().minus(base.sum()))) {
				return true
			}
		}
	}
	return false
}
