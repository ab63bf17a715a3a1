package ledger_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/testing/testenv"
)

// A plan made while the store is small is kept while it grows. One that goes through an owner's index reads all that
// the user has ever asked.
func TestOneRowIsNeverSoughtAmongAllOfItsOwners(t *testing.T) {
	t.Parallel()
	ctx, config := t.Context(), testenv.State(t).Config()
	config.MaxConns = 1 // Each connection keeps its own counts.
	pool, err := pgxpool.NewWithConfig(ctx, config)
	require.NoError(t, err)
	defer pool.Close()
	b := books{ledger.New(pool), t}
	must := func(_ any, err error) { require.NoError(t, err) }

	for i := range 20 {
		inv, _, err := b.Submit(ctx, ledger.Submission{Owner: ana, Question: "Q", IdempotencyKey: fmt.Sprint(i)}, 1000)
		require.NoError(t, err)
		next, _ := b.submit(ana, inv.SessionID)
		attempt, query := b.claim(inv.ID, time.Minute), &analyst.Query{ID: "q1"}
		require.NoError(t, b.SaveStep(ctx, attempt, analyst.Step{Query: query}))
		must(b.Finish(ctx, attempt, analyst.Outcome{}))
		must(b.Cancel(ctx, ana, next.ID))
		must(b.Get(ctx, ana, inv.ID))
		must(b.Query(ctx, ana, inv.SessionID, query.ID))
		must(b.LastResult(ctx, ana, inv.SessionID))
		must(b.Session(ctx, ana, inv.SessionID))
		if i%2 == 0 {
			must(b.DeleteSession(ctx, ana, inv.SessionID))
		}
	}

	must(pool.Exec(ctx, "SELECT pg_stat_force_next_flush()"))
	var scans map[string]int
	require.NoError(t, pool.QueryRow(ctx, "SELECT json_object_agg(indexrelname, idx_scan) FROM pg_stat_user_indexes").Scan(&scans))
	assert.Positive(t, scans["investigations_pkey"])
	assert.Subset(t, scans, map[string]int{"investigations_by_owner": 0, "sessions_by_owner": 0})
}
