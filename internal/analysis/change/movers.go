package change

import (
	"cmp"
	"math"
	"slices"

	"analyst"
)

// maxMovers is as many as a reader takes in beside the drivers.
const maxMovers = 5

// movers lists the values of one dimension that contributed most. Their mix is taken against what the drivers
// leave, as the drivers' own is, so that no shift is claimed twice. One that is a driver keeps its figures.
func (in *input) movers(segments []segment, drivers []analyst.Driver) []analyst.Driver {
	movers := []analyst.Driver{}
	_, rest := in.parts(segments)
	dimension, ok := in.moversDimension(segments, rest)
	if !ok {
		return movers
	}

	totals := in.totalsBy(dimension)
	for _, value := range in.largestMoves(totals, rest) {
		s := segment{{dimension, value}}
		if i := slices.IndexFunc(segments, func(other segment) bool { return slices.Equal(other, s) }); i >= 0 {
			movers = append(movers, drivers[i])
		} else if mover := in.driver(s, totals[value], rest); mover.Contribution != 0 {
			mover.WithinNoise = true
			movers = append(movers, mover)
		}
	}
	slices.SortStableFunc(movers, func(a, b analyst.Driver) int {
		return cmp.Compare(math.Abs(b.Contribution), math.Abs(a.Contribution))
	})
	return movers
}

// moversDimension is one of the first driver's, if there is a driver: along any other, its effect would be spread
// over values that had no part in it. Of those it is the one whose largest movers moved most.
func (in *input) moversDimension(drivers []segment, rest amount) (best int, ok bool) {
	dimensions := in.varying()
	if len(drivers) > 0 {
		dimensions = drivers[0].dimensions()
	}

	most := 0.0
	for _, dimension := range dimensions {
		totals := in.totalsBy(dimension)
		moved := 0.0
		for _, value := range in.largestMoves(totals, rest) {
			moved += in.moved(totals[value], rest)
		}
		if moved > most {
			best, most = dimension, moved
		}
	}
	return best, most > 0
}

// largestMoves returns places in totals, the largest contribution first.
func (in *input) largestMoves(totals []amount, rest amount) []int {
	values := make([]int, len(totals))
	for value := range values {
		values[value] = value
	}
	slices.SortStableFunc(values, func(a, b int) int {
		return cmp.Compare(in.moved(totals[b], rest), in.moved(totals[a], rest))
	})
	return values[:min(len(values), maxMovers)]
}

// moved is the size of a part's contribution.
func (in *input) moved(part, rest amount) float64 {
	if !in.ratio {
		return math.Abs(part.value[after] - part.value[before])
	}
	rate, mix := in.effects(part, rest)
	return math.Abs(rate + mix)
}
