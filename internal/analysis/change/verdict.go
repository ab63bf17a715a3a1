package change

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// falseAlarms is the chance allowed of finding a driver in noise, over all segments together.
	falseAlarms = 0.02
	// leastOwnShare is the part of a driver's move that the rest must not have made too.
	leastOwnShare = 0.2
	// fewLeaves is the count below which statistics say little.
	fewLeaves = 8
)

// Among few leaves, a move counts by how many times that of the rest it is. The smaller it is, the more that takes.
const (
	smallMove, timesForASmallMove = 2 * drift, 30
	clearMove, timesForAClearMove = 8 * drift, 6
	// fewLeavesFalseAlarms is the chance allowed that one of a few leaves makes a clear move by noise.
	fewLeavesFalseAlarms = 0.1
	// leastOfClearest is the share of the clearest driver's move that a further one must reach.
	leastOfClearest = 0.25
)

// standsOut judges a candidate by the noise that a split leaves, which is its own unless there is a second cause.
func (s search) standsOut(candidate, noise split) bool {
	if math.Abs(candidate.departure()) < leastOwnShare*math.Abs(candidate.in.mean()) {
		return false
	}
	return s.movedAlone(candidate) || s.isBeyondChance(candidate, noise)
}

// movedAlone is for leaves too few for statistics to say much: it is enough that the others all but stood still.
func (s search) movedAlone(candidate split) bool {
	moved, rest := math.Abs(candidate.in.mean()), candidate.rest
	if rest.count >= fewLeaves || moved < leastOfClearest*s.clearest {
		return false
	}

	times := moved / math.Sqrt(rest.squares/rest.weight)
	if moved > clearMove {
		return times > timesForAClearMove || chanceOf(times, rest.count)*(rest.count+1) < fewLeavesFalseAlarms
	}
	return moved > smallMove && times > timesForASmallMove
}

func (s search) isBeyondChance(candidate, noise split) bool {
	return chanceOf(candidate.t(noise))*s.rivals(candidate.segment) < falseAlarms
}

func chanceOf(t, freedom float64) float64 {
	return 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(math.Abs(t))
}
