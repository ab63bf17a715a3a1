package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// paceCollector lets garbage grow to 48 MiB, or to a third of what is live. Go's own rule, of all that is live, collects
// many times a second while the heap is small, and doubles it when thousands of investigations are waiting.
func paceCollector(ctx context.Context) {
	const leastGarbage, leastPercent, mostPercent = 48 << 20, 33, 800
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	for last := 0; os.Getenv("GOGC") == ""; {
		metrics.Read(samples)
		live := 1 + samples[0].Value.Uint64() + samples[1].Value.Uint64()
		if percent := int(min(mostPercent, max(leastPercent, 100*leastGarbage/live))); percent != last {
			debug.SetGCPercent(percent)
			last = percent
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return
		}
	}
}
