package change

import (
	"math"
	"slices"
)

const (
	// What a wider segment adds must depart from the rest by this many standard errors, which chance seldom does,
	leastAddedT = 3.0
	// and by this share of what the narrow one does, or it is only spill-over.
	leastAddedShare = 1.0 / 3
)

// widen drops a condition if what that adds has clearly moved the same way too. A real cause seldom hits its whole
// segment equally hard, and the likeliest split is then only its worst part.
func (s search) widen(narrow split) split {
	best, bestT := narrow, leastAddedT
	for drop := range narrow.segment {
		wide := s.splitAt(slices.Delete(slices.Clone(narrow.segment), drop, drop+1))
		added := split{in: wide.in.minus(narrow.in), rest: wide.rest}
		if wide.overlaps || added.in.count == 0 || wide.rest.count == 0 {
			continue
		}
		if added.departure()/(narrow.in.mean()-wide.rest.mean()) < leastAddedShare {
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

func (s search) splitAt(segment segment) split {
	at := split{segment: segment}
	for i, p := range s.points {
		if segment.holds(s.leaves[i]) {
			at.in.add(p)
			at.overlaps = at.overlaps || p.taken
		} else if !p.taken {
			at.rest.add(p)
		}
	}
	return at
}
