package worker

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"analyst/internal/ledger"
)

// holds are the attempts that a worker is running.
type holds struct {
	mutex sync.Mutex
	all   map[*ledger.Attempt]*hold
	// jobs counts the attempts, and the claims that may yet become one.
	jobs int
}

type hold struct {
	stop context.CancelCauseFunc
	// queries counts those that are running or waiting for a connection, and since is when the first began.
	queries int
	since   time.Time
	// heir gets the slot once the attempt, which has been told to yield, has stopped.
	heir *ledger.Waiting
}

// takeJob notes a claim, and then its attempt, until done is called.
func (h *holds) takeJob() (done func()) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.jobs++
	return func() {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		h.jobs--
	}
}

// mayBeScheduled counts the jobs that are not known to be live questions.
func (h *holds) mayBeScheduled() int {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	count := h.jobs
	for attempt := range h.all {
		if !attempt.Scheduled {
			count--
		}
	}
	return count
}

func (h *holds) add(attempt *ledger.Attempt, stop context.CancelCauseFunc) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.all == nil {
		h.all = map[*ledger.Attempt]*hold{}
	}
	h.all[attempt] = &hold{stop: stop}
}

// remove returns the investigation that the attempt has yielded to, or "".
func (h *holds) remove(attempt *ledger.Attempt) (heir string) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if waiting := h.all[attempt].heir; waiting != nil {
		heir = waiting.ID
	}
	delete(h.all, attempt)
	return heir
}

func (h *holds) attempts() []*ledger.Attempt {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return slices.Collect(maps.Keys(h.all))
}

func (h *holds) stop(attempt *ledger.Attempt, cause error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if held := h.all[attempt]; held != nil {
		held.stop(cause)
	}
}

// querying notes that an attempt waits for its warehouse, until done is called.
func (h *holds) querying(attempt *ledger.Attempt) (done func()) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	held := h.all[attempt]
	if held.queries == 0 {
		held.since = time.Now()
	}
	held.queries++
	return func() {
		h.mutex.Lock()
		defer h.mutex.Unlock()
		held.queries--
	}
}
