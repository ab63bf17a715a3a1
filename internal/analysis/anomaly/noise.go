package anomaly

import "math"

// miss is the error of one period's forecast.
type miss struct {
	period int
	size   float64
}

const (
	// unequalNoise is what Bartlett's statistic for seven groups passes by chance once in a thousand times.
	unequalNoise = 22.5
	// borrowed is how many errors of the usual size are counted in with a weekday's own.
	borrowed = 1
)

// sizeOf gives the usual size of some errors.
func sizeOf(misses []miss) float64 {
	var squares float64
	for _, m := range misses {
		squares += m.size * m.size
	}
	return math.Sqrt(squares / float64(max(1, len(misses))))
}

// noise is how far a period is likely to be off.
type noise struct {
	size float64
	// knownFrom is a number of errors.
	knownFrom int
	// weight is how much the period says of the level: less than 1 on a weekday that is noisier than most.
	weight float64
}

// noiseAt is that of a period's own weekday, if weekdays plainly differ in it, as a station's weekends do from its
// working days. Otherwise it is that of all.
func noiseAt(period, cycle int, misses []miss) noise {
	overall := noise{size: sizeOf(misses), knownFrom: len(misses), weight: 1}
	if cycle != rhythms[Day].cycle || overall.size == 0 {
		return overall
	}

	byWeekday := make([][]miss, cycle)
	for _, m := range misses {
		byWeekday[m.period%cycle] = append(byWeekday[m.period%cycle], m)
	}
	var statistic float64
	sizes := make([]float64, cycle)
	for weekday, own := range byWeekday {
		count, size := float64(len(own)), sizeOf(own)
		squares := count*size*size + borrowed*overall.size*overall.size
		sizes[weekday] = math.Sqrt(squares / (count + borrowed))
		statistic += 2 * count * math.Log(overall.size/sizes[weekday])
	}
	if statistic < unequalNoise {
		return overall
	}

	own := sizes[period%cycle]
	share := min(1, median(sizes)/own)
	return noise{size: own, knownFrom: len(byWeekday[period%cycle]) + cycle, weight: share * share}
}

// studentFactor widens the band for a noise that is known from few errors. It is Student's t over the normal quantile,
// by the first terms of the Cornish-Fisher expansion.
func studentFactor(errors int) float64 {
	n, square := float64(max(1, errors)), alarm*alarm
	return 1 + (square+1)/(4*n) + (5*square*square+16*square+3)/(96*n*n)
}
