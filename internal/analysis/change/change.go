// Package change computes why a metric moved between two periods.
//
// A segment is a driver for departing from what the rest of the data did, by more than the noise among the rest.
// Being large is no reason.
package change

import (
	"context"
	"math"

	"analyst"
)

// These are the shares of the whole change that a driver must account for. Bases move for many harmless reasons,
// so a shift in the mix has to explain more.
const material, materialMix = 0.01, 0.25

// majorShare is the part of the largest contribution below which a driver would mislead by coming first.
const majorShare = 0.5

// Explain takes a result with columns period and value, optionally base and date, and any dimensions. It returns
// the notes that the query should get. An error is worded for whoever wrote the query, unless ctx has ended.
func Explain(ctx context.Context, query analyst.Query, stated Periods) (analyst.Change, []analyst.Note, error) {
	in, err := read(query)
	if err != nil {
		return analyst.Change{}, nil, err
	}
	if stated, err = stated.orThoseOf(query); err != nil {
		return analyst.Change{}, nil, err
	}
	compared, err := in.compareLengths(stated)
	if err != nil {
		return analyst.Change{}, nil, err
	}

	byValue := in.coarsestSearch(ctx, in.values(compared.stretch), nil)
	segments := in.findSegments(ctx, byValue, bases(compared.stretch))
	drivers := in.drivers(segments...)
	change := analyst.Change{
		QueryID:     query.ID,
		Ratio:       in.ratio,
		Format:      formatOf(query),
		Before:      in.metric(in.total, before),
		After:       in.metric(in.total, after),
		Drivers:     drivers,
		Movers:      in.movers(segments, drivers),
		BroadBased:  len(segments) == 0 && len(in.varying()) > 0,
		LikeForLike: compared.like,
	}

	remainder := in.whole()
	for _, driver := range change.Drivers {
		remainder -= driver.Contribution
	}
	change.Remainder = tidy(remainder, change.Before)

	if change.BroadBased {
		if spared := byValue.spared(); spared != nil && !in.keptPace(spared) {
			change.Spared = new(in.alone(spared))
		}
	}
	return change, compared.notes, context.Cause(ctx)
}

// findSegments returns the drivers, the chief one first.
func (in *input) findSegments(ctx context.Context, byValue search, bases measure) []segment {
	found := byValue.find(nil, func(s segment) bool {
		return math.Abs(in.alone(s).Contribution) >= material*math.Abs(in.whole()) && !in.keptPace(s)
	})
	if !in.ratio {
		return in.majorFirst(found)
	}

	byMix := in.coarsestSearch(ctx, bases, found).find(found, func(s segment) bool {
		return *in.alone(s).Mix/in.whole() >= materialMix
	})
	return in.preferShift(in.majorFirst(append(found, byMix...)))
}

// majorFirst keeps the order of the search, which is by evidence, but moves drivers that explain little to the end.
func (in *input) majorFirst(found []segment) []segment {
	largest := 0.0
	for _, s := range found {
		largest = max(largest, math.Abs(in.alone(s).Contribution))
	}

	var major, minor []segment
	for _, s := range found {
		if math.Abs(in.alone(s).Contribution) >= majorShare*largest {
			major = append(major, s)
		} else {
			minor = append(minor, s)
		}
	}
	return append(major, minor...)
}
