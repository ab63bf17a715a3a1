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

// derive accounts for figures by arithmetic. Enough arithmetic can reach any number, so the fewer digits a figure
// has, the fewer operands it is tried with.
func derive(all []*figure, found results, changes []analyst.Change) {
	totals, computed := found.totals(), changeFacts(changes)
	// A second pass lets a figure rest on a derived one that follows it.
	for range 2 {
		for _, f := range all {
			if !f.isUntraced() || f.take(computed...) || f.take(totals...) {
				continue
			}
			digits := f.readings[0].digits
			operands := nearest(f, all, []int{4, 4, 4, 5, 8, 24}[min(5, digits)])
			if !f.combine(operands) && !f.share(nearest(f, all, 8), found) && digits > 3 && !f.take(found.runningTotals()...) {
				f.combine(found.fewCells())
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

// nearest returns the distinct accounted figures closest to f, those on its line first.
func nearest(f *figure, all []*figure, limit int) (operands []*figure) {
	distance := func(other *figure) int {
		apart := max(f.start-other.start, other.start-f.start)
		if other.line != f.line {
			return apart + 1000
		}
		return apart
	}
	known := slices.DeleteFunc(slices.Clone(all), (*figure).isUntraced)
	slices.SortStableFunc(known, func(a, b *figure) int { return cmp.Compare(distance(a), distance(b)) })
	for _, other := range known {
		if len(operands) < limit && !slices.ContainsFunc(operands, func(o *figure) bool { return o.truth == other.truth }) {
			operands = append(operands, other)
		}
	}
	return operands
}

func (f *figure) combine(operands []*figure) bool {
	for i, a := range operands {
		for _, b := range operands[:i] {
			// A model may compute from the rounded figures that it wrote.
			if f.pair(a, b, a.truth, b.truth) || f.pair(b, a, b.truth, a.truth) || f.pair(a, b, a.shown, b.shown) || f.pair(b, a, b.shown, a.shown) {
				return true
			}
		}
	}
	return false
}

func (f *figure) pair(a, b *figure, x, y float64) bool {
	try := func(value float64, format string) bool {
		if !slices.ContainsFunc(f.readings, func(r reading) bool { return r.fits(value) || r.fits(value*100) }) {
			return false
		}
		return f.take(fact{value: value, formula: fmt.Sprintf(format, plainNumber(x), plainNumber(y))})
	}
	alike := a.percent == b.percent
	if alike && (a.percent || !f.percent || math.Abs(x) < 1) && (x >= y && try(x-y, "%s − %s") || try(x+y, "%s + %s")) {
		return true
	}
	if y == 0 || !alike {
		return false
	}
	if !f.percent {
		return try(x/y, "%s / %s")
	}
	// A percentage is a hundred times its ratio, never the ratio itself.
	isHundredfold := func(ratio float64) bool {
		return slices.ContainsFunc(f.readings, func(r reading) bool { return r.fits(ratio * 100) })
	}
	return isHundredfold(x/y-1) && try(x/y-1, "(%s − %s) / %[2]s") || isHundredfold(x/y) && try(x/y, "%s / %s")
}

// share tries a percentage as a nearby cell's part of its column's total.
func (f *figure) share(operands []*figure, found results) bool {
	for _, part := range operands {
		for _, column := range found.columns() {
			if f.percent && part.Column != nil && column[0].query.ID == part.QueryID && column[0].column == *part.Column {
				total := sum(column)
				if f.take(fact{part.truth / total * 100, fmt.Sprintf("%s / %s", plainNumber(part.truth), columnFormula("sum", column)), part.QueryID}) {
					f.truth, f.shown = f.truth/100, f.shown/100
					return true
				}
			}
		}
	}
	return false
}

func plainNumber(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 12, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

// columns returns the numeric columns of the results that are shown whole. The total of a first page is no total.
func (found results) columns() (columns [][]cell) {
	for start, end := 0, 0; start < len(found.cells); start = end {
		first := found.cells[start]
		for end < len(found.cells) && found.cells[end].query == first.query && found.cells[end].column == first.column {
			end++
		}
		if query := first.query; end-start > 1 && !first.inText && !query.Truncated && query.RowCount == len(query.Rows) {
			columns = append(columns, found.cells[start:end])
		}
	}
	return columns
}

func sum(cells []cell) (total float64) {
	for _, c := range cells {
		total += c.value
	}
	return total
}

func columnFormula(function string, column []cell) string {
	return fmt.Sprintf("%s(%s.%s)", function, column[0].query.ID, column[0].query.Columns[column[0].column].Name)
}

func (found results) totals() (facts []fact) {
	for _, column := range slices.Backward(found.columns()) {
		facts = append(facts, fact{sum(column), columnFormula("sum", column), column[0].query.ID},
			fact{sum(column) / float64(len(column)), columnFormula("avg", column), column[0].query.ID})
	}
	return facts
}

// runningTotals are for "the top three bring in…".
func (found results) runningTotals() (facts []fact) {
	for _, column := range found.columns() {
		for n := 2; n < min(len(column), 11); n++ {
			facts = append(facts, fact{sum(column[:n]), fmt.Sprintf("%s over its first %d rows", columnFormula("sum", column), n), column[0].query.ID})
		}
	}
	return facts
}

// fewCells returns the latest cells, which an answer may compare without quoting them.
func (found results) fewCells() (operands []*figure) {
	const few = 6
	for _, c := range found.cells[max(0, len(found.cells)-few):] {
		if !c.inText {
			operands = append(operands, &figure{truth: c.value, shown: c.value})
		}
	}
	return operands
}
