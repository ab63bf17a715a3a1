package worker

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"analyst"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/warehouse"
)

// recheckEvery is how often a login that was refused is tried again.
const recheckEvery = 3 * time.Second

// login is a warehouse as this worker has it.
type login struct {
	Warehouse
	shared *warehouse.Shared
	learnt sqlcheck.Learnt
	kept   keptQueries
	// refusal is set while the warehouse turns this worker away. Other workers may have a newer password.
	refusal atomic.Pointer[analyst.Error]
}

// login fails at once for one that is known to be refused, before any model call is paid for.
func (w *Worker) login(name string) (*login, error) {
	found, ok := w.logins[name]
	if !ok {
		return nil, analyst.Errorf(analyst.CodeWarehouseNotConfigured,
			"your key or token is bound to warehouse %q, which the workers have no URL for", name)
	}
	if refusal := found.refusal.Load(); refusal != nil {
		return nil, refusal
	}
	return found, nil
}

// noteRefusal returns err if it says that a login was refused, and then remembers that.
func (w *Worker) noteRefusal(name string, err error) *analyst.Error {
	refusal, ok := errors.AsType[*analyst.Error](err)
	if !ok || refusal.Code != analyst.CodeWarehouseLoginRefused {
		return nil
	}
	if w.logins[name].refusal.Swap(refusal) == nil {
		w.Log.Error("this worker is not ready, and passes the warehouse's work on until its login works again", zap.Error(err))
	}
	return refusal
}

// Ready returns the refusal of one of the worker's logins, or nil if all of them work.
func (w *Worker) Ready() error {
	for _, login := range w.logins {
		if refusal := login.refusal.Load(); refusal != nil {
			return refusal
		}
	}
	return nil
}

func (w *Worker) isRefusedEverywhere() bool {
	for _, login := range w.logins {
		if login.refusal.Load() == nil {
			return false
		}
	}
	return true
}

func (w *Worker) recheckLogins(ctx context.Context) {
	for pause(ctx, recheckEvery) {
		for name, login := range w.logins {
			if login.refusal.Load() != nil && login.Check(ctx) == nil {
				login.refusal.Store(nil)
				w.Log.Info("the login works again", zap.String("warehouse", name))
			}
		}
	}
}
