package eval

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"

	"analyst"
	"analyst/agent"
)

// outageRetries lets a run ride out a rate limit of a couple of minutes.
const outageRetries = 7

// journal keeps one investigation in memory. A measurement has no memories, and leaves none.
type journal struct{ steps []analyst.Step }

func (j *journal) Save(_ context.Context, step analyst.Step) error {
	j.steps = append(j.steps, step)
	return nil
}

func (j *journal) SaveWithMemory(ctx context.Context, memory analyst.Memory, describe func(analyst.Memory) analyst.Step) error {
	return j.Save(ctx, describe(memory))
}

func (j *journal) Memories(context.Context) ([]analyst.Memory, error) { return nil, nil }

func (j *journal) Stream(analyst.Delta) {}

func (j *journal) Query(_ context.Context, id string) (analyst.Query, error) {
	for _, step := range j.steps {
		if step.Query != nil && step.Query.ID == id {
			return *step.Query, nil
		}
	}
	return analyst.Query{}, analyst.Errorf(analyst.CodeNotFound, "there is no such query")
}

// investigate returns an error for what would fail every question alike, since that says nothing of accuracy.
func investigate(ctx context.Context, a *agent.Agent, job agent.Job) (analyst.Investigation, error) {
	j := &journal{}
	job.Journal, job.SessionID, job.CreatedAt = j, uuid.NewString(), time.Now()
	for retries := 0; ; retries++ {
		job.Steps = slices.Clone(j.steps)
		outcome, err := a.Run(ctx, job)
		if outage, ok := errors.AsType[*analyst.Outage](err); ok && !outage.Unreachable && retries < outageRetries {
			select {
			case <-time.After(max(time.Second<<retries, outage.RetryAfter)):
				continue
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		// A request that is refused after others went through is this question's own failure.
		code := analyst.CodeOf(err)
		if code == analyst.CodeContextOverflow || code == analyst.CodeModelRejected && len(j.steps) > 1 {
			outcome.Error, err = &analyst.Error{Code: code, Message: err.Error()}, nil
		}
		return analyst.NewInvestigation(analyst.Summary{Outcome: outcome}, j.steps), err
	}
}
