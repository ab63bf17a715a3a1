package worker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/worker"
)

func TestWorkWaitsForMemoryAndIsNotLost(t *testing.T) {
	t.Parallel()
	const questions, calls = 6, 4
	var large []string
	for i := range calls {
		large = append(large, fmt.Sprintf("SELECT repeat('%d', 5000) FROM generate_series(1, 200)", i))
	}
	// That is room for one such result, and for the steps of one investigation.
	memory := budget.ForWorker(12 << 20)
	s := stacktest.Start(t, stacktest.Options{
		Script: modeltest.Steps(modeltest.Query(large...), modeltest.Say("Done.")),
		Worker: func(c *worker.Config) { c.Budget = memory },
	})
	var all []analyst.Investigation
	for range questions {
		all = append(all, ask(s, "Q"))
	}
	for _, inv := range all {
		inv = s.Wait(inv.ID)
		assert.Equal(t, "Done.", inv.Answer)
		require.Len(t, inv.Queries, calls)
		for i, query := range inv.Queries {
			assert.Equal(t, strings.Repeat(fmt.Sprint(i), 5000), *query.Rows[99][0])
		}
	}
	assert.Len(t, s.Model.Requests(), 2*questions, "no reply is paid for twice")
	testenv.Await(t, "all memory to be given back", func() bool { return memory.Used() == 0 })
}

func TestAnAttemptGivesWayWhileOthersHoldTheMemory(t *testing.T) {
	t.Parallel()
	memory := budget.ForWorker(32 << 20)
	others := memory.Keep("others")
	require.True(t, others.TryGrow(32<<20))
	s := stacktest.Start(t, stacktest.Options{Script: oneQuery, Worker: func(c *worker.Config) { c.Budget = memory }})

	inv := ask(s, "Q")
	testenv.Await(t, "it to wait", func() bool { return strings.Contains(s.Get(inv.ID).WaitingFor, "memory") })
	others.Release()
	assert.Equal(t, "Done.", s.Wait(inv.ID).Answer)
}
