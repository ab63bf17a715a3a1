package change

import (
	"math"
	"slices"
)

// saturations are the sizes at which noise might stop shrinking, as multiples of the median leaf's. The last is as
// good as never.
var saturations = []float64{1, 0.1, 5, 30, 300, 1e4, 1e6}

// crumbsToSaturate keeps saturation above this many times the size of a leaf that only one period has. Such a leaf
// is an event or two, and a count of a hundred is still 10% noise. The fit cannot see that, as moves stop at ±1.
const crumbsToSaturate = 100

// fitWeights finds the size at which noise stops shrinking. Counts get quieter as they grow, but money and outages
// do not.
func (s search) fitWeights() {
	typical := medianSize(s.points, func(p point) bool { return p.size > 0 })
	least := crumbsToSaturate * s.crumbSize()
	if typical == 0 {
		return
	}

	best, bestFit := typical, math.Inf(-1)
	for _, factor := range saturations {
		saturation := max(least, typical*factor)
		weigh(s.points, saturation)
		first, ok := s.best(mayDrive)
		if !ok {
			continue
		}
		if fitted := fit(s.points, first) - first.penalty; fitted > bestFit {
			best, bestFit = saturation, fitted
		}
	}
	weigh(s.points, best)
}

// weigh trusts a larger leaf more, up to the size at which noise stops shrinking. The weights' mean is 1.
func weigh(points []point, saturation float64) {
	var all moments
	for i := range points {
		points[i].weight = points[i].size / (1 + points[i].size/saturation)
		all.add(points[i])
	}
	for i := range points {
		points[i].weight *= all.count / all.weight
	}
}

// fit is the log likelihood of the weights, given that a segment has a mean of its own. Each mean that is fitted
// is charged for, or a huge leaf would explain itself.
func fit(points []point, s split) float64 {
	total := 0.0
	for _, p := range points {
		if p.size > 0 && !p.taken {
			total += math.Log(p.weight)
		}
	}
	freedom := s.in.count + s.rest.count - 2
	return total - math.Log(s.in.weight*s.rest.weight) - freedom*math.Log(s.scatter())
}

// crumbSize is the size of a typical leaf that only one period has, or 0 if there is none.
func (s search) crumbSize() float64 {
	return medianSize(s.points, func(p point) bool { return math.Abs(p.move) == 1 })
}

// medianSize is 0 if no point counts.
func medianSize(points []point, counts func(point) bool) float64 {
	sizes := make([]float64, 0, len(points))
	for _, p := range points {
		if counts(p) {
			sizes = append(sizes, p.size)
		}
	}
	if len(sizes) == 0 {
		return 0
	}
	slices.Sort(sizes)
	return sizes[len(sizes)/2]
}
