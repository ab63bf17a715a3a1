// Package effort bounds a computation on somebody else's input. It counts work, not time, so that a busy machine
// gives the same result as an idle one.
package effort

import "context"

// checkEvery is how much is spent between two looks at the context.
const checkEvery = 1 << 10

// Meter is what one computation may still do. It is for one goroutine.
type Meter struct {
	ctx             context.Context
	left, unchecked int
}

// New returns a meter that is spent after limit units, or once ctx ends.
func New(ctx context.Context, limit int) *Meter {
	return &Meter{ctx: ctx, left: limit, unchecked: checkEvery}
}

// Spend reports whether work of that size may be done. Once it has said no, it always does.
func (m *Meter) Spend(units int) bool {
	m.left -= units
	m.unchecked += units
	if m.unchecked >= checkEvery {
		m.unchecked = 0
		if m.ctx.Err() != nil {
			m.left = -1
		}
	}
	return !m.IsSpent()
}

// IsSpent reports whether some work has been refused.
func (m *Meter) IsSpent() bool { return m.left < 0 }
