package app

// Closers undoes a start-up, last part first.
type Closers []func()

// Add notes how to undo a part that has just started.
func (c *Closers) Add(undo func()) { *c = append(*c, undo) }

// Close undoes all parts. Calling it again does nothing.
func (c *Closers) Close() {
	for len(*c) > 0 {
		last := len(*c) - 1
		(*c)[last]()
		*c = (*c)[:last]
	}
}
