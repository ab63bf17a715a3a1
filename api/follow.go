package api

import (
	"context"
	"time"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/store"
)

// pollEvery is how soon a follower learns of a change while NATS is down.
const pollEvery = time.Second

// follower is told of an investigation's progress.
type follower struct {
	watch func(who analyst.Identity, id string) (events <-chan analyst.Event, stop func())
	// read looks at Postgres, and reports whether there is no more to follow.
	read func() (done bool, err error)
	// hear gets a hint from NATS, and reports whether it is worth a read.
	hear func(analyst.Event) (read bool, err error)
}

// follow reads at once, whenever NATS hints at a change, and once a second regardless. It returns nil when the
// follower is done, stop has fired, or the server is closing.
func (s *Server) follow(ctx context.Context, who analyst.Identity, id string, stop <-chan time.Time, f follower) error {
	if !store.IsID(id) {
		return ledger.ErrNotFound
	}
	events, unwatch := f.watch(who, id) // Before the first read, so that nothing falls between the two.
	defer unwatch()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()

	for read := true; ; {
		if read {
			if done, err := f.read(); done || err != nil && !store.IsOutage(err) {
				return err
			}
		}
		var err error
		select {
		case event := <-events:
			read, err = f.hear(event)
		case <-poll.C:
			read, err = true, s.stillAllowed(ctx)
		case <-stop:
			return nil
		case <-s.closing:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
		if err != nil {
			return err
		}
	}
}

// stillAllowed ends a long request whose key has been revoked, or whose token or sign-in has ended, since it began.
func (s *Server) stillAllowed(ctx context.Context) error {
	if _, err := s.recognize(ctx, callerOf(ctx).shown); analyst.CodeOf(err) == analyst.CodeUnauthorized {
		return err
	}
	return nil
}

// await returns as soon as an investigation has ended, or after wait.
func (s *Server) await(ctx context.Context, who analyst.Identity, id string, wait time.Duration) error {
	if wait <= 0 {
		return nil
	}
	published := false
	return s.follow(ctx, who, id, time.After(wait), follower{
		watch: s.Queue.WatchEnding,
		hear: func(analyst.Event) (bool, error) {
			published = true
			return true, nil
		},
		read: func() (bool, error) {
			if published {
				return true, nil
			}
			summary, err := s.Ledger.Summary(ctx, who, id)
			return err == nil && summary.Status.Ended(), err
		},
	})
}
