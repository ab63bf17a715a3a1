package change

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	maxDrivers = 5
	fewLeaves  = 8
	// falseAlarms is the chance allowed of finding a driver in noise, over all segments together.
	falseAlarms = 0.02
	// A handful of leaves say little about their own noise, so one more is assumed that is 5% off.
	priorLeaves  = 1
	priorScatter = priorLeaves * 0.025 * 0.025
	// drift is the noise, of about 1% of the metric, that even the largest segment has.
	drift = 0.005
)

// split is a segment, set against the other leaves that no driver has taken.
type split struct {
	segment
	in, rest moments
	penalty  float64
	// overlaps is set if a driver has taken some of its leaves, which then count for nothing.
	overlaps bool
}

// heldStill holds for a segment that departs only because the rest moved. It drove nothing.
func (s split) heldStill() bool { return math.Abs(s.in.mean()) < math.Abs(s.rest.mean())/4 }

func mayDrive(s split) bool { return !s.overlaps && !s.heldStill() }

func (s split) departure() float64 { return s.in.mean() - s.rest.mean() }

// t is the departure in standard errors, by the noise that another split leaves.
func (s split) t(noise split) (t, freedom float64) {
	freedom = noise.in.count + noise.rest.count - 2 + priorLeaves
	variance := (noise.in.scatter() + noise.rest.scatter() + priorScatter) / freedom
	return s.departure() / math.Sqrt(variance*(1/s.in.weight+1/s.rest.weight)+drift*drift), freedom
}

type search struct {
	*lattice
	points []point
	// clearest is the furthest that a driver has moved.
	clearest float64
}

// measure is what is compared between the periods.
type measure func(amount) (before, after float64)

func (l *lattice) newSearch(measure measure, known []segment) search {
	s := search{lattice: l, points: make([]point, len(l.leaves))}
	for i, leaf := range l.leaves {
		was, is := measure(leaf.amount)
		if size := math.Abs(was) + math.Abs(is); size > 0 {
			s.points[i] = point{move: (is - was) / size, size: size}
		}
	}
	for _, segment := range known {
		s.take(segment)
	}
	s.fitWeights()
	return s
}

// search returns the segments, disjoint from each other and from those known, in which a measure moved unlike the
// rest. The clearest comes first.
func (l *lattice) search(measure measure, known []segment, matters func(segment) bool) (found []segment) {
	s := l.newSearch(measure, known)
	var doubtful *split
	for tries := 0; tries < 2*maxDrivers && len(known)+len(found) < maxDrivers; tries++ {
		next, ok := s.best(mayDrive)
		if !ok {
			break
		}
		next = s.widen(next)
		s.take(next.segment)
		// Of two causes, the second passes for noise while the first is judged. So the first gets another hearing.
		if doubtful != nil {
			if doubtful.rest = next.rest; !s.standsOut(next, next) || !s.standsOut(*doubtful, next) {
				break
			}
			if matters(doubtful.segment) {
				found = append(found, doubtful.segment)
			}
			doubtful = nil
		} else if !s.standsOut(next, next) {
			doubtful = &next
			continue
		}
		if s.clearest = max(s.clearest, math.Abs(next.in.mean())); matters(next.segment) {
			found = append(found, next.segment)
		}
	}
	if len(found) > 0 {
		found = append(found, s.crossing(slices.Concat(known, found), matters)...)
	}
	return found
}

// fitWeights finds the size at which noise stops shrinking. Counts get quieter as they grow, but money and outages
// do not.
func (s search) fitWeights() {
	typical := medianSize(s.points)
	best, bestFit := typical, math.Inf(-1)
	for _, factor := range []float64{1, 0.1, 5, 30, 300, 1e4, 1e6} {
		weigh(s.points, typical*factor)
		first, ok := s.best(mayDrive)
		if !ok {
			continue
		}
		if fitted := fit(s.points, first) - first.penalty; fitted > bestFit {
			best, bestFit = typical*factor, fitted
		}
	}
	weigh(s.points, best)
}

func (s search) take(segment segment) {
	for i, leaf := range s.leaves {
		s.points[i].taken = s.points[i].taken || segment.holds(leaf)
	}
}

