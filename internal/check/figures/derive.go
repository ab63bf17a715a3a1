package figures

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"analyst"
)

// fact is a value that follows from the evidence.
type fact struct {
	value            float64
	formula, queryID string
}

// operand is a number that a figure may have been computed from.
type operand struct {
	// A model may compute from the truth, or from the rounded figure that it has shown.
	truth, shown float64
	isPercent    bool
	measure      measure
}

// sortingCost is the effort, for each figure of an answer, of finding those nearest to one.
const sortingCost = 8

// derive accounts for figures by arithmetic. Enough arithmetic can reach any number, so the fewer digits a figure
// has, the fewer operands it is tried with.
func derive(all []*figure, found results, changes []analyst.Change) {
	computed, tables := changeFacts(changes), found.tables()
	// A second pass lets a figure rest on a derived one that follows it.
	for range 2 {
		for _, f := range all {
			if !f.isUntraced() || !found.effort.Spend(len(computed)+sortingCost*len(all)) || f.take(computed...) {
				continue
			}
			digits := f.readings[0].digits
			near := nearest(f, all, 24)
			var operands []operand
			for _, other := range near[:min(len(near), []int{4, 4, 4, 5, 8, 24}[min(5, digits)])] {
				operands = append(operands, other.operand)
			}
			if !f.combine(operands) && !f.complement(operands) {
				found.deriveFromCells(f, tables, near[:min(len(near), 8)])
			}
		}
	}
}

func (f *figure) take(facts ...fact) bool {
	for _, fact := range facts {
		if f.settle(fact.value, "") {
			f.Status, f.Formula, f.QueryID = analyst.FigureDerived, fact.formula, fact.queryID
			return true
		}
	}
	return false
}

// takeFraction is take for a percentage, which is a hundred times its ratio and never the ratio itself.
func (f *figure) takeFraction(value float64, formula func() string) bool {
	return f.percent && f.fits(100*value) && f.take(fact{value: value, formula: formula()})
}

func (n number) fits(value float64) bool {
	return slices.ContainsFunc(n.readings, func(r reading) bool { return r.fits(value) })
}

func (f *figure) sharesLineWith(other *figure) bool {
	return f.start-len(f.lead) <= other.start && other.start <= f.end+len(f.tail)
}

// nearest returns the distinct accounted figures closest to f, those on its line first.
func nearest(f *figure, all []*figure, limit int) (near []*figure) {
	distance := func(other *figure) int {
		apart := max(f.start-other.start, other.start-f.start)
		if !f.sharesLineWith(other) {
			return apart + 1000
		}
		return apart
	}
	known := slices.DeleteFunc(slices.Clone(all), (*figure).isUntraced)
	slices.SortStableFunc(known, func(a, b *figure) int { return cmp.Compare(distance(a), distance(b)) })
	for _, other := range known {
		if len(near) < limit && !slices.ContainsFunc(near, func(o *figure) bool { return o.truth == other.truth }) {
			near = append(near, other)
		}
	}
	return near
}

func (f *figure) combine(operands []operand) bool {
	for i, a := range operands {
		for _, b := range operands[:i] {
			pair := func(x, y float64) bool {
				alike := a.measure.addsTo(b.measure)
				return f.pair(x, y, a.isPercent, alike) || f.pair(y, x, a.isPercent, alike)
			}
			if a.isPercent == b.isPercent && (pair(a.truth, b.truth) || pair(a.shown, b.shown)) {
				return true
			}
		}
	}
	return false
}

// pair holds a fall or a rise to its own base: 506 to 368 is a fall of 27%, and neither of 37% nor of 73%.
// Things that are not alike can only be divided, and that gives no percentage.
func (f *figure) pair(x, y float64, percentages, alike bool) bool {
	formula := func(format string) func() string {
		return func() string { return fmt.Sprintf(format, plainNumber(x), plainNumber(y)) }
	}
	try := func(value float64, format string) bool {
		return (f.fits(value) || f.fits(100*value)) && f.take(fact{value: value, formula: formula(format)()})
	}
	isLevel := f.direction == 0
	// An operand that hardly shows in the figure would only excuse a slip in its last digit.
	bothShow := f.percent || min(math.Abs(x), math.Abs(y)) >= min(4*f.readings[0].slack, max(math.Abs(x), math.Abs(y))/50)
	switch {
	case alike && bothShow && (percentages || !f.percent || max(math.Abs(x), math.Abs(y)) < 1) && (x >= y && try(x-y, "%s − %s") || isLevel && try(x+y, "%s + %s")):
		return true
	case y == 0:
		return false
	case !f.percent:
		return try(x/y, "%s / %s")
	case !alike:
		return false
	}
	return !f.points && (x/y-1)*f.direction >= 0 && f.takeFraction(x/y-1, formula("(%s − %s) / %[2]s")) || isLevel && f.takeFraction(x/y, formula("%s / %s"))
}

// complement is churn from retention.
func (f *figure) complement(operands []operand) bool {
	return f.direction == 0 && slices.ContainsFunc(operands[:min(2, len(operands))], func(o operand) bool {
		if o.truth > 1 {
			o.truth /= 100
		}
		return o.isPercent && f.takeFraction(1-o.truth, func() string { return "1 − " + plainNumber(o.truth) })
	})
}

func plainNumber(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 12, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
