package change

import "math"

const (
	// outlierMargin is added to the largest squared deviation that noise gives, to make that rare.
	outlierMargin = 6
	// dust is the most that rounding floats does to a move.
	dust = 1e-9
)

// deviation is how far a cell's amount is from what its group's move predicts.
type deviation struct {
	amount float64
	// exposure is what the amount's variance is proportional to. It is 0 for a cell that is all of its group.
	exposure float64
}

func deviationOf(p point, group moments) deviation {
	if p.size == 0 || group.count < 2 {
		return deviation{}
	}
	d := deviation{exposure: p.size * (1 - p.size/group.weight)}
	if off := p.move - group.mean(); math.Abs(off) > dust {
		d.amount = p.size * off
	}
	return d
}

// spread sums deviations. Dividing cells at random leaves its variance as it was, however small they get.
type spread struct {
	count, squares, exposure, exposureSquares float64
	// limit is the count of cells less that of their groups.
	limit float64
	// furthest is the largest squared deviation, for its exposure.
	furthest float64
}

func (s *spread) add(d deviation) {
	if d.exposure <= 0 {
		return
	}
	s.count++
	s.squares += d.amount * d.amount
	s.exposure += d.exposure
	s.exposureSquares += d.exposure * d.exposure
	s.furthest = max(s.furthest, d.amount*d.amount/d.exposure)
}

func (s spread) variance() float64 {
	if s.count == 0 {
		return 0
	}
	return s.squares / s.exposure
}

// freedom is lower where a few cells outweigh the others.
func (s spread) freedom() float64 {
	return max(1, min(s.limit, s.exposure*s.exposure/s.exposureSquares))
}

// outlier is the variance that noise would need, to have given the furthest cell.
func (s spread) outlier() float64 { return s.furthest / (2*math.Log(max(1, s.count)) + outlierMargin) }
