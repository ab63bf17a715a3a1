package budget

import (
	"context"
	"errors"
	"sync/atomic"

	"analyst/internal/fair"
)

// A result's size is not known until it has come. To wait for room halfway would hold a connection and run into the
// query's timeout, and to reserve the largest size for every query would leave room for few. So a result is gathered
// for as long as there is room. If there is none it is dropped, and gathered again in room that was waited for.

// ErrNoRoom means that work under Gather has been given up, and must be repeated under Reserve.
var ErrNoRoom = errors.New("there is no room for the result just now")

// largestResult is the memory that a result takes if its bytes are spread over as many cells as they can be.
const largestResult = 40 << 20

type meter struct {
	hold *fair.Hold
	// uncharged is what has come since the hold last grew.
	uncharged atomic.Int64
}

type meterKey struct{}

// Gather returns a context in which Charge counts. What was charged is given back by release.
func Gather(ctx context.Context) (_ context.Context, release func()) {
	a := accountOf(ctx)
	if a == nil {
		return ctx, func() {}
	}
	m := &meter{hold: a.ahead.Open(a.user)}
	return context.WithValue(ctx, meterKey{}, m), m.hold.Release
}

// Unmetered returns a context in which Charge does not count, for results that are known to be small.
func Unmetered(ctx context.Context) context.Context {
	return context.WithValue(ctx, meterKey{}, nil)
}

// Charge accounts for a further piece of a result, or returns ErrNoRoom.
func Charge(ctx context.Context, bytes int64) error {
	m, _ := ctx.Value(meterKey{}).(*meter)
	if m == nil || m.uncharged.Add(bytes) <= small {
		return nil
	}
	if !m.hold.TryGrow(m.uncharged.Swap(0)) {
		return ErrNoRoom
	}
	return nil
}

// Reserve waits until there is room for any result, and runs work.
func Reserve(ctx context.Context, work func(context.Context) error) error {
	if a := accountOf(ctx); a != nil {
		hold, err := a.inTurn.Acquire(ctx, a.user, largestResult)
		if err != nil {
			return err
		}
		defer hold.Release()
	}
	return work(ctx)
}

// Fit runs work under Gather, and again under Reserve if need be.
func Fit(ctx context.Context, work func(context.Context) error) error {
	gathering, release := Gather(ctx)
	defer release()
	if err := work(gathering); !errors.Is(err, ErrNoRoom) {
		return err
	}
	release()
	return Reserve(ctx, work)
}
