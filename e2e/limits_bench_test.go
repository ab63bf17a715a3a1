package e2e

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/local/demo"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// The chart's limits.
const (
	workerMegabytes = 2048 * 1.048576
	apiMegabytes    = 512 * 1.048576
)

// shapes are results of about 8 MB, and of a tenth of that with a scale of 1.
var shapes = map[string]func(scale int) string{
	"long rows": func(scale int) string {
		return fmt.Sprintf("SELECT repeat(md5(n::text), %d) FROM generate_series(1, 100) n", 250*scale)
	},
	"many cells": func(scale int) string {
		return fmt.Sprintf("SELECT %s n FROM generate_series(1000001, %d) n", strings.Repeat("n, ", 99), 1_000_000+1000*scale)
	},
	"escapes": func(scale int) string { return fmt.Sprintf("SELECT repeat(chr(1), %d)", 800_000*scale) },
}

// reportPeak fails the benchmark if a process has passed its limit.
func reportPeak(b *testing.B, p *process, limit float64) {
	peak := testenv.PeakMegabytes(b, p.Process.Pid)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peak, "peak-MB")
	assert.Less(b, peak, limit)
}

// BenchmarkLimitsOfAWorker runs 64 investigations at once, of 16 large results each.
func BenchmarkLimitsOfAWorker(b *testing.B) {
	for _, load := range []struct {
		shape        string
		scale, calls int
	}{{"long rows", 1, 16}, {"long rows", 10, 16}, {"many cells", 1, 4}, {"many cells", 10, 4}, {"escapes", 10, 1}} {
		b.Run(fmt.Sprintf("%s of %d KB", load.shape, 800*load.scale), func(b *testing.B) {
			calls := modeltest.Query(slices.Repeat([]string{shapes[load.shape](load.scale)}, load.calls)...)
			r := newRig(b, modeltest.Steps(calls, modeltest.Say("Done.")))
			worker := r.startWorker()
			for range inFlight {
				r.submit()
			}
			r.awaitIdle()
			reportPeak(b, worker, workerMegabytes)
			assert.EqualValues(b, inFlight, r.number(`SELECT count(*) FROM analyst.investigations WHERE outcome->>'answer' = 'Done.'`))
			assert.EqualValues(b, inFlight*load.calls, r.number("SELECT count(*) FROM analyst.steps WHERE has_rows"))
			r.exec("TRUNCATE analyst.sessions CASCADE")
		})
	}
}

// BenchmarkLimitsOfTheAPI has 20 clients at once read a large result by each route in turn.
func BenchmarkLimitsOfTheAPI(b *testing.B) {
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		for _, scale := range []int{1, 10} {
			b.Run(fmt.Sprintf("%s of %d KB", shape, 800*scale), func(b *testing.B) {
				r := newRig(b, lookUp)
				r.startWorker()
				user := r.users[0]
				inv := user.Run(shapes[shape](scale))
				require.False(b, inv.Queries[0].Truncated)
				for _, route := range []string{"", "/queries/q1/csv", "/events", "/report"} {
					var clients sync.WaitGroup
					for range 20 {
						clients.Go(func() { r.download(user, address.Investigation(inv.ID)+route) })
					}
					clients.Wait()
				}
				reportPeak(b, r.api, apiMegabytes)
			})
		}
	}
}

func (r *rig) download(user stacktest.User, path string) {
	response, err := user.Open(r.b.Context(), "GET", path, nil, nil)
	if assert.NoError(r.b, err) {
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
		assert.NoError(r.b, err)
	}
}

// BenchmarkLimitsOfStalledReaders has one user leave 60 large responses unread.
func BenchmarkLimitsOfStalledReaders(b *testing.B) {
	const readers = 60
	r := newRig(b, lookUp)
	r.startWorker()
	careless, other := r.users[0], r.users[1]
	theirs, mine := careless.Run(shapes["long rows"](10)), other.Run(shapes["long rows"](10))
	began := time.Now()
	for range readers {
		careless.Stall(address.Investigation(theirs.ID))
	}
	time.Sleep(5 * time.Second)
	asked := time.Now()
	r.download(other, address.Investigation(mine.ID))
	b.ReportMetric(time.Since(asked).Seconds(), "other-user-s")

	for strings.Count(r.api.stderr.String(), "a response was cut short") < readers {
		require.Less(b, time.Since(began), 5*time.Minute, "stalled readers stay")
		time.Sleep(100 * time.Millisecond)
	}
	b.ReportMetric(time.Since(began).Seconds(), "all-dropped-s")
	reportPeak(b, r.api, apiMegabytes)
}

// BenchmarkLimitsOfAGreedyUser reports how long another user waits, at worst, while one fills the worker.
func BenchmarkLimitsOfAGreedyUser(b *testing.B) {
	const sleepy = "SELECT public.nap()"
	for name, submissions := range map[string][]api.Submission{
		"16 calls":    {{Question: "Everything"}},
		"64 queries":  slices.Repeat([]api.Submission{{SQL: sleepy}}, 64),
		"500 queries": slices.Repeat([]api.Submission{{SQL: sleepy}}, 500),
	} {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, modeltest.Steps(modeltest.Query(slices.Repeat([]string{sleepy}, 16)...)))
			testenv.Exec(b, testenv.Postgres(b).URL(demo.Database),
				"CREATE OR REPLACE FUNCTION public.nap() RETURNS void LANGUAGE sql AS 'SELECT pg_sleep(25)'")
			r.startWorker()
			for _, submission := range submissions {
				r.users[0].Start(submission)
			}
			var query, tables time.Duration
			for range 20 {
				time.Sleep(300 * time.Millisecond)
				began := time.Now()
				require.Equal(b, analyst.StatusSucceeded, r.users[1].Run("SELECT 1").Status)
				query = max(query, time.Since(began))
				began = time.Now()
				r.users[1].Call("GET", "/v1/tables", nil, nil)
				tables = max(tables, time.Since(began))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(query.Seconds(), "query-s")
			b.ReportMetric(tables.Seconds(), "tables-s")
		})
	}
}
