// Package change computes why a metric moved between two periods.
//
// A segment is a driver for departing from what the rest of the data did, by more than the noise among the rest.
// Being large is no reason.
package change

import (
	"context"
	"math"
	"slices"
	"strconv"

	"analyst"
)

// These are the shares of the whole change that a driver must account for. Bases move for many harmless reasons,
// so a shift in the mix has to explain more.
const material, materialMix = 0.01, 0.25

// Explain takes a result with columns period and value, optionally base and date, and any dimensions. It returns
// the notes that the query should get. An error is worded for whoever wrote the query, unless ctx has ended.
func Explain(ctx context.Context, query analyst.Query, stated Periods) (analyst.Change, []analyst.Note, error) {
	in, err := read(query)
	if err != nil {
		return analyst.Change{}, nil, err
	}
	change := analyst.Change{QueryID: query.ID, Ratio: in.ratio, Before: in.metric(in.total, before), After: in.metric(in.total, after)}
	compared, err := in.compareLengths(stated)
	if err != nil {
		return analyst.Change{}, nil, err
	}
	change.LikeForLike = compared.like
	notes, stretch := compared.notes, compared.stretch
	l := newLattice(ctx, in.leaves, in.dimensions)
	change.Drivers = in.drivers(in.findSegments(l, stretch))
	change.Remainder = change.After - change.Before
	for _, driver := range change.Drivers {
		change.Remainder -= driver.Contribution
	}
	change.Remainder = tidy(change.Remainder, change.Before)
	if change.BroadBased = len(change.Drivers) == 0 && len(l.cuboids) > 0; change.BroadBased {
		if spared := l.spared(in.measure(stretch)); spared != nil {
			change.Spared = &in.drivers([]segment{spared})[0]
		}
	}
	return change, notes, context.Cause(ctx)
}

func (in *input) measure(stretch float64) measure {
	if in.ratio {
		return in.atEqualBase()
	}
	return func(a amount) (float64, float64) { return a.value[before] * stretch, a.value[after] }
}

func (in *input) findSegments(l *lattice, stretch float64) []segment {
	whole := math.Abs(in.metric(in.total, after) - in.metric(in.total, before))
	isMaterial := func(s segment) bool { return math.Abs(in.drivers([]segment{s})[0].Contribution) >= material*whole }
	byRate := l.search(in.measure(stretch), nil, isMaterial)
	if !in.ratio {
		return byRate
	}
	byMix := l.search(func(a amount) (float64, float64) { return a.base[before] * stretch, a.base[after] }, byRate,
		func(s segment) bool { return in.mixShare(s) >= materialMix })
	if len(byRate)+len(byMix) == 0 && len(in.leaves) < fewLeaves {
		return in.plainShift(l)
	}
	if len(byRate) > 0 && len(byMix) > 0 && math.Abs(*in.drivers(byMix)[0].Mix) > math.Abs(in.drivers(byRate)[0].Contribution) {
		return slices.Concat(byMix, byRate)
	}
	return slices.Concat(byRate, byMix)
}

// mixShare is the part of the whole change that is due to a segment's share of the base.
func (in *input) mixShare(s segment) float64 {
	return *in.drivers([]segment{s})[0].Mix / (in.metric(in.total, after) - in.metric(in.total, before))
}

// plainShift is for a few leaves that traded base, so that none stood still: the one that gained a tenth of the
// base or more is the driver, if that is most of the change.
func (in *input) plainShift(l *lattice) (found []segment) {
	mostGained := 0.1
	for _, c := range l.cuboids {
		for i := range c.firstLeaf {
			s := l.segment(c, i)
			part := in.parts([]segment{s})[1]
			gained := part.base[after]/in.total.base[after] - part.base[before]/in.total.base[before]
			if len(s) == 1 && gained > mostGained && in.mixShare(s) > 0.5 {
				found, mostGained = []segment{s}, gained
			}
		}
	}
	return found
}

// parts has the amount of the rest, and then of each segment.
func (in *input) parts(segments []segment) []amount {
	parts := make([]amount, len(segments)+1)
	for _, l := range in.leaves {
		parts[1+slices.IndexFunc(segments, func(s segment) bool { return s.holds(l) })].add(l.amount)
	}
	return parts
}

// atEqualBase rescales a leaf's values to one base, with Mantel and Haenszel's weights, which small counts do not
// bias. For a rate near 1 it takes the failures, in which a fall from 99% to 95% is fivefold.
func (in *input) atEqualBase() measure {
	nearOne := in.metric(in.total, before) > 0.5 && !slices.ContainsFunc(in.leaves, func(l leaf) bool {
		return l.value[before] > l.base[before] || l.value[after] > l.base[after]
	})
	return func(a amount) (float64, float64) {
		if a.base[before] == 0 || a.base[after] == 0 {
			return 0, 0
		}
		if nearOne {
			a.value = [2]float64{a.base[before] - a.value[before], a.base[after] - a.value[after]}
		}
		both := a.base[before] + a.base[after]
		return a.value[before] * a.base[after] / both, a.value[after] * a.base[before] / both
	}
}

// drivers measures disjoint segments. For a ratio, what they leave is exactly the rate effect of the rest.
func (in *input) drivers(segments []segment) []analyst.Driver {
	parts, drivers := in.parts(segments), []analyst.Driver{}
	for i, s := range segments {
		part, scale := parts[1+i], in.metric(in.total, before)
		driver := analyst.Driver{Segment: analyst.Segment{}, Before: in.metric(part, before), After: in.metric(part, after)}
		for _, c := range s {
			driver.Segment[in.dimensions[c.dimension].name] = in.dimensions[c.dimension].values[c.value]
		}
		if driver.Contribution = tidy(driver.After-driver.Before, scale); in.ratio {
			was, is := part.base[before]/in.total.base[before], part.base[after]/in.total.base[after]
			if was == 0 {
				driver.Absent = "before"
			} else if is == 0 {
				driver.Absent = "after"
			}
			own, rest := rates(part), rates(parts[0])
			driver.Rate = new(tidy((was+is)/2*(own[after]-own[before]), scale))
			driver.Mix = new(tidy((is-was)*(own[before]+own[after]-rest[before]-rest[after])/2, scale))
			driver.Contribution = tidy(*driver.Rate+*driver.Mix, scale)
		}
		drivers = append(drivers, driver)
	}
	return drivers
}

// rates gives a segment that is missing from one period its rate in the other, so that its coming is all mix.
func rates(a amount) (r [2]float64) {
	for period := range r {
		if from := period; a.base[before]+a.base[after] > 0 {
			if a.base[from] == 0 {
				from = 1 - period
			}
			r[period] = a.value[from] / a.base[from]
		}
	}
	return r
}

func (in *input) metric(a amount, period int) float64 {
	switch {
	case !in.ratio:
		return tidy(a.value[period], 0)
	case a.base[period] == 0:
		return 0
	}
	return tidy(a.value[period]/a.base[period], 0)
}

// tidy drops the dust that adding floats leaves in a number computed from others of a given scale.
func tidy(value, scale float64) float64 {
	const digits = 13
	size := max(math.Abs(value), math.Abs(scale))
	if size == 0 {
		return 0
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', max(0, digits-1-int(math.Floor(math.Log10(size)))), 64), 64)
	if rounded == 0 {
		return 0 // Not -0.
	}
	return rounded
}
