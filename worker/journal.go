package worker

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/store"
)

// journal binds the agent to one attempt: it reads as that attempt's user, and writes behind its fence.
type journal struct {
	*Worker
	held          *ledger.Attempt
	steps         []analyst.Step
	log           *zap.Logger
	interruptions *interruptions
}

// persist repeats an operation while the database is down, so that a reply already paid for is not thrown away.
func (j *journal) persist(ctx context.Context, operation func() error) error {
	for first := true; ; first = false {
		err := operation()
		if err == nil || errors.Is(err, ledger.ErrLost) || !store.IsOutage(err) {
			return err
		}
		if first && ctx.Err() == nil {
			j.log.Warn("waiting for the database", zap.Error(err))
		}
		if !pause(ctx, retryPause) {
			return context.Cause(ctx)
		}
	}
}

func (j *journal) Save(ctx context.Context, step analyst.Step) error {
	err := j.persist(ctx, func() error { return j.Ledger.SaveStep(ctx, j.held, step) })
	if err == nil {
		j.saved(step)
	}
	return err
}

func (j *journal) SaveWithMemory(ctx context.Context, memory analyst.Memory, describe func(analyst.Memory) analyst.Step) error {
	var step analyst.Step
	err := j.persist(ctx, func() error {
		return j.Ledger.SaveStepWith(ctx, j.held, func(tx pgx.Tx) (analyst.Step, error) {
			saved, err := j.Config.Memories.AddIn(ctx, tx, j.held.Owner, memory, j.held.ID)
			step = describe(saved)
			return step, err
		})
	})
	if err == nil {
		j.saved(step)
	}
	return err
}

func (j *journal) saved(step analyst.Step) {
	j.steps = append(j.steps, step.WithoutBulk())
	j.Telemetry.Saved(j.held.Owner.Warehouse, step)
	j.log.Debug("step saved", zap.Int("step", step.Number), zap.String("kind", string(step.Kind)))
	j.Queue.PublishEvent(j.held.Owner, j.held.ID, analyst.Event{Step: &step.Number})
}

func (j *journal) Memories(ctx context.Context) (memories []analyst.Memory, err error) {
	err = j.persist(ctx, func() error {
		memories, err = j.Config.Memories.Memories(ctx, j.held.Owner)
		return err
	})
	return memories, err
}

func (j *journal) Query(ctx context.Context, id string) (query analyst.Query, err error) {
	err = j.persist(ctx, func() error {
		query, err = j.Ledger.Query(ctx, j.held.Owner, j.held.SessionID, id)
		return err
	})
	return query, err
}

func (j *journal) Stream(delta analyst.Delta) {
	j.Queue.PublishEvent(j.held.Owner, j.held.ID, analyst.Event{Delta: &delta})
}

func (j *journal) statusChanged() { j.Queue.PublishEvent(j.held.Owner, j.held.ID, analyst.Event{}) }
