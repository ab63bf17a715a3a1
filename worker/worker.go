// Package worker claims investigations, holds their leases, runs the agent on them and settles how they end.
package worker

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.uber.org/zap"

	"analyst/agent"
	"analyst/internal/budget"
	"analyst/internal/delivery"
	"analyst/internal/files"
	"analyst/internal/ledger"
	"analyst/internal/notify"
	"analyst/internal/panics"
	"analyst/internal/queue"
	"analyst/internal/reviewed"
	"analyst/internal/schedule"
	"analyst/internal/telemetry"
	"analyst/internal/warehouse"
	"analyst/memory"
)

const (
	// settleTime is how long attempts have, after the grace period, to hand their work back.
	settleTime = 3 * time.Second
	retryPause = 250 * time.Millisecond
)

// upkeep stands for a user in the charges for the worker's own work.
const upkeep = ""

// Warehouse is one login, with what is known about it.
type Warehouse struct {
	warehouse.Warehouse
	agent.Library
	// Keeper may be nil.
	Keeper
}

// Config is a worker's parts and settings.
type Config struct {
	Ledger     *ledger.Ledger
	Memories   *memory.Store
	Reviewed   *reviewed.Store
	Files      *files.Store
	Schedules  *schedule.Store
	Outbox     *notify.Dispatcher
	Scratch    warehouse.Scratch
	Queue      *queue.Queue
	Agent      *agent.Agent
	Warehouses map[string]Warehouse
	Log        *zap.Logger
	Telemetry  *telemetry.Telemetry
	Budget     *budget.Budget

	Concurrency int
	Lease       time.Duration
	// Grace is how long current steps may take to finish once the worker is told to stop.
	Grace time.Duration
	// Patience is how long an investigation waits for an outage to pass.
	Patience time.Duration
	// FailUnreachable does not wait for a server that cannot be reached at all, or that refuses its login. On a
	// laptop that is a mistake in the settings, and somebody is watching.
	FailUnreachable bool
	// Retention is the age at which sessions are deleted. Zero keeps them.
	Retention time.Duration
}

// Worker runs investigations until it is told to stop.
type Worker struct {
	Config
	courier     delivery.Courier
	logins      map[string]*login
	holds       holds
	published   published
	serveTables func(context.Context)
	serveFiles  func(context.Context)
	// slots and suspect are semaphores, for attempts and for the one suspect among them.
	slots, suspect chan struct{}
	attempts       sync.WaitGroup
	// runEnded wakes startTicks.
	runEnded chan struct{}
}

// New returns a worker that is ready to Run.
func New(config Config) (*Worker, error) {
	w := &Worker{
		Config:  config,
		courier: delivery.Courier{Ledger: config.Ledger, Queue: config.Queue, Log: config.Log},
		slots:   make(chan struct{}, config.Concurrency), suspect: make(chan struct{}, 1),
		runEnded: make(chan struct{}, 1),
	}
	w.logins = map[string]*login{}
	for name, opened := range config.Warehouses {
		w.logins[name] = &login{Warehouse: opened, shared: warehouse.Share(opened)}
		w.logins[name].kept.turn = make(chan struct{}, 1)
	}
	w.observe()
	var err error
	if w.serveFiles, err = config.Queue.ServeFiles(w.readFile); err != nil {
		return nil, err
	}
	w.serveTables, err = config.Queue.ServeWarehouses(w.searchTables)
	return w, err
}

// phases are a worker's contexts, which end in this order when it stops.
type phases struct {
	fetching, working, settling context.Context
}

var errStopping = errors.New("the worker is stopping")

// Run works until ctx ends. It then takes no more jobs, gives current steps the grace period, and hands back the rest.
func (w *Worker) Run(ctx context.Context) {
	ctx = w.Budget.For(w.Telemetry.ReportPanics(ctx, w.Log), upkeep)
	settling, stopSettling := context.WithCancel(context.WithoutCancel(ctx))
	working, stopWorking := context.WithCancelCause(settling)
	defer stopWorking(nil)

	var background sync.WaitGroup
	background.Go(func() { panics.Restart(settling, w.keepLeases) })
	background.Go(func() { panics.Restart(settling, w.confirmPublished) })
	background.Go(func() { panics.Restart(ctx, w.sweepInTurn) })
	background.Go(func() { panics.Restart(ctx, w.shareSlots) })
	background.Go(func() { panics.Restart(ctx, w.recheckLogins) })
	background.Go(func() { panics.Restart(ctx, w.applyRetention) })
	background.Go(func() { panics.Restart(ctx, w.tendSpending) })
	background.Go(func() { panics.Restart(ctx, w.serveTables) })
	background.Go(func() { panics.Restart(ctx, w.serveFiles) })
	background.Go(func() { panics.Restart(ctx, w.deleteUnattachedFiles) })
	background.Go(func() { panics.Restart(ctx, w.startTicks) })
	w.attempts.Go(func() { panics.Restart(ctx, func(context.Context) { w.Outbox.Run(ctx, working) }) })
	panics.Restart(ctx, func(context.Context) { w.fetch(phases{ctx, working, settling}) })

	defer time.AfterFunc(w.Grace, func() { stopWorking(errStopping) }).Stop()
	defer time.AfterFunc(w.Grace+settleTime, stopSettling).Stop()
	w.attempts.Wait()
	stopSettling()
	background.Wait()
}

// fetch never asks for more jobs than it has free slots, so no job waits here while another worker is idle.
func (w *Worker) fetch(p phases) {
	puller := w.Queue.Puller(w.Lease / 3)
	failing := false
	for p.fetching.Err() == nil {
		select {
		case w.slots <- struct{}{}:
			<-w.slots // Only this goroutine fills slots, so one is still free.
		case <-p.fetching.Done():
			return
		}
		wanted := cap(w.slots) - len(w.slots)
		if w.isRefusedEverywhere() {
			// It still takes a job now and then. If no worker can do it, its user then learns why.
			pause(p.fetching, time.Second)
			wanted = 1
		}
		err := puller.Pull(p.fetching, wanted, func(job queue.Job) {
			w.slots <- struct{}{}
			w.attempts.Go(func() {
				defer func() { <-w.slots }()
				w.take(p, job)
			})
		})
		if err != nil && !failing && p.fetching.Err() == nil {
			w.Log.Warn("cannot take jobs; trying again until NATS answers", zap.Error(err))
		}
		if failing = err != nil; failing {
			pause(p.fetching, retryPause)
		}
	}
}

// pause waits, and reports whether ctx is still live.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
