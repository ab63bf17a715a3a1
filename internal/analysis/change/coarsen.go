package change

import (
	"cmp"
	"context"
	"slices"
)

// leastGrowth is the factor by which a dimension must multiply the cells, to be able to crumble or copy much.
const leastGrowth = 1.05

// coarsening adds the rows up by only the dimensions that have something to tell about a measure. An idle dimension
// would otherwise change the verdict: it breaks leaves into crumbs whose moves are all noise, or into copies that
// pass for independent witnesses.
type coarsening struct {
	*input
	measure measure
	// known are the drivers that another measure has given.
	known []segment
	table table
	// trial is the table with the dimension on offer. Each offer reuses its memory.
	trial table
}

// coarsestSearch takes dimensions in one at a time, the most telling first, and prepares a search of those taken.
func (in *input) coarsestSearch(ctx context.Context, measure measure, known []segment) search {
	c := coarsening{input: in, measure: measure, known: known, table: in.wholeTable()}
	for _, d := range slices.Concat(known...).dimensions() {
		c.add(d)
	}

	for {
		offers := c.offers()
		s := c.searchOf(ctx, c.table)
		if len(offers) == 0 || ctx.Err() != nil {
			return s
		}
		next, ok := c.choose(ctx, offers, s.unexplained())
		if !ok {
			return s
		}
		c.add(next)
	}
}

func (c *coarsening) add(dimension int) {
	c.trial.refine(c.table, c.leaves, dimension)
	c.table, c.trial = c.trial, c.table
}

func (c *coarsening) searchOf(ctx context.Context, t table) search {
	return newLattice(ctx, t.cells, c.dimensions, t.dimensions).newSearch(c.measure, c.known)
}

// offers has what each unused dimension would show, the strongest first. One that divides next to no cells, such
// as region after country, only gives names to groups of them, and is added at once.
func (c *coarsening) offers() (offers []refinement) {
	for _, d := range c.varying() {
		if slices.Contains(c.table.dimensions, d) {
			continue
		}
		c.trial.refine(c.table, c.leaves, d)
		if float64(len(c.trial.cells)) < leastGrowth*float64(len(c.table.cells)) {
			c.table, c.trial = c.trial, c.table
		} else {
			offers = append(offers, c.newRefinement(d))
		}
	}
	slices.SortStableFunc(offers, func(a, b refinement) int { return cmp.Compare(b.strength(), a.strength()) })
	return offers
}

// choose picks the dimension to add, given the noise that is left in the table.
func (c *coarsening) choose(ctx context.Context, offers []refinement, left spread) (dimension int, ok bool) {
	for _, offer := range offers {
		if offer.isWorthAdding(left) {
			return offer.dimension, true
		}
	}
	// Crumbs are better than nothing to search.
	if len(c.table.dimensions) == 0 {
		return offers[0].dimension, true
	}
	return c.hiddenDimension(ctx, offers)
}

// hiddenDimension searches the finest table that does not crumble, and returns an unused dimension that its driver
// needs. That finds a cause too small to show beside the noise of large cells.
func (c *coarsening) hiddenDimension(ctx context.Context, offers []refinement) (dimension int, ok bool) {
	finest := c.table
	for _, offer := range offers {
		if offer.crumbles {
			continue
		}
		var finer table
		finer.refine(finest, c.leaves, offer.dimension)
		if !crumbles(finest, finer) {
			finest = finer
		}
	}
	if len(finest.cells) == len(c.table.cells) {
		return 0, false
	}

	s := c.searchOf(ctx, finest)
	best, ok := s.takeBest()
	if !ok || !s.isBeyondChance(best, best) {
		return 0, false
	}
	for _, d := range best.dimensions() {
		if !slices.Contains(c.table.dimensions, d) {
			return d, true
		}
	}
	return 0, false
}

// unexplained is the spread of the leaves outside the likeliest segment. Those inside differ by how hard they were
// hit, which is not noise.
func (s search) unexplained() (left spread) {
	best, ok := s.best(mayDrive)
	if !ok {
		return left
	}

	rest := make([]point, 0, len(s.points))
	var all moments
	for i, p := range s.points {
		if !p.taken && !best.holds(s.leaves[i]) {
			rest = append(rest, p)
			all.addBySize(p)
		}
	}
	for _, p := range rest {
		left.add(deviationOf(p, all))
	}
	left.limit = all.count - 1
	return left
}
