package change

import (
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

// cuboid is all the segments of one set of dimensions.
type cuboid struct {
	segments []segment
	// segmentOf has the place of each leaf's segment.
	segmentOf []int32
	// penalty is what naming one of these segments costs, in twice the log likelihood.
	penalty float64
}

// lattice is every segment that has a leaf.
type lattice struct {
	leaves  []leaf
	cuboids []cuboid
	// atDepth counts the segments with each number of conditions.
	atDepth [maxDepth + 1]int
}

// dimensionPenalty is charged beside the cost of choosing a value, since the usual mistake is a segment too narrow.
const dimensionPenalty = 3

func newLattice(leaves []leaf, dimensions []*dimension) *lattice {
	l := &lattice{leaves: leaves}
	var extend func(parent cuboid, from int)
	extend = func(parent cuboid, from int) {
		for d := from; d < len(dimensions) && len(parent.segments[0]) < maxDepth; d++ {
			if len(dimensions[d].values) < 2 {
				continue
			}
			child := cuboid{
				segmentOf: make([]int32, len(leaves)),
				penalty:   parent.penalty + dimensionPenalty + math.Log(float64(len(dimensions[d].values))),
			}
			places := map[int]int32{}
			for i, leaf := range leaves {
				key := int(parent.segmentOf[i])*len(dimensions[d].values) + leaf.path[d]
				place, known := places[key]
				if !known {
					place, places[key] = int32(len(places)), int32(len(places))
					child.segments = append(child.segments, append(slices.Clip(parent.segments[parent.segmentOf[i]]), condition{d, leaf.path[d]}))
				}
				child.segmentOf[i] = place
			}
			l.cuboids = append(l.cuboids, child)
			l.atDepth[len(child.segments[0])] += len(child.segments)
			extend(child, d+1)
		}
	}
	extend(cuboid{segments: []segment{nil}, segmentOf: make([]int32, len(leaves))}, 0)
	return l
}
