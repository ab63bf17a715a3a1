package agent

import (
	"context"

	"analyst"
)

// isReviewedQueryDue holds right after the briefing of a question that equals a reviewed one.
func (r *run) isReviewedQueryDue() bool { return len(r.steps) == 1 && r.steps[0].ReviewedSQL != "" }

// runReviewedQuery saves the model the call in which it would ask for it.
func (r *run) runReviewedQuery(ctx context.Context) error {
	return r.runStatement(ctx, queryArguments{SQL: r.steps[0].ReviewedSQL})
}

// reviewedStep returns the step that ran the reviewed query, or nil.
func (r *run) reviewedStep() *step {
	if len(r.steps) < 2 || r.steps[0].ReviewedSQL == "" {
		return nil
	}
	return &r.steps[1]
}

// reviewedResult goes with the briefing, since no call of the model's has asked for it.
func (r *run) reviewedResult(maxBytes int) string {
	ran := r.reviewedStep()
	if ran == nil {
		return ""
	}
	return "\n## The reviewed query for this very question has been run\n```sql\n" + r.steps[0].ReviewedSQL + "\n```\n" +
		shorten(ran.Told, maxBytes) + "\nAnswer from this result, unless a saved correction or an earlier turn calls for another query.\n"
}

// restsOnReviewedQuery holds if the answer draws on that result, and on nothing else.
func (r *run) restsOnReviewedQuery(answer *checkedAnswer) bool {
	ran := r.reviewedStep()
	if ran == nil || ran.Query.Error != nil {
		return false
	}
	sources := map[string]bool{}
	for _, figure := range answer.figures {
		if figure.Status != analyst.FigureGiven {
			sources[figure.QueryID] = true // An untraced one has none.
		}
	}
	for _, citation := range answer.Citations {
		if citation.Result != nil {
			sources[citation.Result.ID] = true
		}
	}
	for _, spec := range answer.Charts {
		sources[spec.QueryID] = true
	}
	return len(sources) == 1 && sources[ran.Query.ID]
}
