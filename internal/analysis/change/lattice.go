package change

import (
	"context"
	"math"
	"slices"
)

const maxDepth = 3

type condition struct{ dimension, value int }

// segment is up to maxDepth conditions, in the order of their dimensions.
type segment []condition

func (s segment) holds(l leaf) bool {
	return !slices.ContainsFunc(s, func(c condition) bool { return l.path[c.dimension] != c.value })
}

func (s segment) isWithin(wider segment) bool {
	return !slices.ContainsFunc(wider, func(c condition) bool { return !slices.Contains(s, c) })
}

func (s segment) excludes(other condition) bool {
	return slices.ContainsFunc(s, func(c condition) bool { return c.dimension == other.dimension && c != other })
}

func (s segment) dimensions() []int {
	dimensions := make([]int, len(s))
	for i, c := range s {
		dimensions[i] = c.dimension
	}
	return dimensions
}

// place is the number of a leaf, or of a segment in its cuboid. There are at most as many as a result keeps rows.
type place = uint16

// cuboid is all the segments of one set of dimensions. There can be millions in a lattice, so each is kept only as
// one of its leaves.
type cuboid struct {
	dimensions []int
	// segmentOf has each leaf's segment, and firstLeaf each segment's first leaf.
	segmentOf, firstLeaf []place
	// penalty is what naming one of these segments costs, in twice the log likelihood.
	penalty float64
}

// lattice is every segment that has a leaf.
type lattice struct {
	leaves  []leaf
	cuboids []cuboid
	// stopped reports whether nobody waits for the result any more.
	stopped func() bool

	// These have an entry for each segment of the cuboid in hand.
	inside   []moments
	overlaps []bool
}

// newLattice divides leaves by the dimensions in use, which must be sorted.
func newLattice(ctx context.Context, leaves []leaf, dimensions []*dimension, used []int) *lattice {
	l := &lattice{
		leaves:   leaves,
		stopped:  func() bool { return ctx.Err() != nil },
		inside:   make([]moments, len(leaves)),
		overlaps: make([]bool, len(leaves)),
	}
	places := map[int]place{}
	var extend func(parent cuboid, from int)
	extend = func(parent cuboid, from int) {
		if len(parent.dimensions) == maxDepth {
			return
		}
		for i := from; i < len(used) && !l.stopped(); i++ {
			child := l.divide(parent, used[i], len(dimensions[used[i]].values), places)
			l.cuboids = append(l.cuboids, child)
			extend(child, i+1)
		}
	}
	extend(cuboid{segmentOf: make([]place, len(leaves))}, 0)
	return l
}

// divide splits a cuboid's segments by one more dimension, which has that many values. It reuses places.
func (l *lattice) divide(parent cuboid, dimension, values int, places map[int]place) cuboid {
	child := cuboid{
		dimensions: append(slices.Clip(parent.dimensions), dimension),
		segmentOf:  make([]place, len(l.leaves)),
		firstLeaf:  make([]place, 0, len(l.leaves)),
		penalty:    parent.penalty + math.Log(float64(values)),
	}
	clear(places)
	for i, leaf := range l.leaves {
		key := int(parent.segmentOf[i])*values + leaf.path[dimension]
		if _, known := places[key]; !known {
			places[key] = place(len(child.firstLeaf))
			child.firstLeaf = append(child.firstLeaf, place(i))
		}
		child.segmentOf[i] = places[key]
	}
	return child
}

// segment spells out one of a cuboid's segments.
func (l *lattice) segment(c cuboid, number int) segment {
	spelt := make(segment, len(c.dimensions))
	for i, dimension := range c.dimensions {
		spelt[i] = condition{dimension, l.leaves[c.firstLeaf[number]].path[dimension]}
	}
	return spelt
}

// rivals is among how many segments one was picked, for sharing out the chance of a false alarm. Each depth gets an
// equal part, and within it each cuboid, so that a dimension of many values costs the others no more than any other.
func (l *lattice) rivals(s segment) float64 {
	var depths, cuboids, segments int
	for _, c := range l.cuboids {
		depths = max(depths, len(c.dimensions))
		if len(c.dimensions) == len(s) {
			cuboids++
		}
		if slices.Equal(c.dimensions, s.dimensions()) {
			segments = len(c.firstLeaf)
		}
	}
	return float64(depths * cuboids * segments)
}
