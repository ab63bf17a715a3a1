package app

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/dustin/go-humanize"

	"analyst/internal/budget"
)

// The usual limits on a process's memory, which are also the chart's.
const (
	DefaultAPIMemory    Bytes = 512 << 20
	DefaultWorkerMemory Bytes = 2 << 30
	leastMemory         Bytes = 128 << 20
)

// Bytes is a size such as 512Mi or 2GB.
type Bytes int64

// UnmarshalText reads a setting.
func (b *Bytes) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	*b = Bytes(size)
	if err != nil || *b < leastMemory {
		return fmt.Errorf("%q is not a size such as 2Gi, of at least %s", text, humanize.IBytes(uint64(leastMemory)))
	}
	return nil
}

// heapPercent is the part of a process's memory that Go may fill. The rest is for the program and for SQLite's heap.
const heapPercent = 70

// LimitMemory has the collector keep this process within its memory, unless Go's own variables say otherwise.
func LimitMemory(ctx context.Context, limit Bytes) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(limit) / 100 * heapPercent)
	}
	if os.Getenv("GOGC") == "" {
		go paceCollector(ctx)
	}
}

// paceCollector lets garbage grow to 48 MiB, or to a third of what is live. Go's own rule, of all that is live, collects
// many times a second while the heap is small, and takes a third more memory when thousands of investigations wait.
func paceCollector(ctx context.Context) {
	const (
		leastGarbage              = 48 << 20
		leastPercent, mostPercent = 33, 800
		paceEvery                 = 250 * time.Millisecond
	)
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/stack:bytes"}}
	last := 0
	for {
		metrics.Read(samples)
		live := 1 + samples[0].Value.Uint64() + samples[1].Value.Uint64()
		percent := int(min(mostPercent, max(leastPercent, 100*leastGarbage/live)))
		if percent != last {
			debug.SetGCPercent(percent)
			last = percent
		}
		select {
		case <-time.After(paceEvery):
		case <-ctx.Done():
			return
		}
	}
}

func (s *Service) watchBudget(process string, memory *budget.Budget) *budget.Budget {
	s.telemetry.Gauge("analyst_"+process+"_memory_charged_bytes", "The part of the memory budget that work holds.",
		func() float64 { return float64(memory.Used()) })
	return memory
}
