package worker

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"analyst/internal/panics"
	"analyst/internal/schedule"
)

// startTicks runs the schedules that are due. Every worker does, and the ledger gives each tick to one.
func (w *Worker) startTicks(ctx context.Context) {
	failing := false
	for ctx.Err() == nil {
		wait, err := w.takeTicks(ctx)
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

// takeTicks returns how long to wait before the next round.
func (w *Worker) takeTicks(ctx context.Context) (time.Duration, error) {
	idle, crowded := w.Lease/3, w.Lease/30
	ctx, cancel := context.WithTimeout(ctx, w.Lease)
	defer cancel()

	wait, err := w.Schedules.UntilDue(ctx, idle)
	if err != nil {
		return idle, err
	}
	if wait > 0 {
		return wait, nil
	}
	room, err := w.roomForRuns(ctx)
	if err != nil {
		return idle, err
	}
	if room <= 0 {
		return crowded, nil
	}
	ticks, err := w.Schedules.Due(ctx, room)
	if err != nil {
		return idle, err
	}

	// Sent together, they share a commit.
	var taking sync.WaitGroup
	taken, errs := make([]bool, len(ticks)), make([]error, len(ticks))
	for i, tick := range ticks {
		taking.Go(func() {
			errs[i] = panics.Catch(ctx, func() (err error) {
				taken[i], err = w.takeTick(ctx, tick)
				return err
			})
		})
	}
	taking.Wait()
	if slices.Contains(taken, true) {
		return 0, errors.Join(errs...)
	}
	return crowded, errors.Join(errs...)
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
