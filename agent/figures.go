package agent

import (
	"context"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/check/figures"
	"analyst/internal/check/results"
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

func (r *run) results() results.Set { return results.Of(r.sessionQueries()) }

func (r *run) evidence() figures.Evidence {
	evidence := figures.Evidence{Queries: r.sessionQueries(), Asked: []string{r.job.Question}, Year: r.job.CreatedAt.Year()}
	for _, turn := range r.job.Earlier {
		evidence.Asked = append(evidence.Asked, turn.Question, turn.SQL)
		evidence.Changes = append(evidence.Changes, turn.Changes...)
		evidence.Anomalies = append(evidence.Anomalies, turn.Anomalies...)
	}
	for _, s := range r.steps {
		if s.Kind == analyst.StepBriefing {
			evidence.Briefing = withoutEarlierQueries(s.Told)
		}
		if s.Change != nil {
			evidence.Changes = append(evidence.Changes, *s.Change)
		}
		if s.Findings != nil {
			evidence.Anomalies = append(evidence.Anomalies, s.Findings.Anomalies...)
		}
		for _, memory := range s.MemoriesShown {
			evidence.Asked = append(evidence.Asked, memory.Note)
		}
	}
	return evidence
}

// checkedAnswer is a reply with its figures accounted for.
type checkedAnswer struct {
	cite.Answer
	figures []figures.Checked
	// reply is the number of its step.
	reply int
}

// check accounts for the numbers in a reply. The loop and the outcome both ask, so the last one is kept.
func (r *run) check(ctx context.Context, reply step) *checkedAnswer {
	if r.checked == nil || r.checked.reply != reply.Number {
		written, _ := r.expand(ctx, *reply.Reply)
		r.checked = &checkedAnswer{written, figures.CheckCited(ctx, written, r.evidence()), reply.Number}
	}
	return r.checked
}

// complaintsBytes bounds the list of what is wrong with an answer.
const complaintsBytes = 2000

// untracedRemark returns what to tell the model of an answer's untraced figures, and of its tables and charts that
// could not be placed, if it has any and is to be told.
func (r *run) untracedRemark(ctx context.Context) *remark {
	last := r.last()
	if last.Reply == nil || !last.Reply.isAnswer() || r.remarked(remarkUntraced) != nil || r.limitReached() != "" {
		return nil
	}
	var untraced []string
	complaints := slices.Clone(last.Faults)
	for _, figure := range r.check(ctx, last).figures {
		if figure.Status == analyst.FigureUntraced && !slices.Contains(untraced, figure.Text) {
			untraced = append(untraced, figure.Text)
			complaints = append(complaints, figure.Text+": "+figure.Why)
		}
	}
	if len(complaints) == 0 {
		return nil
	}
	reason := "Mending a table or a chart of the answer."
	if len(untraced) > 0 {
		reason = "Checking figures that no result bears out: " + analyst.Clip(strings.Join(untraced, "; "), complaintsBytes/4)
	}
	return &remark{remarkUntraced, reason, "An automatic check of your answer found:\n- " +
		analyst.Clip(strings.Join(complaints, "\n- "), complaintsBytes) +
		"\nCorrect each, cite its source, get it by a query, or leave it out. Then give the whole answer again, and do not mention this check."}
}
