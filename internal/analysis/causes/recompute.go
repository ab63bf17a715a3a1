package causes

import (
	"context"
	"math"
	"slices"
	"strconv"

	"analyst"
	"analyst/internal/semantic"
)

const (
	// maxRecomputed keeps the statement, which computes the metric four more times for each driver, within bounds.
	maxRecomputed = 2
	// material is the share of the whole change that a driver must account for.
	material = 0.01
)

// recompute is for a metric whose segments do not add up to it, such as a distinct count or a median. A driver's
// contribution is then how much less the metric moves without its rows.
func (e *explainer) recompute(
	ctx context.Context, whole analyst.Change, by []semantic.Breakdown, suspects []analyst.Driver,
) (query analyst.Query, found *analyst.Change, err error) {
	var segments []analyst.Segment
	for _, suspect := range suspects[:min(maxRecomputed, len(suspects))] {
		segments = append(segments, suspect.Segment)
	}
	for {
		query, err = e.query(ctx, func() (semantic.Statement, error) { return e.comparison.Recompute(by, segments) })
		if err != nil || query.Error == nil || len(segments) <= 1 {
			break
		}
		segments = segments[:1] // The statement may have been too long for the guard.
	}
	if err != nil {
		return query, nil, err
	}
	if query.Error != nil {
		e.note("No cause could be confirmed, since the query failed: %s", query.Error.Message)
		return query, nil, nil //nolint:nilerr // A failed query is a result.
	}

	whole.Recomputed = true
	least := material * math.Abs(whole.Remainder)
	for i, segment := range segments {
		within, without := e.levelsOfSet(query, 2*i+1), e.levelsOfSet(query, 2*i+2)
		contribution := whole.Remainder - (without[after] - without[before])
		if math.IsNaN(contribution) || math.Abs(contribution) <= least {
			break
		}

		driver := analyst.Driver{
			Segment: segment, Before: orZero(within[before]), After: orZero(within[after]), Contribution: contribution,
		}
		if absent := slices.IndexFunc(within[:], math.IsNaN); absent >= 0 {
			driver.Absent = semantic.PeriodNames[absent]
		}
		whole.Drivers = append(whole.Drivers, driver)
		whole.Remainder -= contribution
	}
	whole.BroadBased = len(whole.Drivers) == 0 && len(whole.Dimensions) > 0
	return query, &whole, nil
}

func (e *explainer) levelsOfSet(query analyst.Query, set int) [2]float64 {
	rows := slices.DeleteFunc(slices.Clone(query.Kept), func(row analyst.Row) bool { return *row[1] != strconv.Itoa(set) })
	return e.levels(rows, len(query.Columns)-1)
}
