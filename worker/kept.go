package worker

import (
	"context"
	"sync/atomic"

	"analyst"
)

// Keeper is a library that takes the reviewed queries which admins have kept.
type Keeper interface {
	SetKept(ctx context.Context, queries []analyst.ReviewedQuery) error
}

// keptQueries is how far a login's library has followed them.
type keptQueries struct {
	edition atomic.Int64
	// turn is held while they are read.
	turn chan struct{}
}

// catchUp gives a library its warehouse's reviewed queries, unless it has this edition of them already.
func (w *Worker) catchUp(ctx context.Context, name string, edition int64) error {
	login := w.logins[name]
	if login.Keeper == nil || login.kept.edition.Load() >= edition {
		return nil
	}
	select {
	case login.kept.turn <- struct{}{}:
		defer func() { <-login.kept.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if login.kept.edition.Load() >= edition {
		return nil
	}

	queries, err := w.Reviewed.List(ctx, name)
	if err == nil {
		err = login.SetKept(ctx, queries)
	}
	if err == nil {
		login.kept.edition.Store(edition)
	}
	return err
}

// catchUpIfPossible is for a request that has claimed nothing. Tables can be listed while the database is down.
func (w *Worker) catchUpIfPossible(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(ctx, settleTime)
	defer cancel()
	if edition, err := w.Reviewed.Edition(ctx, name); err == nil {
		_ = w.catchUp(ctx, name, edition)
	}
}
