package change

import "slices"

// table is the leaves added up by some of the dimensions.
type table struct {
	// dimensions are sorted.
	dimensions []int
	// A cell has the path of its first leaf, which holds for the table's dimensions only.
	cells []leaf
	// cellOf has each leaf's cell, and parentOf each cell's in the table that this one refines.
	cellOf, parentOf []place
	// places finds a cell by its parent and its value.
	places map[[2]place]place
}

// varying lists the dimensions that have more than one value.
func (in *input) varying() (dimensions []int) {
	for d, dimension := range in.dimensions {
		if len(dimension.values) > 1 {
			dimensions = append(dimensions, d)
		}
	}
	return dimensions
}

// wholeTable has one cell.
func (in *input) wholeTable() table {
	return table{cells: []leaf{{amount: in.total}}, cellOf: make([]place, len(in.leaves))}
}

// refine overwrites a table with another, whose cells are divided by one more dimension.
func (t *table) refine(coarse table, leaves []leaf, dimension int) {
	dimensions := append(slices.Clone(coarse.dimensions), dimension)
	slices.Sort(dimensions)
	t.dimensions = slices.Compact(dimensions)

	t.cells = slices.Grow(t.cells[:0], len(leaves))
	t.cellOf = slices.Grow(t.cellOf[:0], len(leaves))
	t.parentOf = slices.Grow(t.parentOf[:0], len(leaves))
	if t.places == nil {
		t.places = map[[2]place]place{}
	}
	clear(t.places)

	for i, l := range leaves {
		key := [2]place{coarse.cellOf[i], place(l.path[dimension])}
		cell, known := t.places[key]
		if !known {
			cell = place(len(t.cells))
			t.places[key] = cell
			t.cells = append(t.cells, leaf{path: l.path})
			t.parentOf = append(t.parentOf, coarse.cellOf[i])
		}
		t.cellOf = append(t.cellOf, cell)
		t.cells[cell].add(l.amount)
	}
}

// totalsBy has the amount of each of a dimension's values.
func (in *input) totalsBy(dimension int) []amount {
	totals := make([]amount, len(in.dimensions[dimension].values))
	for _, l := range in.leaves {
		totals[l.path[dimension]].add(l.amount)
	}
	return totals
}
