package change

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
	count, size, weight, sum, squares float64
}

func (m *moments) add(p point) {
	if p.size > 0 {
		m.count++
		m.size += p.size
		m.weight += p.weight
		m.sum += p.weight * p.move
		m.squares += p.weight * p.move * p.move
	}
}

func (m moments) minus(part moments) moments {
	m.count -= part.count
	m.size -= part.size
	m.weight -= part.weight
	m.sum -= part.sum
	m.squares -= part.squares
	return m
}

func (m moments) mean() float64 { return m.sum / m.weight }

func (m moments) scatter() float64 { return max(0, m.squares-m.sum*m.sum/m.weight) }

// addBySize weighs a point as counts are weighed, whatever weight was fitted.
func (m *moments) addBySize(p point) {
	p.weight = p.size
	m.add(p)
}
