package engine

import (
	"fmt"
	"os"
	"runtime/debug"
	"syscall"
	"time"

	"analyst/internal/sandbox"
)

const (
	// watchEvery is short, since a process can fill a few megabytes in a millisecond.
	watchEvery = 4 * time.Millisecond
	// slackPercent of the limit is left for what is filled between two looks.
	slackPercent = 8
	// Go's heap and DuckDB's buffers are never both large. The rest is for what neither counts.
	heapPercent, buffersPercent = 60, 60
)

// limitMemory ends the process at a limit, for as long as the ticker that it returns is running. A limit of the
// kernel's would count address space, of which Go and DuckDB reserve far more than they use, and macOS enforces none.
func limitMemory(limit int64) *time.Ticker {
	debug.SetMemoryLimit(limit / 100 * heapPercent)
	// If the machine runs out first, Linux is to take this process and not its parent.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	watch := time.NewTicker(watchEvery)
	go func() {
		for range watch.C {
			if residentBytes() > limit/100*(100-slackPercent) {
				syscall.Exit(sandbox.ExitOutOfMemory)
			}
		}
	}()
	return watch
}

// statm stays open, to be read many times a second. It is nil on macOS.
var statm, _ = os.Open("/proc/self/statm")

// residentBytes leaves out the program's own pages, which are shared with the parent. On macOS it is the peak.
func residentBytes() int64 {
	if statm == nil {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
		return usage.Maxrss
	}
	var text [128]byte
	var size, resident, shared int64
	length, _ := statm.ReadAt(text[:], 0)
	_, _ = fmt.Sscan(string(text[:length]), &size, &resident, &shared)
	return (resident - shared) * int64(os.Getpagesize())
}
