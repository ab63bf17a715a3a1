package agent

import (
	"context"
	"fmt"
	"strings"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/budget"
	"analyst/internal/check/figures"
	"analyst/internal/export"
	"analyst/internal/knowledge/contextfile"
)

// HowToSetAModel tells an operator what is missing.
const HowToSetAModel = "set OPENAI_API_KEY, or OPENAI_BASE_URL and OPENAI_MODEL for a compatible server"

// smallResult is the most rows that an answer without a model shows.
const smallResult = 12

func (r *run) beganWithoutModel() bool {
	return len(r.steps) > 0 && r.steps[0].Kind == analyst.StepTool
}

// runWithoutModel runs one statement: the user's own, a metric query, or the reviewed query that the question names.
func (r *run) runWithoutModel(ctx context.Context) (analyst.Outcome, error) {
	if len(r.steps) > 0 && !r.beganWithoutModel() {
		return analyst.Outcome{}, noModel(nil) // Another worker, which had one, began it.
	}
	reviewed, err := r.statementAsked(ctx)
	if err != nil {
		return analyst.Outcome{}, err
	}

	if len(r.steps) == 0 {
		first := func(ctx context.Context) error { return r.runStatement(ctx, queryArguments{reviewed.SQL}) }
		if r.job.MetricQuery != nil {
			first = func(ctx context.Context) error { return r.runMetricQuery(ctx, *r.job.MetricQuery) }
		}
		if err := budget.Fit(ctx, first); err != nil {
			return analyst.Outcome{}, err
		}
	}
	query := r.steps[0].Query
	if query.Error != nil {
		return analyst.Outcome{}, query.Error
	}

	spec := reviewed.Chart
	if r.job.MetricQuery != nil {
		spec = chartOfMetrics(*r.job.MetricQuery, *query)
	}
	if spec != nil && len(r.steps) == 1 {
		if err := budget.Fit(ctx, func(ctx context.Context) error { return r.drawOwnChart(ctx, *spec) }); err != nil {
			return analyst.Outcome{}, err
		}
	}

	answer := r.answerWithoutModel()
	checked := nameMetrics(figures.Check(ctx, answer, r.evidence()), r.sessionQueries())
	return analyst.Outcome{Answer: answer, Figures: checked, Verified: r.job.Question != ""}, context.Cause(ctx)
}

// statementAsked is the reviewed query of a question, or else the user's own SQL, if any.
func (r *run) statementAsked(ctx context.Context) (contextfile.ReviewedQuery, error) {
	if r.job.Question == "" {
		return contextfile.ReviewedQuery{SQL: r.job.SQL}, nil
	}
	index, err := r.job.Library.Index(ctx)
	if err != nil {
		return contextfile.ReviewedQuery{}, err
	}
	reviewed, found := index.ReviewedQuery(r.job.Question)
	if !found && len(r.steps) == 0 {
		return reviewed, noModel(index.ReviewedQueries())
	}
	return reviewed, nil
}

func (r *run) answerWithoutModel() string {
	first := r.steps[0]
	answer := fmt.Sprintf("The query returned %s.", first.Query.CountRows())
	if first.Change != nil {
		answer = change.Describe(*first.Change)
	} else if query := *first.Query; r.job.SQL == "" && query.RowCount > 0 && query.RowCount <= smallResult {
		answer += "\n\n" + strings.TrimSpace(export.Table(query, smallResult))
	}
	if r.job.Question != "" {
		answer += "\n\n_No model is set, so the team's reviewed query for this question was run as it is._"
	}
	return answer
}

func (r *run) runStatement(ctx context.Context, arguments queryArguments) error {
	call := Call{Name: queryWarehouse.Name, Arguments: encode(arguments)}
	query := r.query
	if r.job.Scratch {
		call.Name, query = queryScratch.Name, r.scratchQuery
	}
	produced, err := query(ctx, arguments)
	if err != nil {
		return err
	}
	if r.job.SQL == "" {
		if err := r.markSaved(ctx, produced.query); err != nil {
			return err
		}
	}
	if r.job.SQL == "" && change.HasShape(*produced.query) {
		// A query of months by value has these column names too, and is answered as any other.
		explained, err := r.explain(ctx, produced.query, change.Periods{})
		if err != nil {
			return err
		}
		if explained.change != nil {
			call.Name, produced = explainChange.Name, explained
		}
	}
	return r.saveResult(ctx, call, produced)
}

func (r *run) drawOwnChart(ctx context.Context, spec analyst.ChartSpec) error {
	spec.QueryID = r.steps[0].Query.ID
	produced, err := r.chart(ctx, spec)
	if err != nil || produced.chart == nil && r.job.IsSet() { // Nobody has asked for that one.
		return err
	}
	return r.saveResult(ctx, Call{Name: renderChart.Name, Arguments: encode(spec)}, produced)
}

func noModel(reviewed []contextfile.ReviewedQuery) error {
	const examples = 10
	var message strings.Builder
	message.WriteString("no model is configured: " + HowToSetAModel)
	for i, query := range reviewed[:min(examples, len(reviewed))] {
		if i == 0 {
			message.WriteString(". Without one, only reviewed questions are answered, such as:")
		}
		message.WriteString("\n  " + query.Description)
	}
	return &analyst.Error{Code: analyst.CodeModelNotConfigured, Message: message.String()}
}
