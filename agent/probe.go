package agent

import (
	"context"
	"fmt"
	"strings"

	"analyst"
)

const (
	// probeBriefingBytes is the size of a usual briefing on a large warehouse.
	probeBriefingBytes = 14_000
	// probeReplies allows for a search for tools, or a slip, before the call.
	probeReplies = 4
)

// Findings are what a probe shows of a model and its server.
type Findings struct {
	// CallsTools means that the model made a call, and replied again once it had the result.
	CallsTools bool
	// Overflow says why a request had to be shortened, if one had.
	Overflow error
}

// Probe puts a follow-up of real size to a model, and answers the call that it is told to make. It needs no warehouse.
func Probe(ctx context.Context, model Model) (found Findings, err error) {
	earlier := analyst.Summary{Question: "Are you there?", Outcome: analyst.Outcome{Answer: "Yes."}}
	r := &run{job: Job{
		Summary: analyst.Summary{Question: "This is a test. Call query_warehouse with the SQL: SELECT 1"},
		Earlier: []analyst.Investigation{{Summary: earlier}},
	}}
	add := func(s analyst.Step, t transcript) { r.steps = append(r.steps, step{s, t}) }
	add(analyst.Step{Kind: analyst.StepBriefing}, transcript{Told: probeBriefing()})
	ask := func(ctx context.Context, request Request) (Reply, error) {
		return model.Reply(ctx, request, func(string) {})
	}

	hasResult := false
	for range probeReplies {
		got, err := r.fitRequest(ctx, ask)
		if found.Overflow == nil {
			found.Overflow = got.overflow
		}
		if err != nil {
			return found, err
		}
		if hasResult {
			found.CallsTools = true
			break
		}

		reply := got.reply
		add(analyst.Step{Kind: analyst.StepReply, Usage: reply.Usage},
			transcript{Reply: &reply, shortening: got.shortening})
		for range reply.Calls {
			add(analyst.Step{Kind: analyst.StepTool}, transcript{Told: probeResult})
			hasResult = true
		}
		if reply.Slip != "" {
			add(analyst.Step{Kind: analyst.StepRemark}, transcript{Told: r.slipRemark().told})
		} else if !hasResult && !reply.GoesOn {
			break
		}
	}
	return found, nil
}

var probeResult = describeQuery(analyst.Query{
	ID: "q1", Columns: []analyst.Column{{Name: "one"}}, Rows: []analyst.Row{{new("1")}}, RowCount: 1,
	Checks: analyst.ChecksDone,
})

// probeBriefing is made up, so that a check of the settings sends nothing of the user's.
func probeBriefing() string {
	var text strings.Builder
	text.WriteString("# Briefing\nThe warehouse speaks PostgreSQL.\n\n## Tables\n")
	for n := 1; text.Len() < probeBriefingBytes; n++ {
		fmt.Fprintf(&text, "sample.orders_%d (table; about 5000 rows): One row per order of shop %d.\n"+
			"  order_id integer, unique\n  order_date date, seen 2024-01-01 to 2025-12-31\n"+
			"  status text, e.g. 'Completed' 'Cancelled' 'Pending'\n  total_amount numeric(12,2)\n\n", n, n)
	}
	return text.String()
}
