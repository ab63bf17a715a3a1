package worker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/queue"
	"analyst/internal/store"
)

// batch bounds each statement of a sweep. What a sweep has no time for is left to the next.
const batch = 200

// sweepInTurn takes the turn whenever it is free. Looking twelve times a lease at a turn that lasts a quarter of
// one gives at least three sweeps a lease, whichever workers are alive.
func (w *Worker) sweepInTurn(ctx context.Context) {
	failing := false
	for ok := true; ok; ok = pause(ctx, w.Lease/12) {
		err := w.sweep(ctx)
		if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, queue.ErrDown) || ctx.Err() != nil {
			continue
		}
		if err != nil && !failing {
			w.Log.Warn("the sweep failed", zap.Error(err))
		}
		failing = err != nil
	}
}

// sweep makes NATS agree with Postgres, and is the one way in which anything is recovered.
func (w *Worker) sweep(ctx context.Context) error {
	// Stopping early lets the next turn start from this one's progress.
	turn, cancel := context.WithTimeout(ctx, w.Lease/5)
	defer cancel()
	s, err := w.Ledger.BeginSweep(turn, w.Lease/4)
	if s == nil {
		return err
	}
	err = errors.Join(w.expireLeases(turn, s), w.restoreMessages(turn, s, w.republisher(ctx, turn)))

	saving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	return errors.Join(err, w.Ledger.SaveSweep(saving, s))
}

// republish puts one ending into the results stream.
type republish func(analyst.Summary) error

// republisher starts on an ending only during the turn, but lets it finish afterwards. One that takes longer than a
// turn would otherwise stay first in line for ever.
func (w *Worker) republisher(ctx, turn context.Context) republish {
	return func(ended analyst.Summary) error {
		if err := turn.Err(); err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(ctx, 2*w.Lease)
		defer cancel()
		return w.courier.Republish(ctx, ended)
	}
}

func (w *Worker) expireLeases(ctx context.Context, s *ledger.Sweep) error {
	// A long gap means that the database was away. Nobody could renew meanwhile, so the living get one turn to do so.
	if s.Gap > w.Lease*3/5 {
		return nil
	}
	for {
		requeued, failed, err := w.Ledger.ExpireLeases(ctx, batch)
		w.Queue.Announce(requeued)
		w.Telemetry.LostLeases(len(requeued) + len(failed))
		for _, id := range requeued {
			w.Log.Warn("a lease ran out, so the investigation is queued again", zap.String("investigation_id", id))
		}
		for _, ending := range failed {
			w.Log.Error("the investigation lost too many leases, and has failed", zap.String("investigation_id", ending.ID))
			w.Telemetry.Ended(ending.Summary)
			w.Queue.Announce(ending.Jobs)
		}
		if err != nil || len(requeued) < batch {
			return err
		}
	}
}

func (w *Worker) restoreMessages(ctx context.Context, s *ledger.Sweep, republish republish) error {
	epoch, err := w.Queue.EnsureStreams(ctx)
	if err != nil {
		return err
	}
	if epoch != s.ResultsEpoch {
		s.ResultsEpoch, s.RefillUntil = epoch, s.Now.Add(w.Lease)
		s.RefillAfter = store.Position{At: s.Now.Add(-queue.ResultsMaxAge), ID: uuid.Nil.String()}
	}
	due, err := w.Ledger.RunnableJobs(ctx, s, batch)
	if len(due) > 0 {
		err = w.Queue.CheckJobs(ctx, due[0])
		w.Queue.Announce(due[1:])
	}
	return errors.Join(err, w.callSuspects(ctx), w.publishLeftovers(ctx, republish), w.purgeDeleted(ctx), w.refill(ctx, s, republish))
}

// publishLeftovers passes over the newest endings, which their own workers are about to publish.
func (w *Worker) publishLeftovers(ctx context.Context, republish republish) error {
	for {
		endings, err := w.Ledger.Unpublished(ctx, w.Lease/6, batch)
		for _, ended := range endings {
			err = cmp.Or(err, republish(ended)) // One that is refused must not hold up the rest.
		}
		if err != nil || len(endings) < batch {
			return err
		}
	}
}

// purgeDeleted waits a while, so that it also catches a result that was on its way during the deletion.
func (w *Worker) purgeDeleted(ctx context.Context) error {
	for {
		purges, err := w.Ledger.Purges(ctx, w.Lease/3, batch)
		for _, purge := range purges {
			if err := w.courier.Deleted(ctx, []ledger.Purge{purge}); err != nil {
				return err
			}
			if err := w.Ledger.ForgetPurge(ctx, purge); err != nil {
				return err
			}
		}
		if err != nil || len(purges) < batch {
			return err
		}
	}
}

// refill puts back into a new results stream what the lost one held.
func (w *Worker) refill(ctx context.Context, s *ledger.Sweep, republish republish) error {
	for !s.RefillUntil.IsZero() {
		endings, err := w.Ledger.EndedBetween(ctx, s.RefillAfter, s.RefillUntil, batch)
		if err != nil {
			return err
		}
		for _, ended := range endings {
			if err := republish(ended); err != nil {
				return err
			}
			s.RefillAfter = store.Position{At: *ended.EndedAt, ID: ended.ID}
		}
		if len(endings) < batch {
			s.RefillUntil = time.Time{}
		}
	}
	return nil
}
