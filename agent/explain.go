package agent

import (
	"context"
	"slices"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/budget"
)

type explainArguments struct {
	SQL string `json:"sql" doc:"One aggregate query of at most 10,000 rows. Its columns: period ('before' or 'after'); value (a sum or count); base, only for a ratio value/base; date (the day), so that unequal periods are caught; and every dimension that could matter, such as region, platform or category."`
}

var explainChange = newTool("explain_change",
	"Compute why a metric moved between two periods: which segments departed from the overall change, "+
		`and how much each contributed. Use it for every "why" question.`,
	(*run).queryAndExplain)

func (r *run) queryAndExplain(ctx context.Context, arguments explainArguments) (result, error) {
	produced, err := r.query(ctx, queryArguments(arguments))
	if err != nil || produced.query == nil || produced.query.Error != nil {
		return produced, err
	}
	return explain(ctx, produced.query)
}

// explain keeps the query as evidence even if it has the wrong shape.
func explain(ctx context.Context, query *analyst.Query) (result, error) {
	const bytesPerRow = 2 << 10 // With all ten dimensions.
	hold, err := budget.Work(ctx, bytesPerRow*int64(query.RowCount))
	if err != nil {
		return result{}, err
	}
	defer hold.Release()

	explained, notes, err := change.Explain(ctx, *query, change.Periods{})
	if err != nil {
		return result{query: query, told: refusal("the query ran, but %v", err).told}, context.Cause(ctx)
	}
	query.Notes = slices.Insert(query.Notes, 0, notes...)
	return result{query: query, change: &explained}, nil
}

// describeChange leaves the rows out, since they would only tempt the model to find causes by eye.
func describeChange(query analyst.Query, explained analyst.Change) string {
	return encode(struct {
		Notes   []analyst.Note `json:"notes,omitempty"`
		Summary string         `json:"summary"`
		analyst.Change
	}{query.Notes, change.Describe(explained), explained})
}
