// Package sandbox runs DuckDB in child processes, since its own limit on memory is soft and a fault in it would end
// the worker. A child is this program again. Package engine is its side, and the only one that links DuckDB.
package sandbox

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"analyst/internal/budget"
	"analyst/internal/fair"
)

const (
	// LeastMemory is what DuckDB needs to be of use.
	LeastMemory = 256 << 20
	// AtOnce is how many children share the memory.
	AtOnce = 2
	// idleTime is how long a child is kept for the next query.
	idleTime = time.Minute
	// A child that holds more than a third of its memory is not given another database.
	leftoverShare = 3
)

// Pool lends children, within the part of a worker's memory that is theirs.
type Pool struct {
	memory *fair.Semaphore
	// each is the limit of one child, and all that of a child which runs alone.
	each, all int64
	folder    folder

	mutex    sync.Mutex
	idle     []*Child
	lent     int
	isClosed bool
}

// NewPool starts no child until one is needed.
func NewPool(memory *budget.Budget) *Pool {
	semaphore, bytes := memory.Children()
	return &Pool{memory: semaphore, each: max(LeastMemory, bytes/AtOnce), all: max(LeastMemory, bytes)}
}

// Folder returns one for temporary files, which goes when the pool closes.
func (p *Pool) Folder() (string, error) { return p.folder.path() }

// Borrow waits for its user's turn. It prefers a child that has the database open already.
func (p *Pool) Borrow(ctx context.Context, wanted Database) (*Child, error) {
	return p.borrow(ctx, p.each, wanted)
}

// BorrowAll waits until one child can have the memory of all.
func (p *Pool) BorrowAll(ctx context.Context) (*Child, error) {
	return p.borrow(ctx, p.all, Database{})
}

func (p *Pool) borrow(ctx context.Context, limit int64, wanted Database) (*Child, error) {
	hold, err := p.memory.Acquire(ctx, budget.UserOf(ctx), limit)
	if err != nil {
		return nil, err
	}
	child, err := p.takeIdle(limit, wanted)
	if child == nil && err == nil {
		child, err = p.start(ctx, limit)
	}
	if err != nil {
		p.giveBack(nil)
		hold.Release()
		return nil, err
	}
	child.hold = hold
	return child, nil
}

// takeIdle returns nil if a new child is needed, for which it has then made room.
func (p *Pool) takeIdle(limit int64, wanted Database) (*Child, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lent++
	if p.isClosed {
		return nil, errors.New("the worker is stopping")
	}

	p.idle = slices.DeleteFunc(p.idle, (*Child).hasExited)
	at := slices.IndexFunc(p.idle, func(c *Child) bool { return c.has(wanted) })
	if at < 0 {
		at = slices.IndexFunc(p.idle, func(c *Child) bool { return c.residentBytes < p.each/leftoverShare })
	}
	if at >= 0 && limit == p.each {
		child := p.idle[at]
		p.idle = slices.Delete(p.idle, at, at+1)
		child.retirement.Stop()
		return child, nil
	}
	for len(p.idle) > 0 && int64(len(p.idle)+p.lent-1)*p.each+limit > p.all {
		p.idle[0].kill()
		p.idle = p.idle[1:]
	}
	return nil, nil
}

func (p *Pool) giveBack(child *Child) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lent--
	switch {
	case child == nil:
	case p.isClosed || child.limit != p.each || child.hasExited():
		child.kill()
	default:
		p.idle = append(p.idle, child)
		child.retirement = time.AfterFunc(idleTime, func() { p.retire(child) })
	}
}

func (p *Pool) retire(child *Child) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if at := slices.Index(p.idle, child); at >= 0 {
		p.idle = slices.Delete(p.idle, at, at+1)
		child.kill()
	}
}

// Close ends the idle children, and the others as they come back.
func (p *Pool) Close() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, child := range p.idle {
		child.retirement.Stop()
		child.kill()
	}
	p.idle, p.isClosed = nil, true
	p.folder.remove()
}
