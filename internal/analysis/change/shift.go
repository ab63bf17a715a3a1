package change

import (
	"cmp"
	"math"
	"slices"
)

const (
	// leastShiftShare is the part of the whole change that a shift must explain: most of it.
	leastShiftShare = 0.5
	// largeShift is a move in the share of the base that needs no statistics, among a few values.
	largeShift = 0.1
	// A smaller one must be this many standard errors of a count, which chance gives one time in twenty,
	leastShiftErrors = 2
	// while the values' own rates, all taken as moving one way, did no more than this share of what it did.
	mostRateShare = 0.5
)

// shift is a value of one dimension whose share of the base moved.
type shift struct {
	segment
	amount
	mix float64
}

// preferShift puts a plain shift first, unless a driver that was found explains more.
// When values trade base none stands still, so a search that looks for an exception finds nothing, or a sliver.
func (in *input) preferShift(found []segment) []segment {
	var shifts []shift
	for _, d := range in.varying() {
		shifts = append(shifts, in.shiftsIn(d)...)
	}
	if len(shifts) == 0 {
		return found
	}

	plain := slices.MaxFunc(shifts, in.compareShifts).segment
	if len(found) > 0 && (slices.Equal(found[0], plain) || in.explainsMore(found[0], plain)) {
		return found
	}

	// The other side of the shift is no second cause, but a rate that moved elsewhere is.
	kept := []segment{plain}
	for _, s := range found {
		driver := in.alone(s)
		if s.excludes(plain[0]) && math.Abs(*driver.Rate) > math.Abs(*driver.Mix) && len(kept) < maxDrivers {
			kept = append(kept, s)
		}
	}
	return kept
}

func (in *input) explainsMore(a, b segment) bool {
	return math.Abs(in.alone(a).Contribution) > math.Abs(in.alone(b).Contribution)
}

// shiftsIn reads only one dimension's totals, so that no other dimension can change what it finds.
func (in *input) shiftsIn(dimension int) (shifts []shift) {
	values := in.totalsBy(dimension)
	byRates := 0.0
	for _, part := range values {
		rate, _ := in.effects(part, in.total.minus(part))
		byRates += math.Abs(rate)
	}

	for value, part := range values {
		_, mix := in.effects(part, in.total.minus(part))
		isMost := in.whole() != 0 && mix/in.whole() > leastShiftShare
		isLarge := len(values) < fewLeaves && math.Abs(in.gained(part)) > largeShift
		isPure := byRates < mostRateShare*math.Abs(mix) && in.shiftErrors(part) > leastShiftErrors
		if isMost && (isLarge || isPure) {
			shifts = append(shifts, shift{segment{{dimension, value}}, part, mix})
		}
	}
	return shifts
}

// compareShifts goes by the effect. Two values that trade base have the same, and then the one whose own base
// changed more is the driver, or else the one that gained.
func (in *input) compareShifts(a, b shift) int {
	scale := in.metric(in.total, before)
	grewA, grewB := a.base[after]-a.base[before], b.base[after]-b.base[before]
	return cmp.Or(
		cmp.Compare(tidy(math.Abs(a.mix)-math.Abs(b.mix), scale), 0),
		cmp.Compare(math.Abs(grewA), math.Abs(grewB)),
		cmp.Compare(grewA, grewB),
	)
}

func (in *input) gained(part amount) float64 { return in.share(part, after) - in.share(part, before) }

// shiftErrors is how far a share of the base moved, in the standard errors that it has if the base is a count.
func (in *input) shiftErrors(part amount) float64 {
	total := in.total.base
	share := (part.base[before] + part.base[after]) / (total[before] + total[after])
	return math.Abs(in.gained(part)) / math.Sqrt(share*(1-share)*(1/total[before]+1/total[after]))
}
