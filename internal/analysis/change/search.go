package change

import (
	"math"
	"slices"
)

const (
	// maxDrivers is as many as a reader takes in.
	maxDrivers = 5
	// maxTries leaves room for as many candidates again that stand out but are too small to matter.
	maxTries = 2 * maxDrivers
)

// search looks through a lattice for the segments in which one measure moved unlike the rest.
type search struct {
	*lattice
	points []point
	// clearest is the furthest that a driver has moved.
	clearest float64
}

// newSearch leaves out the leaves of the segments already known.
func (l *lattice) newSearch(measure measure, known []segment) search {
	s := search{lattice: l, points: make([]point, len(l.leaves))}
	for i, leaf := range l.leaves {
		s.points[i] = measure.point(leaf.amount)
	}
	for _, segment := range known {
		s.take(segment)
	}
	s.fitWeights()
	return s
}

// find returns the segments that stand out and matter, disjoint from each other and from those known.
func (s search) find(known []segment, matters func(segment) bool) (found []segment) {
	s.points = slices.Clone(s.points)
	for range maxTries {
		room := maxDrivers - len(known) - len(found)
		next := s.takeNext(room)
		if len(next) == 0 {
			break
		}
		for _, driver := range next {
			s.clearest = max(s.clearest, math.Abs(driver.in.mean()))
			if matters(driver.segment) {
				found = append(found, driver.segment)
			}
		}
	}

	if len(found) == 0 {
		return nil
	}
	return append(found, s.crossing(slices.Concat(known, found), matters)...)
}

// takeNext returns the likeliest segment if it stands out. Of two causes, the second passes for noise while the
// first is judged, so failing that it returns the likeliest two if they stand out together.
func (s search) takeNext(room int) []split {
	if room < 1 {
		return nil
	}
	first, ok := s.takeBest()
	if !ok {
		return nil
	}
	if s.standsOut(first, first) || s.carriedASurge(first) {
		return []split{first}
	}

	second, ok := s.takeBest()
	if !ok || room < 2 {
		return nil
	}
	first.rest = second.rest
	if s.standsOut(second, second) && s.standsOut(first, second) {
		return []split{first, second}
	}
	return nil
}

func (s search) takeBest() (split, bool) {
	best, ok := s.best(mayDrive)
	if ok {
		best = s.widen(best)
		s.take(best.segment)
	}
	return best, ok
}

func (s search) take(segment segment) {
	for i, leaf := range s.leaves {
		s.points[i].taken = s.points[i].taken || segment.holds(leaf)
	}
}

// best returns the eligible segment that is likeliest to have a mean of its own.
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
			// Few candidates come near the best, and the logarithms of the others would take most of the time.
			if candidate.score(all, len(inside), aboveLog) <= bestScore {
				continue
			}
			score := candidate.score(all, len(inside), math.Log)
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
