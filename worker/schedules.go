package worker

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"analyst/internal/panics"
	"analyst/internal/schedule"
)

// startTicks runs the schedules that are due, and resumes the runs that have waited. Every worker does,
// and the ledger gives each tick to one.
func (w *Worker) startTicks(ctx context.Context) {
	failing := false
	for ctx.Err() == nil {
		wait, err := w.admitRuns(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Warn("cannot start scheduled runs", zap.Error(err))
		}
		failing = err != nil
		select {
		case <-time.After(wait):
		case <-w.runEnded:
		case <-ctx.Done():
		}
	}
}

// admitRuns returns how long to wait before the next round.
func (w *Worker) admitRuns(ctx context.Context) (time.Duration, error) {
	idle, crowded := w.Lease/3, w.Lease/30
	ctx, cancel := context.WithTimeout(ctx, w.Lease)
	defer cancel()

	untilTick, untilResume, err := w.Schedules.UntilDue(ctx, idle)
	if err != nil {
		return idle, err
	}
	if wait := min(untilTick, untilResume); wait > 0 {
		return wait, nil
	}
	room, err := w.roomForRuns(ctx)
	if err != nil {
		return idle, err
	}

	// Whichever has been due longer goes first, so that the retries of one outage do not hold up other schedules.
	type source struct {
		untilDue time.Duration
		admit    func(context.Context, int) (int, error)
	}
	sources := []source{{untilTick, w.takeTicks}, {untilResume, w.resumeRuns}}
	if untilResume < untilTick {
		slices.Reverse(sources)
	}
	wait := crowded
	for _, from := range sources {
		if room <= 0 || from.untilDue > 0 {
			break
		}
		admitted, failure := from.admit(ctx, room)
		room, err = room-admitted, errors.Join(err, failure)
		if admitted > 0 {
			wait = 0
		}
	}
	return wait, err
}

func (w *Worker) resumeRuns(ctx context.Context, room int) (int, error) {
	resumed, err := w.Schedules.Resume(ctx, room)
	for _, id := range resumed {
		w.Queue.Announce(w.Ledger.Due(ctx, id))
	}
	return len(resumed), err
}

func (w *Worker) takeTicks(ctx context.Context, room int) (int, error) {
	ticks, err := w.Schedules.Due(ctx, room)
	if err != nil {
		return 0, err
	}

	// Sent together, they share a commit.
	var taking sync.WaitGroup
	var count atomic.Int32
	errs := make([]error, len(ticks))
	for i, tick := range ticks {
		taking.Go(func() {
			errs[i] = panics.Catch(ctx, func() error {
				taken, err := w.takeTick(ctx, tick)
				if taken {
					count.Add(1)
				}
				return err
			})
		})
	}
	taking.Wait()
	return int(count.Load()), errors.Join(errs...)
}

func (w *Worker) takeTick(ctx context.Context, tick schedule.Tick) (taken bool, err error) {
	taken, jobs, err := w.Ledger.TakeTick(ctx, tick)
	if !taken {
		return false, err
	}
	w.Queue.Announce(jobs)
	w.Telemetry.Ticked(string(tick.Verdict))
	w.Log.Info("schedule "+string(tick.Verdict),
		zap.String("schedule_id", tick.Schedule.ID), zap.String("investigation_id", tick.InvestigationID))
	return true, nil
}

// roomForRuns keeps half of the slots for live questions. The queue is counted before the worker's own runs, so that
// one which is claimed meanwhile is not missed.
func (w *Worker) roomForRuns(ctx context.Context) (int, error) {
	queued, err := w.Schedules.QueuedRuns(ctx)
	return max(1, w.Concurrency/2) - queued - w.holds.mayBeScheduled(), err
}

// afterRun follows an attempt at a scheduled run, which has made room for another and may have filled the outbox.
func (w *Worker) afterRun() {
	w.Outbox.Wake()
	select {
	case w.runEnded <- struct{}{}:
	default:
	}
}

// checkRun comes before each attempt at a scheduled run, which may have waited since its tick.
func (j *journal) checkRun(ctx context.Context) error {
	var refusal error
	err := j.persist(ctx, func() (err error) {
		refusal, err = j.Schedules.MayRun(ctx, j.held.ID, j.Agent.Now().In(j.Agent.Timezone))
		return err
	})
	return cmp.Or(err, refusal)
}

// park frees the slot until a run's day is over.
func (j *journal) park(ctx context.Context, early *schedule.TooEarly) error {
	if err := j.persist(ctx, func() error { return j.Ledger.Park(ctx, j.held, early.Error(), early.Wait) }); err != nil {
		return err
	}
	j.statusChanged()
	return nil
}
