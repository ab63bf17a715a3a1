package agent

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/check/figures"
)

// proposalNotice is added by code, so that a model cannot leave the user thinking that a proposal is in force.
const proposalNotice = "_A memory was proposed. It is not used until you confirm it._"

// faultNotice keeps a gap in an answer from passing in silence.
const faultNotice = "_A table, chart or value of this answer could not be written._"

func (r *run) outcome(ctx context.Context) analyst.Outcome {
	final := r.last()
	stopped := r.remarked(remarkWrapUp)
	if stopped != nil && (final.Text == "" || len(final.Calls) > 0) {
		sentBack := r.remarked(remarkUntraced)
		if sentBack == nil {
			return analyst.Outcome{Answer: stopped.Text + " The model gave no answer.\n\n" + r.whatWasTried(), Incomplete: true}
		}
		final = r.steps[sentBack.Number-1]
	}
	checked := r.check(ctx, final)
	outcome := analyst.Outcome{
		Answer:      checked.Text,
		Assumptions: assumptionsIn(checked.Text),
		Figures:     nameMetrics(figures.Listed(checked.figures), r.sessionQueries()),
		Anomalies:   r.anomalies(),
		Incomplete:  stopped != nil || final.Reply.CutShort,
		Cited:       checked.citedQueries(),
	}
	outcome.Verified = !outcome.Incomplete && r.restsOnReviewedQuery(checked)
	outcome.Answer += departureNotices(outcome, r.sessionQueries())
	if len(final.Faults) > 0 {
		outcome.Answer += "\n\n" + faultNotice
	}
	if slices.ContainsFunc(r.steps, func(s step) bool { return s.MemorySaved != nil && s.MemorySaved.Status == analyst.MemoryProposed }) {
		outcome.Answer += "\n\n" + proposalNotice
	}
	return outcome
}

func (r *run) whatWasTried() string {
	var tried []string
	for _, query := range r.queries() {
		ending := "returned " + query.CountRows()
		if query.Error != nil {
			ending, _, _ = strings.Cut("failed: "+query.Error.Message, "\n")
		}
		sql := strings.ReplaceAll(analyst.Clip(analyst.OneLine(analyst.Storable(query.SQL)), 200), "`", "'")
		if line := fmt.Sprintf("- `%s` %s", sql, ending); !slices.Contains(tried, line) {
			tried = append(tried, line)
		}
	}
	if len(tried) == 0 {
		return "No query was run."
	}
	return "What was tried:\n\n" + strings.Join(tried, "\n")
}

var (
	// Models write the heading as "## Assumptions", "**Assumptions:**" or plain, at times with the text after it.
	assumptionsHeading = regexp.MustCompile(`(?i)^\s*(?:#+\s*[*_]*(?:key )?assumptions?\b.*|[*_]*(?:key )?assumptions?[*_]*\s*(?:[:：][*_]*\s*(.*))?)$`)
	listItem           = regexp.MustCompile(`^(\s*)(?:[-*+•]|\d+[.)])\s+(.*)`)
)

// assumptionsIn returns the items under the answer's Assumptions heading.
func assumptionsIn(answer string) []string {
	assumptions := []string{}
	lines := strings.Split(strings.ReplaceAll(answer, "\r", ""), "\n")
	start := slices.IndexFunc(lines, assumptionsHeading.MatchString)
	if start < 0 {
		return assumptions
	}
	if inline := assumptionsHeading.FindStringSubmatch(lines[start])[1]; inline != "" {
		assumptions = append(assumptions, inline)
	}
	afterBlank := false
	for _, line := range lines[start+1:] {
		item, trimmed := listItem.FindStringSubmatch(line), strings.TrimSpace(line)
		switch {
		case trimmed == "":
		case item != nil:
			assumptions = append(assumptions, strings.TrimSpace(item[2]))
		case strings.HasPrefix(trimmed, "#"), len(assumptions) > 0 && afterBlank && line[0] != ' ':
			return assumptions
		case len(assumptions) == 0:
			assumptions = append(assumptions, trimmed)
		default:
			assumptions[len(assumptions)-1] += " " + trimmed
		}
		afterBlank = trimmed == ""
	}
	return assumptions
}
