// Package causes explains why a governed metric moved between two periods, from its name alone.
//
// It looks at each dimension by itself, and then at the telling ones together, where package change finds the drivers.
// If the segments do not add up to the metric, the warehouse computes it again with and without each driver.
package causes

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/semantic"
)

// NoteNotSearched is the code of the note that says where no cause was looked for.
const NoteNotSearched = "not_searched"

const before, after = 0, 1

// Run runs one statement. One that fails is a Query with its Error set.
type Run func(ctx context.Context, sql string) (analyst.Query, error)

type explainer struct {
	comparison *semantic.Comparison
	run        Run
	stated     change.Periods
	// chiefPart is the place of the part that moved the metric most.
	chiefPart int
	notes     []analyst.Note
}

// Explain returns the change with the query that shows it. There is no change if that query failed.
func Explain(ctx context.Context, comparison *semantic.Comparison, run Run) (analyst.Query, *analyst.Change, error) {
	days := comparison.Days()
	e := &explainer{comparison: comparison, run: run}
	e.stated.Before = change.Span{First: days[before][0], Last: days[before][1]}
	e.stated.After = change.Span{First: days[after][0], Last: days[after][1]}

	totals, err := e.query(ctx, comparison.Totals)
	if err != nil || totals.Error != nil {
		return totals, nil, err
	}
	whole, err := e.readTotals(totals)
	if err != nil {
		return totals, nil, err
	}

	evidence, found, err := e.findDrivers(ctx, whole)
	if err != nil {
		return totals, nil, err
	}
	if found == nil {
		evidence, found = totals, &whole
	} else {
		found.Metric, found.Parts, found.TotalsSQL = whole.Metric, whole.Parts, totals.SQL
	}
	found.Format = comparison.Metric().Format
	evidence.Notes = slices.Concat(e.notes, evidence.Notes)
	return evidence, found, nil
}

func (e *explainer) query(ctx context.Context, compile func() (semantic.Statement, error)) (analyst.Query, error) {
	statement, err := compile()
	if err != nil {
		return analyst.Query{}, err
	}
	query, err := e.run(ctx, statement.SQL)
	statement.Describe(&query)
	return query, err
}

func (e *explainer) note(format string, args ...any) {
	e.notes = append(e.notes, analyst.Note{Code: NoteNotSearched, Message: fmt.Sprintf(format, args...)})
}

// readTotals gives the change as a whole, with its parts and no drivers.
func (e *explainer) readTotals(totals analyst.Query) (analyst.Change, error) {
	name := e.comparison.Metric().Name
	hasCell := slices.ContainsFunc(totals.Kept, func(row analyst.Row) bool { return row[1] != nil })
	if hasCell && !totals.Columns[1].IsNumeric() {
		return analyst.Change{}, analyst.Errorf(analyst.CodeInvalid,
			"%s is of the type %s, and only a number's change can be explained", name, totals.Columns[1].Type)
	}
	levels := e.levels(totals.Kept, 1)
	for period, level := range levels {
		if math.IsNaN(level) || e.isUnknown(totals.Kept, period) {
			return analyst.Change{}, analyst.Errorf(analyst.CodeInvalid,
				"%s has no value in the period %q; check its dates against the data", name, semantic.PeriodNames[period])
		}
	}

	whole := analyst.Change{
		Metric: name, Ratio: !e.comparison.IsAmount(), Before: levels[before], After: levels[after],
		Remainder: levels[after] - levels[before], Drivers: []analyst.Driver{}, Movers: []analyst.Driver{},
	}
	for i, part := range e.comparison.Parts() {
		values := cells(totals.Kept, i+2)
		whole.Parts = append(whole.Parts, analyst.Part{Name: part, Before: orZero(values[before]), After: orZero(values[after])})
	}
	e.chiefPart = shareOut(whole, e.comparison.Evaluate)
	return whole, nil
}

// isUnknown holds for a NULL that is no zero: that of a balance, or of a formula of which only some parts have rows.
func (e *explainer) isUnknown(totals []analyst.Row, period int) bool {
	hasPart := false
	for i := range e.comparison.Parts() {
		hasPart = hasPart || !math.IsNaN(cells(totals, i+2)[period])
	}
	return math.IsNaN(cells(totals, 1)[period]) && (e.comparison.IsLevel() || hasPart && e.comparison.IsFormula())
}

// levels reads the metric in each period. An amount of no rows is 0, and anything else NaN.
func (e *explainer) levels(rows []analyst.Row, column int) [2]float64 {
	levels := cells(rows, column)
	if e.comparison.IsAmount() {
		return [2]float64{orZero(levels[before]), orZero(levels[after])}
	}
	return levels
}

// cells reads a column of the rows of the two periods, with NaN for what is not a number.
func cells(rows []analyst.Row, column int) [2]float64 {
	values := [2]float64{math.NaN(), math.NaN()}
	for _, row := range rows {
		values[periodOf(row)] = number(row[column])
	}
	return values
}

func periodOf(row analyst.Row) int {
	if *row[0] == semantic.PeriodNames[after] {
		return after
	}
	return before
}

func number(cell *string) float64 {
	if cell == nil {
		return math.NaN()
	}
	value, err := strconv.ParseFloat(*cell, 64)
	if err != nil || math.IsInf(value, 0) {
		return math.NaN()
	}
	return value
}

func orZero(value float64) float64 {
	if math.IsNaN(value) {
		return 0
	}
	return value
}

// isClose passes over the order in which fractions are added up, and a warehouse's rounding of an average.
func isClose(a, b float64) bool {
	const tolerance = 1e-7
	return math.Abs(a-b) <= tolerance*max(math.Abs(a), math.Abs(b))
}

// findDrivers returns no change if it could not look for any, and then notes why.
func (e *explainer) findDrivers(ctx context.Context, whole analyst.Change) (analyst.Query, *analyst.Change, error) {
	dimensions, err := e.screen(ctx)
	if err != nil {
		return analyst.Query{}, nil, err
	}
	split, by, err := e.splitByMost(ctx, dimensions)
	if err != nil {
		return split, nil, err
	}
	if split.Error != nil {
		e.note("No cause was looked for, since the query by segment failed: %s", split.Error.Message)
		return split, nil, nil //nolint:nilerr // A failed query is a result.
	}

	found, notes, err := change.Explain(ctx, split, e.stated)
	if err != nil {
		e.note("No cause was looked for: %v.", err)
		return split, nil, context.Cause(ctx)
	}
	e.notes = append(notes, e.notes...)
	for _, dimension := range dimensions {
		found.Dimensions = append(found.Dimensions, dimension.Dimension)
	}
	found.BroadBased = len(found.Drivers) == 0 && len(dimensions) > 0

	if isClose(found.Before, whole.Before) && isClose(found.After, whole.After) && !e.comparison.IsWeighted() {
		return split, &found, nil
	}
	whole.Dimensions = found.Dimensions
	return e.recompute(ctx, whole, by, found.Drivers)
}
