package worker

import (
	"context"
	"errors"

	"go.uber.org/zap"

	"analyst"
	"analyst/agent"
	"analyst/internal/ledger"
	"analyst/internal/panics"
	"analyst/internal/queue"
)

// take turns a job into an attempt, and runs it. A job dropped on the way is queued again by the sweep.
func (w *Worker) take(p phases, job queue.Job) {
	if err := job.Take(p.working); err != nil {
		w.Log.Debug("could not take the job", zap.String("investigation_id", job.ID), zap.Error(err))
		return
	}
	// A panic outside the investigation's own work leaves its lease to run out.
	_ = panics.Catch(p.working, func() error {
		heir := w.claimAndRun(p, job.ID)
		for heir != "" && p.fetching.Err() == nil {
			heir = w.claimAndRun(p, heir)
		}
		return nil
	})
}

// claimAndRun returns the investigation that is to have the slot next, if the attempt has yielded to one.
func (w *Worker) claimAndRun(p phases, id string) (heir string) {
	defer w.holds.takeJob()()
	log := w.Log.With(zap.String("investigation_id", id))
	held, due, err := w.Ledger.Claim(p.settling, id, w.Lease, false)
	w.Queue.Announce(due)
	if errors.Is(err, ledger.ErrSuspect) {
		select {
		case w.suspect <- struct{}{}:
			defer w.releaseSuspect(p.fetching)
		default:
			return ""
		}
		held, due, err = w.Ledger.Claim(p.settling, id, w.Lease, true)
		w.Queue.Announce(due)
	}
	if err == nil {
		return w.run(p, held, log.With(zap.Int("attempt", held.Number)))
	}
	if !errors.Is(err, ledger.ErrNotRunnable) {
		log.Warn("could not claim the investigation", zap.Error(err))
	}
	return ""
}

func (w *Worker) run(p phases, held *ledger.Attempt, log *zap.Logger) (heir string) {
	user := held.Owner.Person()
	ctx, stop := context.WithCancelCause(w.Budget.For(w.Telemetry.ReportPanics(p.working, log), user))
	defer stop(nil)
	if held.Scheduled {
		defer w.afterRun()
	}
	w.holds.add(held, stop)
	defer func() { heir = w.holds.remove(held) }()
	j := &journal{Worker: w, held: held, log: log, kept: w.Budget.Keep(user), interruptions: newInterruptions(held.Interrupted)}
	defer j.kept.Release()
	j.statusChanged()

	traced, endSpan := w.Telemetry.Attempt(ctx, held.Summary, held.Number, held.TraceParent)
	var outcome analyst.Outcome
	err := panics.Catch(traced, func() (err error) {
		outcome, err = j.investigate(traced, p.fetching.Done())
		return err
	})
	endSpan(err)
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}

	if err := j.settle(p, outcome, err); errors.Is(err, ledger.ErrLost) {
		log.Info("attempt stopped: the investigation was cancelled or is held elsewhere")
	} else if err != nil {
		log.Warn("attempt could not be settled, so its lease will run out", zap.Error(err))
	}
	return ""
}

// releaseSuspect calls the next suspect, whose job may have been dropped while there was no room for it.
func (w *Worker) releaseSuspect(ctx context.Context) {
	<-w.suspect
	_ = w.callSuspects(ctx) // The sweep does it too.
}

func (w *Worker) callSuspects(ctx context.Context) error {
	due, err := w.Ledger.Suspects(ctx)
	w.Queue.Announce(due)
	return err
}

func (j *journal) investigate(ctx context.Context, pause <-chan struct{}) (analyst.Outcome, error) {
	if j.held.Scheduled {
		if err := j.checkRun(ctx); err != nil {
			return analyst.Outcome{}, err
		}
	}
	login, err := j.login(j.held.Owner.Warehouse)
	if err != nil {
		return analyst.Outcome{}, err
	}
	steps, history, err := j.load(ctx)
	if err != nil {
		return analyst.Outcome{}, err
	}
	scratch, err := j.openScratch(ctx)
	if err != nil {
		return analyst.Outcome{}, err
	}
	return j.Agent.Run(ctx, agent.Job{
		Summary: j.held.Summary, Steps: steps, Earlier: history.Turns, EarlierQueries: history.Queries,
		Warehouse: querier{j, login, j.Telemetry.Query},
		Probes:    querier{j, login, j.Telemetry.Probe},
		Workspace: scratch,
		Learnt:    &login.learnt,
		Library:   login.Library, Journal: j, Pause: pause,
	})
}
