package notify

import (
	"context"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"go.uber.org/zap"

	"analyst/internal/budget"
	"analyst/internal/ledger"
	"analyst/internal/panics"
	"analyst/internal/telemetry"
)

const (
	// maxSending is per worker. One destination that hangs takes at most maxSendingToOne of them.
	maxSending      = 16
	maxSendingToOne = 4
	// maxRest is the longest that one Retry-After holds back a destination's other deliveries.
	maxRest = time.Minute
	// contendedPause follows a round in which another worker had the delivery that was due.
	contendedPause = 50 * time.Millisecond
)

// Config is a dispatcher's parts and settings.
type Config struct {
	Pool      *pgxpool.Pool
	Ledger    *ledger.Ledger
	Senders   map[Kind]Sender
	Log       *zap.Logger
	Telemetry *telemetry.Telemetry
	Budget    *budget.Budget
	// Lease is how long a silent worker keeps a delivery.
	Lease time.Duration
	// PublicURL may be empty.
	PublicURL string
}

// Dispatcher empties the outbox. Every worker has one. It needs nothing of NATS, so refilling that sends nothing.
type Dispatcher struct {
	Config
	wake   chan struct{}
	drawer Drawer

	mutex sync.Mutex
	// sending and restUntil are by a destination's key.
	sending   map[string]int
	restUntil map[string]time.Time
}

// NewDispatcher returns one that is ready to Run.
func NewDispatcher(config Config) *Dispatcher {
	return &Dispatcher{
		Config: config, wake: make(chan struct{}, 1), sending: map[string]int{}, restUntil: map[string]time.Time{},
	}
}

// Wake says that the outbox may have something new, which would otherwise be found within a third of a lease.
func (d *Dispatcher) Wake() {
	select {
	case d.wake <- struct{}{}:
	default:
	}
}

// Run begins attempts until fetching ends, and returns when they have ended, which they do with working at the latest.
func (d *Dispatcher) Run(fetching, working context.Context) {
	var attempts sync.WaitGroup
	defer attempts.Wait()
	start := func(a *attempt) {
		d.count(a, 1)
		attempts.Go(func() {
			defer d.Wake()
			defer d.count(a, -1)
			_ = panics.Catch(working, func() error { d.try(working, a); return nil })
		})
	}

	failing := false
	for fetching.Err() == nil {
		wait, err := d.round(fetching, start)
		if err != nil && !failing && fetching.Err() == nil {
			d.Log.Warn("cannot read the outbox", zap.Error(err))
		}
		failing = err != nil
		select {
		case <-time.After(wait):
		case <-d.wake:
		case <-fetching.Done():
		}
	}
}

// round starts what is due and has room, and returns how long to wait.
func (d *Dispatcher) round(ctx context.Context, start func(*attempt)) (time.Duration, error) {
	idle := d.Lease / 3
	for {
		busy, hasRoom := d.busy()
		if !hasRoom {
			return idle, nil
		}
		wait, err := d.untilDue(ctx, busy, idle)
		if err != nil {
			return idle, err
		}
		if wait > 0 {
			return wait, nil
		}
		a, err := d.claim(ctx, busy)
		if err != nil {
			return idle, err
		}
		if a == nil {
			return contendedPause, nil
		}
		start(a)
	}
}

// busy returns the destinations that are to be sent nothing more just now.
func (d *Dispatcher) busy() (keys []string, hasRoom bool) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	keys, total := []string{}, 0
	for key, count := range d.sending {
		total += count
		if count >= maxSendingToOne {
			keys = append(keys, key)
		}
	}
	for key, until := range d.restUntil {
		if time.Now().Before(until) {
			keys = append(keys, key)
		}
	}
	return keys, total < maxSending
}

func (d *Dispatcher) count(a *attempt, change int) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.sending[a.key()] += change
}

func (d *Dispatcher) rest(a *attempt, wait time.Duration) {
	wait = min(wait, maxRest)
	d.mutex.Lock()
	defer d.mutex.Unlock()
	d.restUntil[a.key()] = time.Now().Add(wait)
	time.AfterFunc(wait, d.Wake)
}
