package store

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	maxRiders = 64
	// maxLaneWait is how long a batch waits for a lane that is held up, before it goes alone.
	maxLaneWait   = 100 * time.Millisecond
	sharedTimeout = 10 * time.Second
)

// Lane lets batches share a round trip and a commit, which cost more than small statements do. A batch goes at once
// if the lane is free, and otherwise with all the others that came meanwhile.
//
// Each batch is still all or nothing, and Send returns only after its commit. If the server refuses a shared
// transaction, or it meets a lock, every batch in it is sent again alone. So a batch's callbacks may run twice.
type Lane struct {
	pool    *pgxpool.Pool
	mutex   sync.Mutex
	busy    bool
	waiting []*rider
}

type rider struct {
	batch *pgx.Batch
	done  chan error
}

var errGoAlone = errors.New("the batch must be sent alone")

// NewLane returns a lane to a database.
func NewLane(pool *pgxpool.Pool) *Lane { return &Lane{pool: pool} }

// Send runs a batch, with its callbacks.
func (l *Lane) Send(ctx context.Context, batch *pgx.Batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	l.mutex.Lock()
	if !l.busy {
		l.busy = true
		l.mutex.Unlock()
		defer l.next()
		return l.pool.SendBatch(ctx, batch).Close()
	}
	r := &rider{batch, make(chan error, 1)}
	l.waiting = append(l.waiting, r)
	l.mutex.Unlock()

	impatient := time.AfterFunc(maxLaneWait, func() {
		l.mutex.Lock()
		defer l.mutex.Unlock()
		if i := slices.Index(l.waiting, r); i >= 0 {
			l.waiting = slices.Delete(l.waiting, i, i+1)
			r.done <- errGoAlone
		}
	})
	defer impatient.Stop()
	// Not ctx: once under way, the callbacks write to the caller's variables.
	if err := <-r.done; !errors.Is(err, errGoAlone) {
		return err
	}
	return l.pool.SendBatch(ctx, batch).Close()
}

// next frees the lane, or sends off those that wait.
func (l *Lane) next() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	count := min(maxRiders, len(l.waiting))
	riders := l.waiting[:count:count]
	if l.waiting, l.busy = l.waiting[count:], count > 0; l.busy {
		go func() {
			err := l.sendTogether(riders)
			l.next()
			for _, r := range riders {
				r.done <- err
			}
		}()
	}
}

func (l *Lane) sendTogether(riders []*rider) error {
	shared := &pgx.Batch{}
	// Holding many rows, it must not wait for one: that would stall the others, and invite deadlock.
	shared.Queue("SELECT set_config('lock_timeout', '20ms', true)")
	for _, r := range riders {
		for _, queued := range r.batch.QueuedQueries {
			shared.Queue(queued.SQL, queued.Arguments...).Fn = queued.Fn
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), sharedTimeout)
	defer cancel()
	err := l.pool.SendBatch(ctx, shared).Close()
	// Only the server's own refusal proves that nothing was committed.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.SeverityUnlocalized == "ERROR" {
		return errGoAlone
	}
	return err
}
