package notify

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/panics"
	"analyst/internal/policy"
)

const (
	sendTimeout   = 30 * time.Second
	recordTimeout = 2 * time.Second

	firstBackoff = 4 * time.Second
	maxBackoff   = time.Hour
	// patience is how long a delivery is tried. After a day, the next run has usually overtaken it.
	patience = 24 * time.Hour
	// replacing is how long a deleted destination is waited for, since that is how an operator changes its address.
	// The wait ends before AnalystDeliveriesFailing would fire.
	replacing = 5 * time.Minute
)

const destinationDeleted = "an operator has deleted the destination"

// try is the one place where an attempt becomes a result.
func (d *Dispatcher) try(ctx context.Context, a *attempt) {
	log := d.Log.With(zap.String("delivery_id", a.id), zap.String("investigation_id", a.investigationID),
		zap.String("destination", a.key()), zap.Int("attempt", a.number))
	var r result
	switch {
	case !a.isActive:
		r = result{status: analyst.DeliveryWithheld, reason: policy.ErrInactive.Message}
	case !a.isWanted:
		r = result{status: analyst.DeliveryWithheld, reason: "the schedule no longer sends there"}
	case a.to.Kind == "" && a.age >= replacing:
		r = result{status: analyst.DeliveryWithheld, reason: destinationDeleted}
	default:
		r = d.judge(ctx, a, d.sendUnderLease(ctx, a), log)
	}

	if r.reason == "" {
		log.Info("delivered")
	} else {
		log.Warn("not delivered", zap.String("status", string(r.status)), zap.String("reason", r.reason))
	}
	d.Telemetry.DeliveryTried(r.status)

	recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	if err := d.record(recording, a, r); err != nil {
		log.Warn("the attempt could not be recorded, so it will be repeated", zap.Error(err))
	}
}

func (d *Dispatcher) sendUnderLease(ctx context.Context, a *attempt) error {
	var renewing sync.WaitGroup
	defer renewing.Wait()
	ctx, cancel := context.WithTimeout(d.Budget.For(ctx, a.owner.Person()), sendTimeout)
	defer cancel()

	renewing.Go(func() {
		for {
			select {
			case <-time.After(d.Lease / 3):
				_ = d.renew(ctx, a) // At worst another worker sends it too, under the same id.
			case <-ctx.Done():
				return
			}
		}
	})
	return panics.Catch(ctx, func() error { return d.send(ctx, a) })
}

func (d *Dispatcher) send(ctx context.Context, a *attempt) error {
	if a.to.Kind == "" {
		return Temporary(0, destinationDeleted)
	}
	sender := d.Senders[a.to.Kind]
	if sender == nil {
		return Temporary(0, "the workers are not set up to send by %s; an operator can mend that", a.to.Kind)
	}
	message, err := d.message(ctx, a)
	if analyst.CodeOf(err) == analyst.CodeNotFound {
		return Permanent("its session has been deleted")
	}
	if err != nil {
		return err
	}
	return sender.Send(ctx, a.to, message)
}

func (d *Dispatcher) judge(ctx context.Context, a *attempt, err error, log *zap.Logger) result {
	if err == nil {
		return result{status: analyst.DeliveryDelivered}
	}
	if ctx.Err() != nil {
		return result{status: analyst.DeliveryPending, reason: "its worker was stopped"}
	}
	failure, isKnown := errors.AsType[*Failure](err)
	if !isKnown {
		log.Error("the delivery met an unexpected error", zap.Error(err))
	}
	failure = cmp.Or(failure, &Failure{Reason: "an internal error; the worker's log has it under the delivery's id"})
	if failure.RetryAfter > 0 {
		d.rest(a, failure.RetryAfter)
	}
	if len(failure.Reached) > 0 {
		a.reached = failure.Reached
	}
	r := afterFailure(failure, a.number, a.age)
	if r.status == analyst.DeliveryFailed && len(a.reached) > 0 {
		r.status = analyst.DeliveryDelivered // Its reason says that some lack it.
	}
	return r
}

func afterFailure(failure *Failure, attempts int, age time.Duration) result {
	switch {
	case failure.Permanent:
		return result{status: analyst.DeliveryFailed, reason: failure.Reason}
	case age >= patience:
		return result{status: analyst.DeliveryFailed, reason: failure.Reason + "; gave up after a day"}
	}
	wait := max(backoff(attempts), min(failure.RetryAfter, patience))
	return result{status: analyst.DeliveryPending, reason: failure.Reason, retryIn: wait}
}

// backoff doubles with each attempt. The jitter keeps a whole outbox from returning at one moment.
func backoff(attempts int) time.Duration {
	full := min(firstBackoff<<min(attempts-1, 20), maxBackoff)
	return full/2 + rand.N(full/2)
}
