package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/check/figures"
)

// sessionQueries are those of the earlier turns at hand, and then this one's.
func (r *run) sessionQueries() (queries []analyst.Query) {
	for _, turn := range r.job.Earlier {
		queries = append(queries, turn.Queries...)
	}
	for _, query := range r.queries() {
		queries = append(queries, *query)
	}
	return queries
}

// figuresIn accounts for the numbers in an answer. The loop and the outcome both ask, so the last reply is kept.
func (r *run) figuresIn(ctx context.Context, answer string) []analyst.Figure {
	if r.checked.figures != nil && r.checked.answer == answer && r.checked.steps == len(r.steps) {
		return r.checked.figures
	}
	evidence := figures.Evidence{Asked: []string{r.job.Question}, Year: r.job.CreatedAt.Year()}
	for _, turn := range r.job.Earlier {
		evidence.Asked, evidence.Changes = append(evidence.Asked, turn.Question), append(evidence.Changes, turn.Changes...)
	}
	for _, s := range r.steps {
		if s.Change != nil {
			evidence.Changes = append(evidence.Changes, *s.Change)
		}
		for _, memory := range s.MemoriesShown {
			evidence.Asked = append(evidence.Asked, memory.Note)
		}
	}
	evidence.Queries = r.sessionQueries()
	r.checked = checkedAnswer{answer, len(r.steps), figures.Check(ctx, answer, evidence)}
	return r.checked.figures
}

type checkedAnswer struct {
	answer  string
	steps   int
	figures []analyst.Figure
}

// untracedRemark returns what to tell the model of an answer's untraced figures, if it has any and is to be told.
func (r *run) untracedRemark(ctx context.Context) *remark {
	if reply := r.last().Reply; reply == nil || !reply.isAnswer() || r.remarked(remarkUntraced) != nil || r.limitReached() != "" {
		return nil
	}
	var untraced []string
	for _, figure := range r.figuresIn(ctx, r.last().Text) {
		if figure.Status == analyst.FigureUntraced && !slices.Contains(untraced, figure.Text) {
			untraced = append(untraced, figure.Text)
		}
	}
	if len(untraced) == 0 {
		return nil
	}
	list := analyst.Clip(strings.Join(untraced, "; "), 500)
	return &remark{remarkUntraced, "Checking figures that are in no result: " + list, fmt.Sprintf(
		"An automatic check found these figures of your answer in no result, nor do they follow from the figures beside them: %s. "+
			"Correct each, get it by a query, or leave it out. Then give the whole answer again, and do not mention this check.", list)}
}
