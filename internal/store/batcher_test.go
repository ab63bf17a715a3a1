package store_test

import (
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/panics"
	"analyst/internal/store"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestBatchesShareCommitsButNotFailuresOrLocks(t *testing.T) {
	pool := testenv.Pool(t, testenv.Database(t))
	_, err := pool.Exec(t.Context(), "CREATE TABLE t (n int PRIMARY KEY)")
	require.NoError(t, err)
	blocker, err := pool.Begin(t.Context())
	require.NoError(t, err)
	_, err = blocker.Exec(t.Context(), "INSERT INTO t VALUES (7)")
	require.NoError(t, err)

	batcher := store.NewBatcher(pool)
	send := func(n int) {
		var got int
		batch := &pgx.Batch{}
		batch.Queue("INSERT INTO t VALUES (@n) RETURNING n", pgx.NamedArgs{"n": n}).QueryRow(func(row pgx.Row) error { return row.Scan(&got) })
		batch.Queue("SELECT 1 / ($1::int - 13)", n)
		if err := batcher.Send(t.Context(), batch); n == 13 {
			assert.ErrorContains(t, err, "division by zero")
		} else if assert.NoError(t, err) {
			assert.Equal(t, n, got)
		}
	}
	var blocked, others sync.WaitGroup
	for n := range 500 {
		if n == 7 {
			blocked.Go(func() { send(n) })
		} else {
			others.Go(func() { send(n) })
		}
	}
	others.Wait()
	require.NoError(t, blocker.Rollback(t.Context()))
	blocked.Wait()
	for n := range 500 {
		others.Go(func() { send(1000 + n) })
	}
	others.Wait()

	var rows, commits int
	require.NoError(t, pool.QueryRow(t.Context(), "SELECT count(*), count(DISTINCT xmin::text) FROM t").Scan(&rows, &commits))
	assert.Equal(t, 999, rows)
	assert.Less(t, commits, rows)
}

func TestAPanicInACallbackFailsItsBatchAndKeepsNoConnection(t *testing.T) {
	pool := testenv.Pool(t, testenv.Database(t))
	batcher := store.NewReadBatcher(pool)
	ctx := panics.WithReporter(t.Context(), func(*panics.Panic) {})

	var senders sync.WaitGroup
	for n := range 100 {
		senders.Go(func() {
			isFaulty := n%10 == 0
			batch := &pgx.Batch{}
			batch.Queue("SELECT 1").QueryRow(func(row pgx.Row) error {
				if isFaulty {
					panic("a fault")
				}
				return row.Scan(new(int))
			})
			if err := batcher.Send(ctx, batch); isFaulty {
				assert.EqualError(t, err, "panic: a fault")
			} else {
				assert.NoError(t, err)
			}
		})
	}
	senders.Wait()
	testenv.Await(t, "every connection to be back", func() bool { return pool.Stat().AcquiredConns() == 0 })
}
