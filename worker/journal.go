package worker

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"go.uber.org/zap"

	"analyst"
	"analyst/agent"
	"analyst/internal/budget"
	"analyst/internal/fair"
	"analyst/internal/ledger"
	"analyst/internal/store"
)

// journal binds the agent to one attempt: it reads as that attempt's user, and writes behind its fence.
type journal struct {
	*Worker
	held  *ledger.Attempt
	steps []analyst.Step
	// kept is the memory that the attempt holds from one step to the next.
	kept          *fair.Hold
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
	if err != nil {
		return err
	}
	return j.saved(step)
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
	if err != nil {
		return err
	}
	return j.saved(step)
}

func (j *journal) saved(step analyst.Step) error {
	j.Telemetry.Saved(j.held.Owner.Warehouse, step)
	j.Telemetry.Spent(j.Ledger.Prices.Of(step.Usage))
	j.log.Debug("step saved", zap.Int("step", step.Number), zap.String("kind", string(step.Kind)))
	j.Queue.PublishEvent(j.held.Owner, j.held.ID, analyst.Event{Step: &step.Number})
	return j.keep(step)
}

// transcriptCopies counts a transcript as the agent holds it, and twice more in a request to the model.
const transcriptCopies = 3

// keep adds a step to those that the ending is published with, and charges for the agent's copy of it.
func (j *journal) keep(step analyst.Step) error {
	held := step.WithoutBulk()
	bytes := budget.SizeOf(held) + transcriptCopies*int64(len(step.Transcript))
	if held.Query != nil && held.Query.IsAbridged() {
		held.Query.Rows = nil // They are read again, whole.
	}
	j.steps = append(j.steps, held)
	return j.charge(bytes)
}

func (j *journal) charge(bytes int64) error {
	if !j.kept.TryGrow(bytes) {
		return errMemorySpent
	}
	return nil
}

// load reads what the attempt goes on from.
func (j *journal) load(ctx context.Context) (steps []analyst.Step, history ledger.History, err error) {
	turns := agent.EarlierTurns
	if j.held.Question == "" && !j.held.Scratch {
		turns = 0
	}
	err = j.persist(ctx, func() (err error) {
		if err := j.catchUp(ctx, j.held.Owner.Warehouse, j.held.ReviewedEdition); err != nil {
			return err
		}
		if steps, err = j.Ledger.Steps(ctx, j.held); err != nil {
			return err
		}
		history, err = j.Ledger.History(ctx, j.held.Summary, turns)
		return err
	})
	if err != nil {
		return nil, history, err
	}
	if j.held.Number > 1 {
		j.log.Info("investigation resumed", zap.Int("saved_steps", len(steps)))
	}
	for _, step := range steps {
		if err := j.keep(step); err != nil {
			return nil, history, err
		}
	}
	return steps, history, j.charge(budget.SizeOf(history))
}

func (j *journal) Memories(ctx context.Context) (memories []analyst.Memory, err error) {
	err = j.persist(ctx, func() error {
		memories, err = j.Config.Memories.Memories(ctx, j.held.Owner)
		return err
	})
	if err != nil {
		return nil, err
	}
	return memories, budget.Charge(ctx, budget.SizeOf(memories))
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
