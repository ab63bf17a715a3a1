package figures

import (
	"slices"
	"strings"

	"analyst/internal/check/prose"

	"analyst"
)

func (f *figure) term() term {
	t := constant(f.truth)
	t.queryID = f.QueryID
	return t
}

// mostOperands is how many of the figures beside one it may be computed from.
const mostOperands = 6

// statedWith returns the accounted figures of a sentence or a row, the nearest first. For a sentence with few,
// those before it on its line count too.
func (c *checker) statedWith(f *figure) []*figure {
	usable := func(within prose.Span) []*figure {
		all := c.figuresIn(within)
		if !c.effort.Spend(len(all)) {
			return nil
		}
		return where(all, func(other *figure) bool { return other.isAccounted() && !other.isKey })
	}
	stated := usable(f.sentence)
	if len(stated) < 2 && !f.isInTable {
		stated = usable(prose.Between(f.block.Start, f.sentence.End))
	}
	distance := func(other *figure) int { return max(f.Start-other.Start, other.Start-f.Start) }
	slices.SortStableFunc(stated, func(a, b *figure) int { return distance(a) - distance(b) })
	return atMost(mostOperands, stated)
}

// statedWholes are the figures that a share may be of: those beside it, and the answer's headline.
func (c *checker) statedWholes(f *figure) []*figure {
	const headlines = 2
	wholes := slices.Clone(c.statedWith(f))
	if f.isInTable || !f.isShort() {
		lead := where(c.figuresIn(c.figures[0].block), func(other *figure) bool {
			return !other.Percent && !other.isKey
		})
		for i, other := range lead {
			isEarlyGiven := i < mostOperands && other.Status == analyst.FigureGiven
			if i < headlines || isEarlyGiven {
				wholes = append(wholes, other)
			}
		}
	}
	return where(wholes, func(other *figure) bool { return other.isAccounted() && !other.Percent })
}

// deriveFromStated computes with the figures that stand beside one.
func (c *checker) deriveFromStated(f *figure) bool {
	stated := c.statedWith(f)
	for i, a := range stated {
		for _, b := range stated[:i] {
			if c.deriveFromPair(f, a, b) || c.deriveFromPair(f, b, a) {
				return true
			}
		}
		mayBeComplement := a.Percent && f.Percent && f.isLevel() && f.says(complementCue)
		if mayBeComplement && f.take(constant(1).minus(a.term())) {
			return true
		}
	}
	if f.says(totalCue) && f.takeSumOf(stated) {
		return true
	}
	isTotalRow := totalCue.IsIn(prose.TextOf(c.wordsAt(f.sentence)))
	return isTotalRow && f.takeSumOf(c.statedAbove(f))
}

var complementCue = slices.Concat(restCue, prose.NewCue(`so not leaving churn* nicht pas`))

func (c *checker) deriveFromPair(f, a, b *figure) bool {
	now, base := a.term(), b.term()
	if !areAlike(a, b) {
		isAverage := !f.Percent && f.isLevel() && f.says(averageCue)
		isOverCount := !b.Percent && !b.IsMoney
		return isAverage && isOverCount && f.take(now.over(base))
	}

	isShare := f.Percent && f.isLevel() && !a.Percent
	mayBeWhole := a.truth < b.truth || b.Status == analyst.FigureGiven
	if isShare && mayBeWhole && f.take(now.over(base)) {
		return true
	}
	if c.isBefore(a, b) || isSameCell(a, b) {
		return false
	}
	if f.takeChange(now, base) {
		return true
	}

	isDifference := f.hasUnitOf(a) && (f.isChange() || f.says(restCue))
	// A figure that hardly differs from the first would only excuse a slip in its last digit.
	isFelt := !f.Fits(a.truth) && !f.Fits(b.truth)
	return isDifference && isFelt && f.take(now.minus(base))
}

func isSameCell(a, b *figure) bool { return a.cell != nil && b.cell != nil && *a.cell == *b.cell }

// areAlike keeps orders from being taken from revenue.
func areAlike(a, b *figure) bool {
	switch {
	case !a.hasUnitOf(b):
		return false
	case a.IsMoney, a.Percent, a.cell == nil, b.cell == nil:
		return true
	}
	return a.cell.Header().Whole == b.cell.Header().Whole
}

// isBefore holds if the first figure is the earlier value of the two, and so the base of their change.
func (c *checker) isBefore(a, b *figure) bool {
	if first, second := c.periodOf(a), c.periodOf(b); first.Exists() && second.Exists() && first != second {
		return first.Compare(second) < 0
	}
	followsFrom := func(f *figure) bool { return fromCue.Ends(c.wordsBefore(f.place, f.Start, 1)) }
	return !a.isInTable && followsFrom(a) && !followsFrom(b)
}

var fromCue = prose.NewCue(`from von`)

func (c *checker) periodOf(f *figure) prose.Period {
	if f.cell == nil {
		return prose.Period{}
	}
	s := c.sheetOf(f.cell.Result)
	if periods := s.rowPeriods[f.cell.Row]; len(periods) > 0 {
		return periods[0]
	}
	return s.columnPeriods[f.cell.Column]
}

// statedAbove returns the figures above one in its column of a table.
func (c *checker) statedAbove(f *figure) []*figure {
	above := c.figuresIn(prose.Between(f.block.Start, f.sentence.Start))
	if !f.isInTable || !c.effort.Spend(len(above)) {
		return nil
	}
	return where(above, func(other *figure) bool { return other.header == f.header && !other.isHeader() })
}

// takeSumOf adds up those of some figures that have the same unit.
func (f *figure) takeSumOf(figures []*figure) bool {
	var terms []term
	for _, other := range figures {
		mixesShareAndGrowth := f.Percent && (other.Sign == 0) != (f.Sign == 0)
		if !f.hasUnitOf(other) || mixesShareAndGrowth {
			continue
		}
		adds := other.cell == nil || other.cell.Meaning().Adds
		if !other.isAccounted() || !adds {
			return false
		}
		terms = append(terms, other.term())
	}
	if len(terms) < 2 {
		return false
	}
	total := term{queryID: terms[0].queryID}
	var formulas []string
	for _, t := range terms {
		total.value += t.value
		formulas = append(formulas, t.formula())
	}
	total.formula = func() string { return analyst.Clip(strings.Join(formulas, " + "), longestFormula) }
	return f.take(total)
}

// longestFormula is in bytes.
const longestFormula = 300
