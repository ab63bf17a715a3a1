package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// maxSharedBytes fits a socket's buffer. The server runs each statement as it arrives, so a process that froze
	// halfway through a longer write would hold the locks of the first.
	maxSharedBytes = 64 << 10
	// maxLaneWait is how long one round trip may hold up the next.
	maxLaneWait   = 20 * time.Millisecond
	sharedTimeout = 10 * time.Second
)

// Lane lets batches share a round trip and a commit, which cost more than small statements do. A batch goes at once
// if the lane is free, and otherwise with all the others that came meanwhile.
//
// Each batch is still all or nothing, and Send returns only after its commit. If the server refuses a shared
// transaction, or it meets a lock, every batch in it is sent again alone. So a batch's callbacks may run twice.
type Lane struct {
	pool      *pgxpool.Pool
	onlyReads bool
	mutex     sync.Mutex
	busy      bool
	waiting   []*rider
}

type rider struct {
	batch *pgx.Batch
	bytes int
	done  chan error
}

var errGoAlone = errors.New("the batch must be sent alone")

// NewLane returns a lane to a database.
func NewLane(pool *pgxpool.Pool) *Lane { return &Lane{pool: pool} }

// NewReadLane returns a lane for batches that change nothing, and so can be repeated after any error.
func NewReadLane(pool *pgxpool.Pool) *Lane { return &Lane{pool: pool, onlyReads: true} }

func sizeOf(batch *pgx.Batch) (bytes int) {
	const perStatement = 500
	var add func(argument any)
	add = func(argument any) {
		switch argument := argument.(type) {
		case string:
			bytes += len(argument)
		case []byte:
			bytes += len(argument)
		case Named:
			for _, named := range argument {
				add(named)
			}
		}
	}
	for _, queued := range batch.QueuedQueries {
		for _, argument := range queued.Arguments {
			add(argument)
		}
	}
	return bytes + perStatement*batch.Len()
}

// Send runs a batch, with its callbacks.
func (l *Lane) Send(ctx context.Context, batch *pgx.Batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	r := &rider{batch, sizeOf(batch), make(chan error, 1)}
	if r.bytes > maxSharedBytes {
		return l.pool.SendBatch(ctx, batch).Close()
	}
	l.mutex.Lock()
	if !l.busy {
		l.busy = true
		l.mutex.Unlock()
		defer l.hold()()
		return l.pool.SendBatch(ctx, batch).Close()
	}
	l.waiting = append(l.waiting, r)
	l.mutex.Unlock()

	// Not ctx: once under way, the callbacks write to the caller's variables.
	if err := <-r.done; !errors.Is(err, errGoAlone) {
		return err
	}
	return l.pool.SendBatch(ctx, batch).Close()
}

// hold keeps the lane until release is called, or for maxLaneWait if that is sooner.
func (l *Lane) hold() (release func()) {
	timer := time.AfterFunc(maxLaneWait, l.next)
	return func() {
		if timer.Stop() {
			l.next()
		}
	}
}

// next frees the lane, or sends off those that wait.
func (l *Lane) next() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	count := 0
	for bytes := 0; count < len(l.waiting) && bytes+l.waiting[count].bytes <= maxSharedBytes; count++ {
		bytes += l.waiting[count].bytes
	}
	riders := l.waiting[:count:count]
	if l.waiting, l.busy = l.waiting[count:], count > 0; l.busy {
		go func() {
			release := l.hold()
			err := l.sendTogether(riders)
			release()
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
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.SeverityUnlocalized == "ERROR" || err != nil && l.onlyReads {
		return errGoAlone
	}
	return err
}
