package agent

import (
	"context"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/check/cite"
	"analyst/internal/check/figures"
)

func (r *run) askModel(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, max(r.timeLeft(), r.Limits.LastReply))
	defer cancel()
	got, err := r.fitRequest(limited, r.streamReply)
	switch {
	case err == nil:
	case limited.Err() == nil || ctx.Err() != nil:
		return err
	case r.remarked(remarkWrapUp) == nil:
		return r.remark(ctx, wrapUp(r.outOfTime()))
	default:
		got.reply = Reply{CutShort: true}
	}
	return r.saveReply(ctx, got.reply, got.shortening)
}

// streamReply passes the reply's text on as users will read it, without its notation.
func (r *run) streamReply(ctx context.Context, request Request) (Reply, error) {
	delta := analyst.Delta{Step: len(r.steps)}
	stream := func(text string) {
		if text != "" {
			delta.Text = text
			r.job.Journal.Stream(delta)
			delta.Offset += len(text)
		}
	}
	expander := cite.NewExpander(ctx, r.results())
	reply, err := r.Model.Reply(ctx, request, func(text string) { stream(expander.Add(text)) })
	if err == nil {
		stream(expander.End())
	}
	return reply, err
}

func (r *run) saveReply(ctx context.Context, reply Reply, by shortening) error {
	written, isCut := r.expand(ctx, reply)
	reply.CutShort = reply.CutShort || isCut
	s := step{
		analyst.Step{Kind: analyst.StepReply, Text: written.Text, Usage: reply.Usage},
		transcript{Reply: &reply, shortening: by, Faults: written.Faults},
	}
	s.Usage.ModelCalls = 1
	for _, call := range reply.Calls {
		s.Calls = append(s.Calls, call.shown())
	}
	for _, spec := range written.Charts {
		fault, err := r.faultOfChart(ctx, spec)
		switch {
		case err != nil:
			return err
		case fault == "":
			s.PlacedCharts = append(s.PlacedCharts, spec)
		default:
			s.Faults = append(s.Faults, fault)
		}
	}
	return r.save(ctx, s)
}

// expand writes out a reply's notation, and cuts what is too long to check.
func (r *run) expand(ctx context.Context, reply Reply) (written cite.Answer, isCut bool) {
	written = cite.Expand(ctx, analyst.Storable(reply.Text), r.results())
	checkable := figures.Checkable(written.Text)
	isCut = checkable != written.Text
	written.Text = checkable
	return written, isCut
}

func (r *run) faultOfChart(ctx context.Context, spec analyst.ChartSpec) (fault string, err error) {
	err = budget.Fit(ctx, func(ctx context.Context) error {
		produced, err := r.chart(ctx, spec)
		if err == nil && produced.chart == nil {
			fault = "the chart of " + spec.QueryID + ": " + produced.told
		}
		return err
	})
	return fault, err
}
