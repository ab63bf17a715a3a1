package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"analyst/internal/ledger"
)

// checkEvery is how soon a worker learns of a cancel. Asking Postgres makes that hold with NATS down.
const checkEvery = 500 * time.Millisecond

// holds are the attempts that a worker is running, each with the means to stop it.
type holds struct {
	mutex sync.Mutex
	stops map[*ledger.Attempt]context.CancelCauseFunc
}

func (h *holds) add(attempt *ledger.Attempt, stop context.CancelCauseFunc) (remove func()) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.stops == nil {
		h.stops = map[*ledger.Attempt]context.CancelCauseFunc{}
	}
	h.stops[attempt] = stop
	return func() {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		delete(h.stops, attempt)
	}
}

func (h *holds) snapshot() map[*ledger.Attempt]context.CancelCauseFunc {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return maps.Clone(h.stops)
}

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
	stops := w.holds.snapshot()
	if len(stops) == 0 {
		return nil
	}
	attempts := slices.Collect(maps.Keys(stops))
	ctx, cancel := context.WithTimeout(ctx, w.Lease/2)
	defer cancel()
	if renew {
		if err := w.Ledger.Renew(ctx, attempts, w.Lease); err != nil {
			return err
		}
	}
	lost, err := w.Ledger.Lost(ctx, attempts)
	for _, attempt := range lost {
		stops[attempt](ledger.ErrLost)
	}
	return err
}
