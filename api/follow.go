package api

import (
	"context"
	"math"
	"time"

	"analyst"
	"analyst/internal/store"
)

// pollEvery is how soon a follower learns of a change while NATS is down.
const pollEvery = time.Second

// follower is told of an investigation's progress.
type follower struct {
	// progress gets the investigation's state and the steps that are new, whenever there may be any.
	progress func(analyst.Summary, []analyst.Step) error
	// delta gets unsaved text. Without it, only changes of status are followed.
	delta func(analyst.Delta) error
}

// follow reads an investigation from Postgres whenever NATS hints at a change, and once a second regardless. It
// returns nil when the investigation has ended, stop has fired, or the server is closing.
func (s *Server) follow(ctx context.Context, who analyst.Identity, id string, after int, stop <-chan time.Time, f follower) error {
	if !store.IsID(id) {
		_, err := s.Ledger.Get(ctx, who, id)
		return err
	}
	events, unwatch := s.Queue.Watch(who, id) // Before the first read, so that nothing falls between the two.
	defer unwatch()
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()

	for read := true; ; {
		if read {
			summary, steps, err := s.Ledger.Progress(ctx, who, id, after)
			if err == nil {
				err = f.progress(summary, steps)
			} else if store.IsOutage(err) {
				err = nil
			}
			if err != nil || summary.ID != "" && summary.Status.Ended() {
				return err
			}
			after += len(steps)
		}
		var err error
		select {
		case event := <-events:
			read = event.Delta == nil && (event.Step == nil || *event.Step > after)
			if event.Delta != nil && f.delta != nil && event.Delta.Step > after {
				err = f.delta(*event.Delta)
			}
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

// stillAllowed ends a long request whose key has been revoked, or whose token has expired, since it began.
func (s *Server) stillAllowed(ctx context.Context) error {
	if _, err := s.Auth.Identify(ctx, callerOf(ctx).authorization); analyst.CodeOf(err) == analyst.CodeUnauthorized {
		return err
	}
	return nil
}

// await returns an investigation as soon as it has ended, or as it stands after wait.
func (s *Server) await(ctx context.Context, who analyst.Identity, id string, wait time.Duration) (analyst.Investigation, error) {
	if wait > 0 {
		ignore := follower{progress: func(analyst.Summary, []analyst.Step) error { return nil }}
		if err := s.follow(ctx, who, id, math.MaxInt32, time.After(wait), ignore); err != nil {
			return analyst.Investigation{}, err
		}
	}
	return s.Ledger.Get(ctx, who, id)
}
