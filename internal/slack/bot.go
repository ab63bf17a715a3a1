// Package slack takes questions in Slack, over Socket Mode, and answers them there.
//
// An event is acknowledged once its question is in PostgreSQL. All else is done in short steps on that row, so a
// restart loses nothing, and several processes can share the work.
package slack

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"analyst/internal/ledger"
	"analyst/internal/notify"
	"analyst/internal/panics"
	"analyst/internal/queue"
	"analyst/internal/slack/webapi"
	"analyst/internal/telemetry"
)

const (
	concurrentSteps = 8
	stepTimeout     = 40 * time.Second
	// grace is how long the steps under way may take once the process is told to stop.
	grace       = 10 * time.Second
	saveTimeout = 2 * time.Second
	pollEvery   = 500 * time.Millisecond
	forgetEvery = time.Hour

	// Progress takes at most 20 of the 50 edits a minute that Slack allows, which leaves the rest to answers.
	progressEvery = 3 * time.Second
	progressBurst = 3

	// An investigation is looked at less often as it ages, by this share of its age, within these bounds.
	ageShare                  = 20
	shortestWait, longestWait = 500 * time.Millisecond, 30 * time.Second
	// After a failure the wait doubles, up to longestRetry. maxFailures in a row take about a day.
	longestRetry = 4 * time.Minute
	maxFailures  = 360
)

// Config is what a Bot needs.
type Config struct {
	Client    *webapi.Client
	Pool      *pgxpool.Pool
	Ledger    *ledger.Ledger
	Queue     *queue.Queue
	Telemetry *telemetry.Telemetry
	Log       *zap.Logger
	MaxQueued int
	// PublicURL is where links lead. Without it, answers have none.
	PublicURL string
}

// Bot is the app, in one workspace.
type Bot struct {
	Config
	inbox inbox
	// workspace and self are the ids that the token belongs to.
	workspace, self string

	isConnected atomic.Bool
	wake        chan struct{}
	progress    *rate.Limiter
	drawer      notify.Drawer
}

// New asks Slack whose token it has.
func New(ctx context.Context, config Config) (*Bot, error) {
	self, err := config.Client.Self(ctx)
	if err != nil {
		return nil, err
	}
	if self.EnterpriseID != "" && self.TeamID == self.EnterpriseID || self.TeamID == "" {
		return nil, fmt.Errorf("the app %s is not installed in one workspace", self.User)
	}
	return &Bot{
		Config: config, inbox: inbox{config.Pool}, workspace: self.TeamID, self: self.UserID,
		wake: make(chan struct{}, 1), progress: rate.NewLimiter(rate.Every(progressEvery), progressBurst),
	}, nil
}

// IsConnected reports whether Slack can send events to this process.
func (b *Bot) IsConnected() bool { return b.isConnected.Load() }

// Run works until ctx ends, or until Slack refuses the app's token.
func (b *Bot) Run(ctx context.Context) error {
	running, stop := context.WithCancel(ctx)
	defer stop()
	working, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()

	socket := b.Client.Socket()
	var loops sync.WaitGroup
	for _, loop := range []func(context.Context){
		func(ctx context.Context) { b.listen(ctx, working, socket) },
		func(ctx context.Context) { b.dispatch(ctx, working) },
	} {
		loops.Go(func() { panics.Restart(running, loop) })
	}
	err := socket.RunContext(running)

	stop()
	b.isConnected.Store(false)
	defer time.AfterFunc(grace, abandon).Stop()
	loops.Wait()
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("open Slack's socket: %w", err)
}

// dispatch starts a step for each question that is due.
func (b *Bot) dispatch(running, working context.Context) {
	var steps sync.WaitGroup
	defer steps.Wait()
	slots := make(chan struct{}, concurrentSteps)
	forgetting := rate.Sometimes{Interval: forgetEvery}
	warning := rate.Sometimes{Interval: time.Minute}

	for running.Err() == nil {
		slots <- struct{}{}
		// A claim that was cut short could leave its question leased to nobody.
		q, found, err := b.inbox.claim(working)
		if found {
			steps.Go(func() {
				b.step(working, q)
				<-slots
			})
			continue
		}
		<-slots

		if err != nil {
			warning.Do(func() { b.Log.Warn("could not read the questions from Slack", zap.Error(err)) })
		}
		forgetting.Do(func() { _ = b.inbox.forget(running) }) // The next time makes up for a failure.
		select {
		case <-b.wake:
		case <-time.After(pollEvery):
		case <-running.Done():
		}
	}
}

// step takes a question as far as it can go now, and settles when to look at it again.
func (b *Bot) step(working context.Context, q question) {
	ctx, cancel := context.WithTimeout(working, stepTimeout)
	defer cancel()
	err := panics.Catch(ctx, func() error { return b.advance(ctx, &q) })

	log := b.Log.With(zap.String("channel", q.Channel), zap.String("investigation_id", q.InvestigationID))
	wait := min(max(q.Age/ageShare, shortestWait), longestWait)
	switch {
	case err == nil:
		q.Failures = 0
	case webapi.RetryAfter(err) > 0:
		wait = webapi.RetryAfter(err)
	case webapi.IsPermanent(err) || q.Failures >= maxFailures:
		log.Error("gave up answering in Slack", zap.Error(err))
		q.State = done
	default:
		log.Warn("could not answer in Slack yet", zap.Error(err))
		wait = retryWait(q.Failures)
		q.Failures++
	}

	saving, cancel := context.WithTimeout(context.WithoutCancel(working), saveTimeout)
	defer cancel()
	if err := b.inbox.release(saving, q, wait); err != nil {
		log.Warn("a step in Slack was not saved, and will be taken again", zap.Error(err))
	}
}

func retryWait(failures int) time.Duration {
	const doublings = 10 // Enough to pass longestRetry, and too few to overflow.
	return min(time.Second<<min(failures, doublings), longestRetry)
}
