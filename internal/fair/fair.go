// Package fair shares something scarce, such as connections or memory, among the users who want it.
package fair

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// modestShare is how many owners who hold little have room in the spare part at once.
const modestShare = 4

// Semaphore serves first the owner who holds least, and equals in turn. It keeps a spare part from those who hold
// much already, so that a newcomer need not wait for their work to end.
type Semaphore struct {
	capacity, spare int64

	mutex sync.Mutex
	used  int64
	held  map[string]int64
	// queues has one entry for each owner who waits. The one served longest ago comes first.
	queues []*queue
}

type queue struct {
	owner   string
	waiters []*waiter
}

type waiter struct {
	amount  int64
	granted chan struct{}
}

// New returns a semaphore. The spare part is within the capacity.
func New(capacity, spare int64) *Semaphore {
	return &Semaphore{capacity: capacity, spare: spare, held: map[string]int64{}}
}

// Used is how much is held just now.
func (s *Semaphore) Used() int64 {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.used
}

// Acquire waits for an amount. More than the capacity counts as all of it.
func (s *Semaphore) Acquire(ctx context.Context, owner string, amount int64) (*Hold, error) {
	w := &waiter{amount: min(amount, s.capacity), granted: make(chan struct{})}
	s.mutex.Lock()
	s.enqueue(owner, w)
	s.serve()
	s.mutex.Unlock()

	select {
	case <-w.granted:
		return &Hold{semaphore: s, owner: owner, amount: w.amount}, nil
	case <-ctx.Done():
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	select {
	case <-w.granted:
		s.add(owner, -w.amount)
	default:
		s.dequeue(owner, w)
	}
	s.serve()
	return nil, context.Cause(ctx)
}

func (s *Semaphore) queueOf(owner string) int {
	return slices.IndexFunc(s.queues, func(q *queue) bool { return q.owner == owner })
}

func (s *Semaphore) enqueue(owner string, w *waiter) {
	if i := s.queueOf(owner); i >= 0 {
		s.queues[i].waiters = append(s.queues[i].waiters, w)
	} else {
		s.queues = append(s.queues, &queue{owner, []*waiter{w}})
	}
}

// dequeue removes a waiter, and sends its owner to the back.
func (s *Semaphore) dequeue(owner string, w *waiter) {
	i := s.queueOf(owner)
	q := s.queues[i]
	s.queues = slices.Delete(s.queues, i, i+1)
	q.waiters = slices.DeleteFunc(q.waiters, func(other *waiter) bool { return other == w })
	if len(q.waiters) > 0 {
		s.queues = append(s.queues, q)
	}
}

// serve stops at the first waiter that does not fit, so that small requests cannot starve a large one.
func (s *Semaphore) serve() {
	for len(s.queues) > 0 {
		next := slices.MinFunc(s.queues, func(a, b *queue) int { return cmp.Compare(s.held[a.owner], s.held[b.owner]) })
		w := next.waiters[0]
		if !s.fits(next.owner, w.amount) {
			return
		}
		s.dequeue(next.owner, w)
		s.add(next.owner, w.amount)
		close(w.granted)
	}
}

func (s *Semaphore) isModest(owner string, amount int64) bool {
	return s.held[owner] == 0 || s.held[owner]+amount <= s.spare/modestShare
}

func (s *Semaphore) fits(owner string, amount int64) bool {
	if s.isModest(owner, amount) {
		return s.used+amount <= s.capacity
	}
	return s.used+amount <= s.capacity-s.spare
}

func (s *Semaphore) add(owner string, amount int64) {
	s.used += amount
	s.held[owner] += amount
	if s.held[owner] == 0 {
		delete(s.held, owner)
	}
}
