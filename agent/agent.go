// Package agent is the loop that answers a question: brief the model, run the tools it calls, and save each step.
//
// The loop keeps no state but its steps, and decides what to do next from them alone. So starting is resuming
// from zero steps, and any worker can take over at any point.
package agent

import (
	"context"
	"errors"
	"time"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/knowledge"
	"analyst/internal/warehouse"
)

// Warehouse runs read-only SQL.
type Warehouse interface {
	Dialect() *warehouse.Dialect
	// Query reports a statement's own failure in the Query, and returns an error only for what is not its fault.
	Query(ctx context.Context, sql string) (analyst.Query, error)
}

// Library gives the present catalog and context of a warehouse.
type Library interface {
	Index(ctx context.Context) (*knowledge.Index, error)
}

// Journal is one attempt's access to what is stored.
type Journal interface {
	// Save commits a step.
	Save(ctx context.Context, step analyst.Step) error
	// SaveWithMemory commits a memory together with the step that describe makes of it.
	SaveWithMemory(ctx context.Context, memory analyst.Memory, describe func(analyst.Memory) analyst.Step) error
	// Memories returns those that the user can see.
	Memories(ctx context.Context) ([]analyst.Memory, error)
	// Query returns a saved query of the session with all its kept rows.
	Query(ctx context.Context, id string) (analyst.Query, error)
	// Stream passes on unsaved text.
	Stream(delta analyst.Delta)
}

// Job is one investigation, and all that it may touch.
type Job struct {
	analyst.Summary
	// Steps are those saved so far.
	Steps []analyst.Step
	// Earlier are the session's latest turns, oldest first. EarlierQueries counts the queries of all its turns.
	Earlier        []analyst.Investigation
	EarlierQueries int

	Warehouse Warehouse
	// Probes runs the small queries behind notes, if that is not for the Warehouse to do.
	Probes Warehouse
	// Learnt may be nil. It keeps what probes have shown of the login's tables from one job to the next.
	Learnt *sqlcheck.Learnt
	// Workspace may be nil.
	Workspace Workspace
	Library   Library
	Journal   Journal
	// Pause, once closed, stops the loop before its next model call or query.
	Pause <-chan struct{}
}

// ErrPaused means that the job was paused between two steps.
var ErrPaused = errors.New("paused between steps")

// Limits bound one investigation, over all its attempts.
type Limits struct {
	ModelCalls int
	Running    time.Duration
	// LastReply is how long a model call may take even when Running is used up.
	LastReply time.Duration
	// Tokens counts input and output, cached or not.
	Tokens int
	// Bytes counts the memory that the steps take. It holds where a server counts no tokens.
	Bytes int64
}

// DefaultLimits are the limits of the product.
var DefaultLimits = Limits{
	ModelCalls: 20, Running: 10 * time.Minute, LastReply: 6 * time.Minute, Tokens: 1_000_000, Bytes: 16 << 20,
}

// Agent runs investigations. It holds only settings, so one serves any number at once.
type Agent struct {
	// Model may be nil. Then only SQL and reviewed questions are answered.
	Model    Model
	Limits   Limits
	Timezone *time.Location
	Now      func() time.Time
}

// Run takes a job from its saved steps to its outcome. An error means that there is no outcome yet, unless it is
// an *analyst.Error that is not an *analyst.Outage.
func (a *Agent) Run(ctx context.Context, job Job) (analyst.Outcome, error) {
	r, err := resume(a, job)
	if err != nil {
		return analyst.Outcome{}, err
	}
	if job.Scan != nil {
		return r.runScan(ctx)
	}
	if job.SQL != "" || job.IsSet() || a.Model == nil || r.beganWithoutModel() {
		return r.runWithoutModel(ctx)
	}
	for err == nil {
		switch {
		case len(r.steps) == 0:
			err = budget.Fit(ctx, r.brief)
		case r.isAnswered(ctx):
			return r.outcome(ctx), context.Cause(ctx)
		case r.isPaused():
			err = ErrPaused
		case r.isReviewedQueryDue():
			err = budget.Fit(ctx, r.runReviewedQuery)
		case len(r.pendingCalls()) > 0:
			err = r.runTools(ctx)
		case r.remarkDue(ctx) != nil:
			err = r.remark(ctx, *r.remarkDue(ctx))
		default:
			err = r.askOrCutMemories(ctx)
		}
	}
	return analyst.Outcome{}, err
}
