// Package budget shares a process's memory among its users' work. Work is charged for what it uses, and waits
// when there is no room.
//
// The memory is split into pools, so that waiting cannot go in a circle: work that holds a part of one pool only ever
// waits for a later one. A context carries whose work it is. Without that, nothing is limited.
package budget

import (
	"context"

	"analyst/internal/fair"
)

// small is the most that is not worth charging for.
const small = 64 << 10

// Budget is the part of a process's memory that its work may fill.
type Budget struct {
	// kept is for what stays a while: an attempt's steps, or a reply that is being sent.
	kept *fair.Semaphore
	// ahead is for results that are gathered as long as there is room, and inTurn for those that found none.
	ahead, inTurn *fair.Semaphore
	// working is for reading, writing or computing on one large value.
	working *fair.Semaphore
	// children is for the processes that run DuckDB, which have childrenBytes in all.
	children      *fair.Semaphore
	childrenBytes int64
}

// The pools together take half of a process's limit, and a worker's children a quarter. The rest is for garbage,
// catalogs, stacks and SQLite's own heap.

// ForWorker returns the budget of a worker that may use limit bytes in all.
func ForWorker(limit int64) *Budget {
	return &Budget{
		kept: pool(limit, 4), ahead: pool(limit, 3), inTurn: pool(limit, 3), working: pool(limit, 6),
		children: pool(limit, 8), childrenBytes: limit / 32 * 8,
	}
}

// ForAPI returns the budget of an API, which gathers no results.
func ForAPI(limit int64) *Budget {
	return &Budget{
		kept: pool(limit, 4), ahead: pool(limit, 0), inTurn: pool(limit, 0), working: pool(limit, 12),
		children: pool(limit, 0),
	}
}

// pool has some of the 32 parts of a limit. It keeps a quarter of them from users who hold much already.
func pool(limit, parts int64) *fair.Semaphore {
	const allParts, spareShare = 32, 4
	size := limit / allParts * parts
	return fair.New(size, size/spareShare)
}

// Used is how much is charged just now.
func (b *Budget) Used() int64 {
	return b.kept.Used() + b.ahead.Used() + b.inTurn.Used() + b.working.Used() + b.children.Used()
}

// Children returns the pool for child processes, and its size. Its holders wait for no other.
func (b *Budget) Children() (*fair.Semaphore, int64) { return b.children, b.childrenBytes }

type account struct {
	*Budget
	user string
}

type accountKey struct{}

// For returns a context whose work is charged to a user.
func (b *Budget) For(ctx context.Context, user string) context.Context {
	return context.WithValue(ctx, accountKey{}, &account{b, user})
}

func accountOf(ctx context.Context) *account {
	found, _ := ctx.Value(accountKey{}).(*account)
	return found
}

// UserOf returns whose work a context carries, or nothing.
func UserOf(ctx context.Context) string {
	if a := accountOf(ctx); a != nil {
		return a.user
	}
	return ""
}

// Keep opens a hold for what an attempt keeps. An attempt that cannot grow it must give way, and never wait.
func (b *Budget) Keep(user string) *fair.Hold { return b.kept.Open(user) }

// Work waits for room to handle one large value. Its caller must wait for no other part of the budget meanwhile.
func Work(ctx context.Context, bytes int64) (*fair.Hold, error) {
	a := accountOf(ctx)
	if a == nil || bytes <= small {
		return nil, nil
	}
	return a.working.Acquire(ctx, a.user, bytes)
}

// copiesToSend counts a reply itself, its encoding, and the buffer that this grew in.
const copiesToSend = 3

// Load makes a reply, and charges for it until ctx ends. If there is no room, it drops the reply, waits, and makes it
// again. It is for once in a context.
func Load[T any](ctx context.Context, load func() (T, error)) (T, error) {
	var none T
	reply, err := load()
	a := accountOf(ctx)
	if err != nil || a == nil {
		return reply, err
	}
	bytes := SizeOf(reply)
	if bytes <= small {
		return reply, nil
	}
	hold := a.kept.Open(a.user)
	if hold.TryGrow(copiesToSend * bytes) {
		context.AfterFunc(ctx, hold.Release)
		return reply, nil
	}
	if hold, err = a.kept.Acquire(ctx, a.user, copiesToSend*bytes); err != nil {
		return none, err
	}
	context.AfterFunc(ctx, hold.Release)
	return load()
}
