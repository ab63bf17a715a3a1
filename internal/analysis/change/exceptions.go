package change

import (
	"cmp"
	"math"
	"slices"
)

// crossing finds a further cause that cuts across the drivers, such as a platform beside a region. Drivers must not
// overlap, so it returns the largest pieces of that segment that lie outside them.
func (s search) crossing(drivers []segment, matters func(segment) bool) []segment {
	for i, leaf := range s.leaves {
		s.points[i].taken = slices.ContainsFunc(drivers, func(d segment) bool { return d.holds(leaf) })
	}
	// What merely surrounds a driver is its spill-over, and no cause of its own.
	cause, ok := s.best(func(c split) bool {
		surrounds := slices.ContainsFunc(drivers, func(d segment) bool { return d.isWithin(c.segment) })
		return c.overlaps && !c.heldStill() && !surrounds
	})
	if !ok || !s.isBeyondChance(cause, cause) || !s.standsOut(cause, cause) {
		return nil
	}
	var best []segment
	mostMoved := 0.0
	for _, c := range s.cuboids {
		if len(c.dimensions) != len(cause.segment)+1 {
			continue
		}
		if pieces, moved := s.pieces(c, cause, maxDrivers-len(drivers)); moved > mostMoved {
			best, mostMoved = pieces, moved
		}
	}
	return slices.DeleteFunc(best, func(piece segment) bool { return !matters(piece) })
}

// pieces returns a cuboid's free segments within a cause that moved its way the most, and how much that is.
func (s search) pieces(c cuboid, cause split, limit int) (pieces []segment, total float64) {
	moved := make([]float64, len(c.firstLeaf))
	for i, p := range s.points {
		moved[c.segmentOf[i]] += p.size * (p.move - cause.rest.mean()) * math.Copysign(1, cause.departure())
		if p.taken {
			moved[c.segmentOf[i]] = math.Inf(-1)
		}
	}
	var places []int
	for i := range moved {
		if moved[i] > 0 && s.segment(c, i).isWithin(cause.segment) {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(moved[b], moved[a]) })
	for _, i := range places[:max(0, min(len(places), limit))] {
		pieces, total = append(pieces, s.segment(c, i)), total+moved[i]
	}
	return pieces, total
}

// spared returns the one value of a dimension that clearly held still while the rest moved, or nil.
func (s search) spared() segment {
	still, ok := s.best(func(c split) bool { return len(c.segment) == 1 && c.heldStill() })
	if !ok || !s.isBeyondChance(still, still) {
		return nil
	}
	return still.segment
}
