package api

import (
	"sync"

	"analyst"
)

// streamCounts counts each user's open streams on this replica.
type streamCounts struct {
	mutex  sync.Mutex
	counts map[analyst.Identity]int
}

func (c *streamCounts) open(who analyst.Identity, limit int) (release func(), err error) {
	who.Warehouse = ""
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.counts[who] >= limit {
		return nil, analyst.Errorf(analyst.CodeTooManyStreams, "you have reached the limit of %d open event streams; close one, or poll", limit)
	}
	if c.counts == nil {
		c.counts = map[analyst.Identity]int{}
	}
	c.counts[who]++
	return func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if c.counts[who]--; c.counts[who] == 0 {
			delete(c.counts, who)
		}
	}, nil
}
