package e2e

import (
	"math/rand/v2"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/testenv"
)

func startHangingModel(b *testing.B) (url string, calls <-chan modeltest.Request) {
	arrived := make(chan modeltest.Request, 100)
	return modeltest.Serve(b, func(r modeltest.Request) modeltest.Response {
		arrived <- r
		<-r.Context.Done()
		return modeltest.Say("")
	}), arrived
}

// BenchmarkTakeover reports the longest time, in leases, from a SIGKILL to the model's next call from another worker.
func BenchmarkTakeover(b *testing.B) {
	const lease = 3 * time.Second
	modelURL, calls := startHangingModel(b)
	sh, _, _ := newDeployment(b, modelURL)
	sh = sh.with("ANALYST_LEASE=" + lease.String())
	_, url := sh.startAPI()
	holder, ana := sh.startWorker(), sh.newUser(url, "growth", "ana")
	var worst time.Duration
	for b.Loop() {
		inv := ana.Start(api.Submission{Question: "Q"})
		testenv.Receive(b, "the first call", calls)
		heir := sh.startWorker()
		time.Sleep(rand.N(lease / 3)) // Anywhere between two renewals.
		killed := time.Now()
		holder.stop(syscall.SIGKILL)
		testenv.Receive(b, "the second call", calls)
		worst, holder = max(worst, time.Since(killed)), heir
		_, err := ana.Cancel(b.Context(), inv.ID)
		require.NoError(b, err)
	}
	b.ReportMetric(float64(worst)/float64(lease), "leases-at-worst")
}

// BenchmarkCancel reports the longest time from a cancel until both a model call and a query have stopped.
func BenchmarkCancel(b *testing.B) {
	modelURL, calls := startHangingModel(b)
	sh, _, admin := newDeployment(b, modelURL)
	_, url := sh.startAPI()
	sh.startWorker()
	ana, warehouse := sh.newUser(url, "growth", "ana"), testenv.Pool(b, admin)
	var worst time.Duration
	for b.Loop() {
		thinking, querying := ana.Start(api.Submission{Question: "Q"}), ana.Start(api.Submission{SQL: slow})
		call := testenv.Receive(b, "the call", calls)
		testenv.AwaitActiveQueries(b, warehouse, "AS slow", 1)
		cancelled := time.Now()
		for _, id := range []string{thinking.ID, querying.ID} {
			_, err := ana.Cancel(b.Context(), id)
			require.NoError(b, err)
		}
		testenv.Receive(b, "the call to stop", call.Context.Done())
		testenv.AwaitActiveQueries(b, warehouse, "AS slow", 0)
		worst = max(worst, time.Since(cancelled))
	}
	b.ReportMetric(worst.Seconds(), "seconds-at-worst")
}
