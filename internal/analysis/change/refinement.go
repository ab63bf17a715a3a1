package change

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// crumbShare is how much of the data may lie in cells that only one period has. Such a cell shows no move.
	crumbShare = 0.05
	// quieterByChance is the chance allowed of taking a dimension as noisy as the others for a mere split.
	quieterByChance = 0.01
)

// refinement is what one more dimension shows within a table's cells.
type refinement struct {
	dimension int
	// byValue pools the cells of each of the dimension's values, which shows a faint cause that all of them share.
	byCell, byValue spread
	crumbles        bool
}

// newRefinement compares the trial with the table that it divides.
func (c *coarsening) newRefinement(dimension int) refinement {
	coarse, finer := c.table, c.trial
	groups := make([]moments, len(coarse.cells))
	for i, cell := range finer.cells {
		if !slices.ContainsFunc(c.known, func(s segment) bool { return s.holds(cell) }) {
			groups[finer.parentOf[i]].addBySize(c.measure.point(cell.amount))
		}
	}

	r := refinement{dimension: dimension, crumbles: crumbles(coarse, finer)}
	for _, group := range groups {
		r.byCell.limit += max(0, group.count-1)
	}

	values := make([]deviation, len(c.dimensions[dimension].values))
	for i, cell := range finer.cells {
		d := deviationOf(c.measure.point(cell.amount), groups[finer.parentOf[i]])
		r.byCell.add(d)

		value := cell.path[dimension]
		values[value].amount += d.amount
		values[value].exposure += d.exposure
	}
	for _, d := range values {
		r.byValue.add(d)
	}
	return r
}

// crumbles holds if many cells of a finer table, with much of the data, lack a period that their parent has.
func crumbles(coarse, finer table) bool {
	var crumbs, inCrumbs, total float64
	for i, cell := range finer.cells {
		size := cell.bulk(before) + cell.bulk(after)
		total += size
		if cell.lacksAPeriod() && !coarse.cells[finer.parentOf[i]].lacksAPeriod() {
			crumbs++
			inCrumbs += size
		}
	}
	return crumbs >= fewLeaves && inCrumbs > crumbShare*total
}

// bulk is the base, or for a sum the size of the value.
func (a amount) bulk(period int) float64 {
	if a.base[period] > 0 {
		return a.base[period]
	}
	return math.Abs(a.value[period])
}

func (a amount) lacksAPeriod() bool { return a.bulk(before) == 0 || a.bulk(after) == 0 }

func (r refinement) outlier() float64 { return max(r.byCell.outlier(), r.byValue.outlier()) }

func (r refinement) strength() float64 { return max(r.byCell.variance(), r.outlier()) }

// isWorthAdding holds if the dimension shows a cell that stands out from the noise left so far, or else gives more
// cells by which to judge that noise.
func (r refinement) isWorthAdding(left spread) bool {
	if r.crumbles {
		return r.outlier() > max(left.variance(), r.byCell.variance())
	}
	return r.outlier() > left.variance() || !r.isQuieterThan(left)
}

// isQuieterThan holds for a mere split, whose cells agree with each other better than the table's own do.
func (r refinement) isQuieterThan(left spread) bool {
	if r.byCell.variance() == 0 {
		return true
	}
	if left.count == 0 {
		return false
	}
	ratio := distuv.F{D1: left.freedom(), D2: r.byCell.freedom()}
	return ratio.Survival(left.variance()/r.byCell.variance()) < quieterByChance
}