// best returns the eligible segment that is likeliest to have a mean of its own, after the penalty for its dimensions.
func (s search) best(eligible func(split) bool) (best split, ok bool) {
	var all moments
	for _, p := range s.points {
		if !p.taken {
			all.add(p)
		}
	}
	bestScore := math.Inf(-1)
	for _, c := range s.cuboids {
		if s.stopped() {
			return split{}, false
		}
		inside, overlaps := s.sumBySegment(c)
		for i, in := range inside {
			candidate := split{in: in, rest: all.minus(in), penalty: c.penalty, overlaps: overlaps[i]}
			if in.count == 0 || candidate.rest.count == 0 {
				continue
			}
			score := candidate.score(all)
			if score <= bestScore {
				continue
			}
			candidate.segment = s.segment(c, i)
			if eligible(candidate) {
				best, bestScore, ok = candidate, score, true
			}
		}
	}
	return best, ok
}

// sumBySegment also tells of which segments a driver has taken a leaf. Its results last until the next call.
func (s search) sumBySegment(c cuboid) (inside []moments, overlaps []bool) {
	inside, overlaps = s.inside[:len(c.firstLeaf)], s.overlaps[:len(c.firstLeaf)]
	clear(inside)
	clear(overlaps)
	for i, p := range s.points {
		if p.taken {
			overlaps[c.segmentOf[i]] = true
		} else {
			inside[c.segmentOf[i]].add(p)
		}
	}
	return inside, overlaps
}

// score is twice the log likelihood that the split gains over one mean for all, less its penalty.
func (s split) score(all moments) float64 {
	// The two values of one dimension split the leaves alike. Then the one that moved more is the driver.
	const tieBreak = 1e-3
	gain := (all.scatter() + priorScatter) / (s.in.scatter() + s.rest.scatter() + priorScatter)
	return all.count*math.Log(gain) - s.penalty + tieBreak*math.Abs(s.in.mean())
}

// widen drops a condition if what that adds has clearly moved the same way too. A real cause seldom hits its whole
// segment equally hard, and the likeliest split is then only its worst part.
func (s search) widen(narrow split) split {
	best, bestT := narrow, 3.0
	for drop := range narrow.segment {
		wide, overlaps := split{segment: slices.Delete(slices.Clone(narrow.segment), drop, drop+1)}, false
		for i, p := range s.points {
			if wide.holds(s.leaves[i]) {
				wide.in.add(p)
				overlaps = overlaps || p.taken
			} else if !p.taken {
				wide.rest.add(p)
			}
		}
		added := split{in: wide.in.minus(narrow.in), rest: wide.rest}
		if overlaps || added.in.count == 0 || wide.rest.count == 0 || added.departure()/(narrow.in.mean()-wide.rest.mean()) < 1.0/3 {
			continue
		}
		if t, _ := added.t(narrow); math.Abs(t) > bestT {
			best, bestT = wide, math.Abs(t)
		}
	}
	if len(best.segment) < len(narrow.segment) {
		return s.widen(best)
	}
	return narrow
}

func chanceOf(t, freedom float64) float64 {
	return 2 * distuv.StudentsT{Sigma: 1, Nu: freedom}.Survival(math.Abs(t))
}

// Among few leaves, a move counts by how many times that of the rest it is. The smaller it is, the more that takes.
const (
	smallMove, timesForASmallMove = 2 * drift, 30
	clearMove, timesForAClearMove = 8 * drift, 6
	// fewLeavesFalseAlarms is the chance allowed that one of a few leaves makes a clear move by noise.
	fewLeavesFalseAlarms = 0.1
	// leastOfClearest is the share of the clearest driver's move that a further one must reach.
	leastOfClearest = 0.25
)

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

func (s search) standsOut(candidate, noise split) bool {
	if math.Abs(candidate.departure()) < math.Abs(candidate.in.mean())/5 {
		return false
	}
	return s.movedAlone(candidate) || s.isBeyondChance(candidate, noise)
}

func (s search) isBeyondChance(candidate, noise split) bool {
	t, freedom := candidate.t(noise)
	depth, depths := len(candidate.segment), 0
	for _, count := range s.atDepth {
		depths += min(1, count)
	}
	return chanceOf(t, freedom)*float64(depths*s.atDepth[depth]) < falseAlarms
}
