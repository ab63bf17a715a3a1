package change

import (
	"math"
	"slices"
	"strconv"

	"analyst"
)

// parts has the amount of each of some disjoint segments, and of what they leave.
func (in *input) parts(segments []segment) (parts []amount, rest amount) {
	parts = make([]amount, len(segments))
	for _, l := range in.leaves {
		if i := slices.IndexFunc(segments, func(s segment) bool { return s.holds(l) }); i >= 0 {
			parts[i].add(l.amount)
		} else {
			rest.add(l.amount)
		}
	}
	return parts, rest
}

// drivers measures disjoint segments. For a ratio, what they leave is exactly the rate effect of the rest.
func (in *input) drivers(segments ...segment) []analyst.Driver {
	parts, rest := in.parts(segments)
	drivers := make([]analyst.Driver, len(segments))
	for i, s := range segments {
		drivers[i] = in.driver(s, parts[i], rest)
	}
	return drivers
}

// alone measures a segment against everything else.
func (in *input) alone(s segment) analyst.Driver { return in.drivers(s)[0] }

func (in *input) driver(s segment, part, rest amount) analyst.Driver {
	driver := analyst.Driver{Segment: analyst.Segment{}, Before: in.metric(part, before), After: in.metric(part, after)}
	for _, c := range s {
		driver.Segment[in.dimensions[c.dimension].name] = in.dimensions[c.dimension].values[c.value]
	}

	scale := in.metric(in.total, before)
	if !in.ratio {
		driver.Contribution = tidy(driver.After-driver.Before, scale)
		return driver
	}

	rate, mix := in.effects(part, rest)
	driver.Rate, driver.Mix = new(tidy(rate, scale)), new(tidy(mix, scale))
	driver.Contribution = tidy(*driver.Rate+*driver.Mix, scale)
	if part.base[before] == 0 {
		driver.Absent = "before"
	} else if part.base[after] == 0 {
		driver.Absent = "after"
	}
	return driver
}

// effects is what a part adds to a ratio by its own rate moving, and by taking base from a rest with another rate.
func (in *input) effects(part, rest amount) (rate, mix float64) {
	was, is := in.share(part, before), in.share(part, after)
	own, other := rates(part), rates(rest)
	rate = (was + is) / 2 * (own[after] - own[before])
	mix = (is - was) * (own[before] + own[after] - other[before] - other[after]) / 2
	return rate, mix
}

func (in *input) share(part amount, period int) float64 {
	return part.base[period] / in.total.base[period]
}

// whole is the change that there is to explain.
func (in *input) whole() float64 { return in.metric(in.total, after) - in.metric(in.total, before) }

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
	places := max(0, digits-1-int(math.Floor(math.Log10(size))))
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', places, 64), 64)
	if rounded == 0 {
		return 0 // Not -0.
	}
	return rounded
}
