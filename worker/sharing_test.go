package worker_test

import (
	"context"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// lockedUp starts a stack in which every query of hr.salary waits, at no cost, until release is called.
func lockedUp(t *testing.T, options stacktest.Options) (s *stacktest.Stack, admin *pgxpool.Pool, release func()) {
	s = stacktest.Start(t, options)
	admin = testenv.Pool(t, s.WarehouseAdmin)
	lock, err := admin.Begin(t.Context())
	require.NoError(t, err)
	_, err = lock.Exec(t.Context(), "LOCK hr.salary")
	require.NoError(t, err)
	release = func() { _ = lock.Rollback(context.Background()) }
	t.Cleanup(release)
	return s, admin, release
}

const stuck = "SELECT count(*) AS stuck FROM hr.salary"

func TestOneQuestionsCallsHoldUpNeitherOthersNorTheCatalog(t *testing.T) {
	t.Parallel()
	sixteen := modeltest.Steps(modeltest.Query(slices.Repeat([]string{stuck}, 16)...), modeltest.Say("Done."))
	s, admin, release := lockedUp(t, stacktest.Options{Script: sixteen})
	greedy := ask(s, "Everything")
	testenv.AwaitActiveQueries(t, admin, "AS stuck", 6)

	bo := s.As("growth", "bo", "default")
	assert.Equal(t, analyst.StatusSucceeded, bo.Run("SELECT 1").Status)
	bo.Start(api.Submission{SQL: stuck})
	testenv.AwaitActiveQueries(t, admin, "AS stuck", 7)
	testenv.Exec(t, s.WarehouseAdmin, "CREATE TABLE added (a int); GRANT SELECT ON added TO PUBLIC")
	testenv.Await(t, "the catalog to be read", func() bool { return len(bo.Tables("added")) > 0 })

	release()
	assert.Len(t, s.Wait(greedy.ID).Queries, 16)
}

func TestSlowQueriesInEverySlotMakeWayForAnotherUser(t *testing.T) {
	t.Parallel()
	s, _, release := lockedUp(t, stacktest.Options{})
	var ids []string
	for range 70 {
		ids = append(ids, s.Start(api.Submission{SQL: stuck}).ID)
	}
	running := func() int { return s.Count("SELECT count(*) FROM analyst.investigations WHERE status = 'running'") }
	testenv.Await(t, "one user to fill every slot", func() bool { return running() == 64 })

	assert.Equal(t, analyst.StatusSucceeded, s.As("growth", "bo", "default").Run("SELECT 1").Status)
	testenv.Await(t, "the slot to be taken again", func() bool { return running() == 64 })

	release()
	for _, id := range ids {
		assert.Equal(t, analyst.StatusSucceeded, s.Wait(id).Status)
	}
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM analyst.investigations WHERE attempt > 1"), "only one had to make way")
}
