package fair

// Hold is a part of a semaphore. Any goroutine may use it, and a nil one holds nothing.
type Hold struct {
	semaphore *Semaphore
	owner     string
	amount    int64
	released  bool
}

// Open returns a hold of nothing yet.
func (s *Semaphore) Open(owner string) *Hold { return &Hold{semaphore: s, owner: owner} }

// TryGrow adds an amount if there is room now. A hold that is alone always grows, since waiting could not help it.
func (h *Hold) TryGrow(amount int64) bool {
	s := h.semaphore
	s.mutex.Lock()
	defer s.mutex.Unlock()

	isInTurn := len(s.queues) == 0 || s.isModest(h.owner, amount)
	hasRoom := s.used == h.amount || isInTurn && s.fits(h.owner, amount)
	if h.released || !hasRoom {
		return false
	}
	h.amount += amount
	s.add(h.owner, amount)
	return true
}

// ShrinkTo gives back whatever is held beyond an amount.
func (h *Hold) ShrinkTo(amount int64) { h.giveBack(amount, false) }

// Release gives back everything. Calling it again does nothing.
func (h *Hold) Release() { h.giveBack(0, true) }

func (h *Hold) giveBack(kept int64, forGood bool) {
	if h == nil {
		return
	}
	s := h.semaphore
	s.mutex.Lock()
	defer s.mutex.Unlock()

	h.released = h.released || forGood
	if h.amount > kept {
		s.add(h.owner, kept-h.amount)
		h.amount = kept
		s.serve()
	}
}
