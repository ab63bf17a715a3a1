package worker

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/agent"
	"analyst/internal/ledger"
	"analyst/internal/schedule"
)

const (
	firstBackoff = time.Second
	maxBackoff   = time.Minute
)

// errMemorySpent sends an attempt back to the queue, which frees its memory for the others to finish in.
var errMemorySpent = errors.New("the worker has no memory to spare")

// settle is the one place where an attempt becomes an ending, a delayed retry or a hand-back.
func (j *journal) settle(p phases, outcome analyst.Outcome, err error) error {
	outage, isOutage := errors.AsType[*analyst.Outage](err)
	early, isEarly := errors.AsType[*schedule.TooEarly](err)
	refusal := j.noteRefusal(j.held.Owner.Warehouse, err)
	switch {
	case errors.Is(err, ledger.ErrLost), errors.Is(err, ledger.ErrNotFound):
		return ledger.ErrLost
	case errors.Is(err, agent.ErrPaused), errors.Is(err, errStopping), errors.Is(err, errYielded):
		return j.handBack(p.settling)
	case isEarly:
		return j.park(p.settling, early)
	case errors.Is(err, errMemorySpent):
		return j.requeue(p, err.Error(), backoff(1))
	case isOutage && (!outage.Unreachable || !j.FailUnreachable):
		return j.postpone(p, outage, backoff)
	case refusal != nil && !j.FailUnreachable:
		return j.postpone(p, &analyst.Outage{Cause: refusal}, passOn)
	case err != nil && !errors.As(err, &outcome.Error):
		j.log.Error("the investigation met an unexpected error", zap.Error(err))
		outcome.Error = analyst.Errorf(analyst.CodeInternal, "an internal error stopped the investigation; the worker's log has it under this id")
	}
	return j.finish(p.settling, outcome)
}

func (j *journal) finish(ctx context.Context, outcome analyst.Outcome) error {
	j.held.ReportsFrom = schedule.ReportsFrom(j.held.Scan, j.steps)
	var ending ledger.Ending
	if err := j.persist(ctx, func() (err error) {
		ending, err = j.Ledger.Finish(ctx, j.held, outcome)
		return err
	}); err != nil {
		return err
	}
	fields := []zap.Field{zap.String("status", string(ending.Status))}
	if outcome.Error != nil {
		// Not the message: a query's error can quote the warehouse's data.
		fields = append(fields, zap.String("code", string(outcome.Error.Code)))
	}
	j.log.Info("investigation ended", fields...)
	j.Telemetry.Ended(ending.Summary)
	if j.courier.Ended(ctx, ledger.Assemble(ending.Summary, j.steps), ending.Jobs) {
		j.published.add(ending.Summary)
	}
	return nil
}

func (j *journal) handBack(ctx context.Context) error {
	return j.persist(ctx, func() error {
		due, err := j.Ledger.HandBack(ctx, j.held)
		if err == nil {
			j.log.Info("investigation handed back")
			j.Queue.Announce(due)
			j.statusChanged()
		}
		return err
	})
}

// postpone frees the slot while the investigation waits.
func (j *journal) postpone(p phases, outage *analyst.Outage, wait func(retries int) time.Duration) error {
	ctx := p.settling
	var trouble ledger.Trouble
	if err := j.persist(ctx, func() (err error) {
		trouble, err = j.Ledger.Trouble(ctx, j.held)
		return err
	}); err != nil {
		return err
	}
	if trouble.Lasted >= j.Patience {
		return j.finish(ctx, analyst.Outcome{Error: analyst.Errorf(outage.Cause.Code, "%s; gave up after %s", outage, j.Patience)})
	}
	if outage.RetryAfter > j.Patience {
		asked := outage.RetryAfter.Round(time.Second)
		tooLong := analyst.Errorf(outage.Cause.Code, "%s; it asks for a wait of %s", outage, asked)
		return j.finish(ctx, analyst.Outcome{Error: tooLong})
	}
	delay := min(max(wait(trouble.Retries), outage.RetryAfter), j.Patience-trouble.Lasted)
	if err := j.requeue(p, outage.Error(), delay); err != nil {
		return err
	}
	j.Telemetry.Postponed(outage.Cause.Code)
	j.log.Warn("waiting for an outage to pass", zap.Error(outage), zap.Duration("retry_in", delay))
	return nil
}

func (j *journal) requeue(p phases, waitingFor string, delay time.Duration) error {
	j.kept.Release()
	if err := j.persist(p.settling, func() error { return j.Ledger.Postpone(p.settling, j.held, waitingFor, delay) }); err != nil {
		return err
	}
	j.statusChanged()
	if !j.held.Scheduled { // admitRuns resumes those.
		j.wakeAfter(p.fetching, j.held.ID, delay)
	}
	return nil
}

// backoff doubles with each retry. The jitter keeps a whole backlog from returning at one moment.
func backoff(retries int) time.Duration {
	full := min(firstBackoff<<min(retries, 10), maxBackoff)
	return full/2 + rand.N(full/2)
}

// passOn is the wait after a trouble that only this worker may have. The first tries come quickly, so that
// another worker soon gets one.
func passOn(retries int) time.Duration {
	const quickTries = 12
	if retries < quickTries {
		return retryPause
	}
	return backoff(retries - quickTries)
}

// wakeAfter queues a job when its back-off has passed, which is sooner than the sweep would.
func (w *Worker) wakeAfter(ctx context.Context, id string, delay time.Duration) {
	w.attempts.Go(func() {
		if pause(ctx, delay) {
			w.Queue.Announce(w.Ledger.Due(ctx, id))
		}
	})
}
