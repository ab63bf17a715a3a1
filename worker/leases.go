package worker

import (
	"context"
	"time"

	"go.uber.org/zap"

	"analyst/internal/ledger"
)

// checkEvery is how soon a worker learns of a cancel. Asking Postgres makes that hold with NATS down.
const checkEvery = 500 * time.Millisecond

// keepLeases renews all leases together, at least three times a lease, and stops the attempts that have lost theirs.
func (w *Worker) keepLeases(ctx context.Context) {
	renewed, failing := time.Now(), false
	for pause(ctx, min(checkEvery, w.Lease/12)) {
		began := time.Now()
		renew := began.Sub(renewed) >= w.Lease/4
		err := w.checkLeases(ctx, renew)
		if err == nil && renew {
			renewed = began
		}
		if err != nil && !failing && ctx.Err() == nil {
			w.Log.Warn("cannot renew leases; trying again until the database answers", zap.Error(err))
		}
		failing = err != nil
	}
}

func (w *Worker) checkLeases(ctx context.Context, renew bool) error {
	attempts := w.holds.attempts()
	if len(attempts) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, w.Lease/2)
	defer cancel()
	if renew {
		if err := w.Ledger.Renew(ctx, attempts, w.Lease); err != nil {
			return err
		}
	}
	lost, err := w.Ledger.Lost(ctx, attempts)
	for _, attempt := range lost {
		w.holds.stop(attempt, ledger.ErrLost)
	}
	return err
}
