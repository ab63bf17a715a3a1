package agent

import (
	"context"
	"slices"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/budget"
	"analyst/internal/check/sqlcheck"
)

// explainBytesPerRow is the memory that the search for causes takes, with all ten dimensions.
const explainBytesPerRow = 2 << 10

type explainArguments struct {
	SQL            string `json:"sql" doc:"One aggregate query of at most 10,000 rows. Its columns: period ('before' or 'after'); value (a sum or count); base, only for a ratio or an average, which is value/base; date (the day), so that unequal periods are caught; and every dimension that could matter, such as region, platform or category. Rows are added up, so a distinct count needs each thing to be in one row of a period."`
	BeforeFirstDay string `json:"before_first_day,omitempty" doc:"YYYY-MM-DD. Give all four days whenever the periods are whole days."`
	BeforeLastDay  string `json:"before_last_day,omitempty" doc:"Included in the period."`
	AfterFirstDay  string `json:"after_first_day,omitempty"`
	AfterLastDay   string `json:"after_last_day,omitempty" doc:"Included in the period."`
}

func (a explainArguments) periods() (stated change.Periods, err error) {
	if stated.Before, err = change.ParseSpan(a.BeforeFirstDay, a.BeforeLastDay); err != nil {
		return stated, err
	}
	stated.After, err = change.ParseSpan(a.AfterFirstDay, a.AfterLastDay)
	return stated, err
}

var explainChange = newTool("explain_change",
	"Compute why a metric moved between two periods: which segments departed from the overall change, "+
		`and how much each contributed. Use it for every "why" question.`,
	(*run).queryAndExplain)

func (r *run) queryAndExplain(ctx context.Context, arguments explainArguments) (result, error) {
	stated, err := arguments.periods()
	if err != nil {
		return refusal("%v", err), nil
	}
	produced, err := r.query(ctx, queryArguments{arguments.SQL})
	if err != nil || produced.query == nil || produced.query.Error != nil {
		return produced, err
	}
	return r.explain(ctx, produced.query, stated)
}

// explain keeps the query as evidence even if it is refused. Rows that do not add up also give it a note, which is
// how the reader of a reviewed query learns why there are no drivers.
func (r *run) explain(ctx context.Context, query *analyst.Query, stated change.Periods) (result, error) {
	hold, err := budget.Work(ctx, explainBytesPerRow*int64(query.RowCount))
	if err != nil {
		return result{}, err
	}
	defer hold.Release()

	refused := func(why any) (result, error) {
		told := refusal("the query ran, but was not explained: %v", why).told
		return result{query: query, told: told}, context.Cause(ctx)
	}
	explained, notes, err := change.Explain(ctx, *query, stated)
	if err != nil {
		return refused(err)
	}

	period, measures := change.Added(*query)
	note := sqlcheck.CheckAdditive(budget.Unmetered(ctx), *query, r.checkSources(ctx), period, measures)
	if note != nil {
		query.Notes = slices.Insert(query.Notes, 0, *note)
		return refused(note.Message)
	}
	query.Notes = slices.Insert(query.Notes, 0, notes...)
	return result{query: query, change: &explained}, nil
}

// describeChange leaves the rows out, since they would only tempt the model to find causes by eye.
func describeChange(query analyst.Query, explained analyst.Change) string {
	explained.TotalsSQL = ""
	return encode(struct {
		warnings
		Summary string `json:"summary"`
		analyst.Change
	}{warningsOf(query), change.Describe(explained), explained})
}
