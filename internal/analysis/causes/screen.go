package causes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/check/personal"
	"analyst/internal/semantic"
)

const (
	// Each dimension that is looked at costs a query, so there is a limit to them and to their time.
	maxScreened = 16
	screenTime  = time.Minute
	// maxTogether is how many dimensions one query splits by.
	maxTogether = 8
	// A dimension of more than manyValues keeps its drivers and its keptValues largest, and folds the rest into one.
	manyValues, keptValues = 60, 20
)

// shapeColumns mean something else to package change.
var shapeColumns = []string{"period", "date", "value", "base"}

// screened is a dimension that has been looked at by itself.
type screened struct {
	semantic.Breakdown
	// values counts those that it has once it is folded.
	values int
	// evidence is the size of its first driver, or 0.
	evidence float64
	// sizes is the same for two dimensions that split the rows alike, such as a product's key and its name.
	sizes string
}

// screen returns the dimensions that vary, the most telling first.
func (e *explainer) screen(ctx context.Context) (dimensions []screened, err error) {
	names, areChosen := e.comparison.Dimensions()
	var passedOver []string
	started := time.Now()

	for i, name := range names {
		if i >= maxScreened || time.Since(started) > screenTime || slices.Contains(shapeColumns, name) {
			passedOver = append(passedOver, name)
			continue
		}
		query, err := e.query(ctx, func() (semantic.Statement, error) { return e.comparison.Largest(name, e.chiefPart) })
		if err != nil {
			return nil, err
		}
		if query.Error != nil {
			passedOver = append(passedOver, name)
			continue
		}

		found, values := e.judge(ctx, name, query)
		isRepeat := slices.ContainsFunc(dimensions, func(other screened) bool { return other.sizes == found.sizes })
		isPersonal := !areChosen && personal.Holds("", "", values)
		if found.values > 1 && !isRepeat && !isPersonal {
			dimensions = append(dimensions, found)
		}
	}

	if len(passedOver) > 0 {
		e.note("No cause was looked for in %s. Name a dimension to have it searched.",
			analyst.Clip(strings.Join(passedOver, ", "), 400))
	}
	slices.SortStableFunc(dimensions, func(a, b screened) int {
		return cmp.Or(cmp.Compare(b.evidence, a.evidence), cmp.Compare(a.values, b.values))
	})
	return dimensions, nil
}

// judge takes the rows of one dimension, the largest first. It also returns its values in that order.
func (e *explainer) judge(ctx context.Context, name string, query analyst.Query) (found screened, values []string) {
	found.Dimension = name
	sizes := map[string]float64{}
	for _, row := range query.Kept {
		key := "NULL"
		if row[1] != nil {
			key = "=" + *row[1]
		}
		if _, known := sizes[key]; !known && row[1] != nil {
			values = append(values, *row[1])
		}
		// The periods are weighed differently, so that the sum tells both.
		sizes[key] += orZero(number(row[2])) * math.Pow(math.Pi, float64(periodOf(row)))
	}
	found.values, found.sizes = len(sizes), fmt.Sprintf("%.9g", slices.Sorted(maps.Values(sizes)))

	alone, _, _ := change.Explain(ctx, query, e.stated) // If it cannot be explained, the query by all will say so.
	if len(alone.Drivers) > 0 {
		found.evidence = math.Abs(alone.Drivers[0].Contribution)
	}
	if found.values <= manyValues {
		return found, values
	}

	found.Only = slices.Clone(values[:keptValues])
	for _, driver := range alone.Drivers {
		if value := driver.Segment[name]; value != nil && !slices.Contains(found.Only, *value) {
			found.Only = append(found.Only, *value)
		}
	}
	found.values = len(found.Only) + 2 // The others, and NULL.
	return found, values
}

// splitByMost asks for as much detail as one result holds. Most combinations never occur, so it tries them all first.
func (e *explainer) splitByMost(ctx context.Context, dimensions []screened) (split analyst.Query, by []semantic.Breakdown, err error) {
	// What is folded and has no driver would only add noise.
	dimensions = slices.DeleteFunc(slices.Clone(dimensions), func(d screened) bool { return d.Only != nil && d.evidence == 0 })
	dimensions = dimensions[:min(maxTogether, len(dimensions))]

	var all, sureToFit []semantic.Breakdown
	rows := len(semantic.PeriodNames)
	for _, dimension := range dimensions {
		all = append(all, dimension.Breakdown)
		if rows*dimension.values <= analyst.MaxKeptRows {
			sureToFit, rows = append(sureToFit, dimension.Breakdown), rows*dimension.values
		}
	}

	tries := []struct {
		by      []semantic.Breakdown
		isDaily bool
	}{{all, true}, {all, false}, {sureToFit, false}}
	for _, try := range tries {
		if try.isDaily && !e.comparison.AddsUpByDay() {
			continue
		}
		by = try.by
		split, err = e.query(ctx, func() (semantic.Statement, error) { return e.comparison.Split(by, e.chiefPart, try.isDaily) })
		if err != nil || !split.Truncated {
			break
		}
	}
	return split, by, err
}
