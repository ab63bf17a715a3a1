package worker

import (
	"cmp"
	"context"
	"errors"
	"time"

	"analyst/internal/ledger"
)

// One user may fill every slot. If they fill them with slow queries, most of which only wait for a connection, another
// user's question would wait for minutes. So such an attempt is handed back, and its slot goes to that question.
// An attempt that waits for the model is never stopped, since its reply is being paid for.
const (
	yieldEvery = 100 * time.Millisecond
	// yieldAfter is how long both must have waited. By then a worker with a free slot would have taken the question.
	yieldAfter = 200 * time.Millisecond
	// yieldLead is how many more slots a user must hold than the one yielded to, or the two would only swap.
	yieldLead = 2
)

var errYielded = errors.New("the slot is wanted by another user")

func (w *Worker) shareSlots(ctx context.Context) {
	for pause(ctx, yieldEvery) {
		if len(w.slots) < cap(w.slots) || !w.holds.anyMayYield() {
			continue
		}
		waiting, _ := w.Ledger.Waiting(ctx, yieldAfter, batch) // An outage is logged where leases are renewed.
		w.holds.yieldTo(waiting)
	}
}

func (h *hold) mayYield() bool {
	return h.queries > 0 && h.heir == nil && time.Since(h.since) >= yieldAfter
}

func (h *holds) anyMayYield() bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	for _, held := range h.all {
		if held.mayYield() {
			return true
		}
	}
	return false
}

// yieldTo finds a slot for each waiting investigation whose user holds too few.
func (h *holds) yieldTo(waiting []ledger.Waiting) {
	h.mutex.Lock()
	defer h.mutex.Unlock()

	slots, provided := map[string]int{}, map[string]bool{}
	for attempt, held := range h.all {
		if held.heir == nil {
			slots[attempt.Owner.Person()]++
		} else {
			slots[held.heir.Owner.Person()]++
			provided[held.heir.ID] = true
		}
	}
	giver := h.nextToYield(slots)
	for _, heir := range waiting {
		if giver == nil {
			return
		}
		if provided[heir.ID] || slots[giver.Owner.Person()] < slots[heir.Owner.Person()]+yieldLead {
			continue
		}
		h.all[giver].heir = &heir
		h.all[giver].stop(errYielded)
		slots[giver.Owner.Person()]--
		slots[heir.Owner.Person()]++
		giver = h.nextToYield(slots)
	}
}

// nextToYield picks, of the user who holds most, the attempt that came to the warehouse last and so has least to lose.
func (h *holds) nextToYield(slots map[string]int) (next *ledger.Attempt) {
	comesFirst := func(a, b *ledger.Attempt) bool {
		return cmp.Or(slots[a.Owner.Person()]-slots[b.Owner.Person()], h.all[a].since.Compare(h.all[b].since)) > 0
	}
	for attempt, held := range h.all {
		if held.mayYield() && (next == nil || comesFirst(attempt, next)) {
			next = attempt
		}
	}
	return next
}
