package agent

import (
	"context"
	"errors"
	"strings"
	"sync"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/panics"
)

// maxCallsPerReply bounds what one reply can make a worker do and hold.
const maxCallsPerReply = 16

// earlyCall is a call that runs ahead of its turn.
type earlyCall struct {
	done chan struct{}
	// These may be read once done is closed. release gives back the result's memory.
	result  result
	err     error
	release func()
}

// runTools runs the pending calls at once, and saves their results in the order of the calls.
func (r *run) runTools(ctx context.Context) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	calls := r.pendingCalls()
	first := len(r.steps) - 1 - r.lastReply()
	early := make([]*earlyCall, len(calls))
	view := *r // The tools read the steps as they are now, while this goroutine adds to them.
	for i, call := range calls {
		if called := r.toolset().named(call.Name); len(calls) == 1 || called != nil && called.readsSteps {
			continue // It runs in its turn.
		}
		gathering, release := budget.Gather(ctx)
		defer release()
		started := &earlyCall{done: make(chan struct{}), release: release}
		early[i] = started
		running.Go(func() { started.run(gathering, &view, call, first+i) })
	}

	for i, call := range calls {
		if err := r.finishCall(ctx, call, first+i, early[i]); err != nil {
			return err
		}
	}
	return nil
}

func (e *earlyCall) run(ctx context.Context, r *run, call Call, place int) {
	defer close(e.done)
	e.err = panics.Catch(ctx, func() (err error) {
		e.result, err = r.call(ctx, call, place)
		return err
	})
	if e.err != nil {
		e.release()
	}
}

// finishCall saves a call's result. It runs the call, unless that has run early and found room for its result.
func (r *run) finishCall(ctx context.Context, call Call, place int, early *earlyCall) error {
	runAndSave := func(ctx context.Context) error {
		produced, err := r.call(ctx, call, place)
		if err != nil {
			return err
		}
		return r.saveResult(ctx, call, produced)
	}
	if early == nil {
		return budget.Fit(ctx, runAndSave)
	}

	<-early.done
	defer early.release()
	produced := early.result
	early.result = result{} // Its rows must not outlive their charge.
	switch {
	case errors.Is(early.err, budget.ErrNoRoom):
		return budget.Reserve(ctx, runAndSave)
	case early.err != nil:
		return early.err
	}
	return r.saveResult(ctx, call, produced)
}

func (r *run) call(ctx context.Context, call Call, place int) (result, error) {
	if place >= maxCallsPerReply {
		return refusal("not run: a reply may make at most %d calls", maxCallsPerReply), nil
	}
	called := r.toolset().named(call.Name)
	if called == nil {
		var names []string
		for _, t := range r.toolset().tools {
			names = append(names, t.Name)
		}
		return refusal("there is no tool %q; the tools are %s", analyst.Clip(call.Name, 100), strings.Join(names, ", ")), nil
	}
	return called.run(r, ctx, call.Arguments)
}

func (r *run) saveResult(ctx context.Context, call Call, produced result) error {
	s := step{
		analyst.Step{
			Kind: analyst.StepTool, Call: new(call.shown()),
			Query: produced.query, Change: produced.change, Chart: produced.chart, MemoriesShown: produced.shown,
			Findings: produced.findings,
		},
		transcript{Told: produced.told},
	}
	if produced.memory != nil {
		return r.saveMemoryStep(ctx, s, *produced.memory)
	}
	if s.Query != nil {
		s.nameQuery(r.nextQueryID())
	}
	return r.save(ctx, s)
}

// nameQuery gives the query's id to all that rests on it, and to the model.
func (s *step) nameQuery(id string) {
	s.Query.ID = id
	if s.Chart != nil {
		s.Chart.QueryID = id
	}
	switch {
	case s.Change != nil:
		s.Change.QueryID = id
		s.Told = describeChange(*s.Query, *s.Change)
	case s.Findings != nil:
		for i := range s.Findings.Anomalies {
			s.Findings.Anomalies[i].QueryID = id
		}
		s.Told = describeFindings(*s.Query, *s.Findings)
	case s.Told == "":
		s.Told = describeQuery(*s.Query)
	}
}
