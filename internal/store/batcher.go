package store

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst/internal/panics"
)

const (
	// maxSharedBytes fits a socket's buffer. The server runs each statement as it arrives, so a process that froze
	// halfway through a longer write would hold the locks of the first.
	maxSharedBytes = 64 << 10
	// maxTurn is how long one round trip may hold up the next.
	maxTurn       = 20 * time.Millisecond
	sharedTimeout = 10 * time.Second
)

// Batcher lets batches share a round trip and a commit, which cost more than small statements do. A batch goes at once
// if no other is under way, and otherwise with all those that came meanwhile. That nearly doubles a busy service's
// throughput.
//
// Each batch is still all or nothing, and Send returns only after its commit. If the server refuses a shared
// transaction, or it meets a lock, every batch in it is sent again alone. So a batch's callbacks may run twice.
type Batcher struct {
	pool      *pgxpool.Pool
	onlyReads bool
	mutex     sync.Mutex
	busy      bool
	waiting   []*pending
}

type pending struct {
	batch *pgx.Batch
	bytes int
	done  chan error
}

var errSendAlone = errors.New("the batch must be sent alone")

// NewBatcher returns a batcher to a database.
func NewBatcher(pool *pgxpool.Pool) *Batcher { return &Batcher{pool: pool} }

// NewReadBatcher returns a batcher for batches that change nothing, and so can be repeated after any error.
func NewReadBatcher(pool *pgxpool.Pool) *Batcher { return &Batcher{pool: pool, onlyReads: true} }

func sizeOf(batch *pgx.Batch) (bytes int) {
	const perStatement = 500
	var add func(argument any)
	add = func(argument any) {
		switch argument := argument.(type) {
		case string:
			bytes += len(argument)
		case []byte:
			bytes += len(argument)
		case pgx.NamedArgs:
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
func (b *Batcher) Send(ctx context.Context, batch *pgx.Batch) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	containPanics(ctx, batch)
	p := &pending{batch, sizeOf(batch), make(chan error, 1)}
	if p.bytes > maxSharedBytes {
		return b.pool.SendBatch(ctx, batch).Close()
	}
	b.mutex.Lock()
	if !b.busy {
		b.busy = true
		b.mutex.Unlock()
		defer b.hold()()
		return b.pool.SendBatch(ctx, batch).Close()
	}
	b.waiting = append(b.waiting, p)
	b.mutex.Unlock()

	// Not ctx: once under way, the callbacks write to the caller's variables.
	if err := <-p.done; !errors.Is(err, errSendAlone) {
		return err
	}
	return b.pool.SendBatch(ctx, batch).Close()
}

// containPanics turns a callback's panic into its error. A shared batch runs in a goroutine that no caller can
// recover in, and the pool would never get back the connection of one sent alone.
func containPanics(ctx context.Context, batch *pgx.Batch) {
	for _, queued := range batch.QueuedQueries {
		if callback := queued.Fn; callback != nil {
			queued.Fn = func(results pgx.BatchResults) error {
				return panics.Catch(ctx, func() error { return callback(results) })
			}
		}
	}
}

// hold keeps the batcher until release is called, or for maxTurn if that is sooner.
func (b *Batcher) hold() (release func()) {
	timer := time.AfterFunc(maxTurn, b.next)
	return func() {
		if timer.Stop() {
			b.next()
		}
	}
}

// next frees the batcher, or sends off those that wait.
func (b *Batcher) next() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	count := 0
	for bytes := 0; count < len(b.waiting) && bytes+b.waiting[count].bytes <= maxSharedBytes; count++ {
		bytes += b.waiting[count].bytes
	}
	group := b.waiting[:count:count]
	b.waiting, b.busy = b.waiting[count:], count > 0
	if b.busy {
		go func() {
			release := b.hold()
			err := b.sendTogether(group)
			release()
			for _, p := range group {
				p.done <- err
			}
		}()
	}
}

func (b *Batcher) sendTogether(group []*pending) error {
	shared := &pgx.Batch{}
	// Holding many rows, it must not wait for one: that would stall the others, and invite deadlock.
	shared.Queue("SELECT set_config('lock_timeout', '20ms', true)")
	for _, p := range group {
		for _, queued := range p.batch.QueuedQueries {
			shared.Queue(queued.SQL, queued.Arguments...).Fn = queued.Fn
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), sharedTimeout)
	defer cancel()
	err := b.pool.SendBatch(ctx, shared).Close()
	// Only the server's own refusal proves that nothing was committed.
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	isRefused := answered && refusal.SeverityUnlocalized == "ERROR"
	if isRefused || err != nil && b.onlyReads {
		return errSendAlone
	}
	return err
}
