package change

import (
	"math"
	"slices"
)

// point is how one leaf moved.
type point struct {
	// move is (after - before) / (after + before): about half the relative change, and never beyond ±1, so that no
	// one leaf can decide.
	move float64
	// size is after + before. A leaf of size 0 has nothing to tell.
	size, weight float64
	// taken is set once a driver holds the leaf.
	taken bool
}

// moments sums weighted moves.
type moments struct {
	count, weight, sum, squares float64
}

func (m *moments) add(p point) {
	if p.size > 0 {
		m.count, m.weight, m.sum, m.squares = m.count+1, m.weight+p.weight, m.sum+p.weight*p.move, m.squares+p.weight*p.move*p.move
	}
}

func (m moments) minus(part moments) moments {
	return moments{m.count - part.count, m.weight - part.weight, m.sum - part.sum, m.squares - part.squares}
}

func (m moments) mean() float64 { return m.sum / m.weight }

func (m moments) scatter() float64 { return max(0, m.squares-m.sum*m.sum/m.weight) }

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
	return total - math.Log(s.in.weight*s.rest.weight) - freedom*math.Log(s.in.scatter()+s.rest.scatter()+priorScatter)
}

func medianSize(points []point) float64 {
	var sizes []float64
	for _, p := range points {
		if p.size > 0 {
			sizes = append(sizes, p.size)
		}
	}
	if slices.Sort(sizes); len(sizes) == 0 {
		return 1
	}
	return sizes[len(sizes)/2]
}
