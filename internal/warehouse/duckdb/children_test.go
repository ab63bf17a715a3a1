//go:build linux

package duckdb_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/sandbox"
	"analyst/internal/testing/testenv"
)

// children are the ids of this process's own.
func children(t testing.TB) (pids []int) {
	entries, err := os.ReadDir("/proc")
	require.NoError(t, err)
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && statusOf(pid, "PPid") == os.Getpid() {
			pids = append(pids, pid)
		}
	}
	return pids
}

// statusOf is zero for a process that has ended.
func statusOf(pid int, field string) (value int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, after, _ := strings.Cut(string(status), "\n"+field+":")
	_, _ = fmt.Sscan(after, &value)
	return value
}

// Not parallel, so that the only child is this test's.
func TestAChildIsChargedForHasNoSecretsAndFailsOneQueryByDying(t *testing.T) {
	t.Setenv("WAREHOUSE_URL", "postgres://me:hunter2@localhost/db")
	memory := budget.ForWorker(2 << 30)
	config := configFor(t, "duckdb://"+createDatabase(t, shop))
	config.Local.Children = sandbox.NewPool(memory)
	w := openWith(t, config)
	require.NoError(t, w.Check(t.Context()))
	running := children(t)
	require.Len(t, running, 1)
	environment, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", running[0]))
	require.NoError(t, err)
	assert.NotContains(t, string(environment), "hunter2")

	idle, ended := cpuTicks(running[0]), make(chan analyst.Query, 1)
	go func() {
		query, _ := w.Query(t.Context(), "SELECT sum(hash(range)) FROM range(1e15::bigint)")
		ended <- query
	}()
	testenv.Await(t, "the query to keep the child busy", func() bool { return cpuTicks(running[0]) > idle+50 })
	assert.EqualValues(t, sandbox.LeastMemory, memory.Used())
	require.NoError(t, syscall.Kill(running[0], syscall.SIGKILL))
	assert.ErrorContains(t, testenv.Receive(t, "the query's end", ended).Error, "DuckDB's process ended: signal: killed")

	assert.Equal(t, `[["2"]]`, w.rows("SELECT count(*) FROM orders"))
	assert.Zero(t, memory.Used())
	config.Local.Children.Close()
	assert.Empty(t, children(t))
}

// cpuTicks are hundredths of a second.
func cpuTicks(pid int) int {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	_, afterName, _ := strings.Cut(string(stat), ") ")
	var user, system int
	if fields := strings.Fields(afterName); len(fields) > 12 {
		_, _ = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	}
	return user + system
}
