package worker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/ledger"
	"analyst/internal/queue"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/worker"
)

func TestWipingNATSLosesNothing(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Lease: shortLease})
	before := s.Run("SELECT 1")
	stacktest.AwaitPublished(t, stacktest.JetStream(t, s.NATS.URL()), before.ResultSubject)
	address := s.NATS.Address()
	s.NATS.Stop()
	during := s.Start(api.Submission{SQL: "SELECT 2"})

	js := stacktest.JetStream(t, testenv.NATSAt(t, address).URL())
	assert.Equal(t, analyst.StatusSucceeded, s.Wait(during.ID).Status)
	stacktest.AwaitPublished(t, js, during.ResultSubject)
	assert.Contains(t, string(stacktest.AwaitPublished(t, js, before.ResultSubject).Data), `"rows":[["1"]]`)
}

func TestARefillGoesOnFromOneWorkersTurnToTheNext(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Lease: time.Second})
	const endings = 1500 // Many turns' work.
	s.Count(`
		WITH sessions AS (
			INSERT INTO analyst.sessions (id, team, user_name, warehouse, title, turns)
			SELECT gen_random_uuid(), 'growth', 'ana', 'default', 'Q', 1 FROM generate_series(1, $1) RETURNING *
		), ended AS (
			INSERT INTO analyst.investigations (id, session_id, turn, team, user_name, warehouse, question, sql, blocked, status, ended_at, published)
			SELECT id, id, 1, team, user_name, warehouse, title, '', false, 'cancelled', now(), true FROM sessions
		) SELECT 0`, endings)
	for range 4 {
		s.StartWorker()
	}

	js := stacktest.JetStream(t, s.NATS.URL())
	testenv.Await(t, "every result to be put back", func() bool {
		stream, err := js.Stream(t.Context(), queue.ResultsStream)
		return err == nil && stream.CachedInfo().State.Msgs == endings
	})
}

func TestAResultTooLargeForItsStreamGoesAsAPointer(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	js := stacktest.JetStream(t, s.NATS.URL())
	limit(t, js, queue.ResultsStream, func(c *jetstream.StreamConfig) { c.MaxMsgSize = 2000 })
	inv := s.Run("SELECT repeat('x', 5000)")
	assert.JSONEq(t, fmt.Sprintf(`{"id": %q, "status": "succeeded", "url": %q}`, inv.ID, address.Investigation(inv.ID)), string(stacktest.AwaitPublished(t, js, inv.ResultSubject).Data))
}

func limit(t *testing.T, js jetstream.JetStream, name string, change func(*jetstream.StreamConfig)) {
	stream, err := js.Stream(t.Context(), name)
	require.NoError(t, err)
	config := stream.CachedInfo().Config
	change(&config)
	_, err = js.UpdateStream(t.Context(), config)
	require.NoError(t, err)
}

func TestAFullQueueIsToldFromARepeatedJob(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	for range 2 {
		require.NoError(t, queue.Probe(t.Context(), queue.Config{URL: s.NATS.URL()}))
	}
	limit(t, stacktest.JetStream(t, s.NATS.URL()), queue.JobsStream, func(c *jetstream.StreamConfig) { c.MaxMsgs = 1 })
	assert.ErrorContains(t, s.Queue().CheckJobs(t.Context(), "another"), "NATS refuses jobs")
}

func TestLockedRowsHoldUpNobodyElse(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Lease: shortLease})
	var locked analyst.Investigation
	for range 20 {
		locked = s.Start(api.Submission{SQL: "SELECT 1"})
	}
	operator, err := testenv.Pool(t, s.Pool.Config().ConnString()).Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = operator.Rollback(context.Background()) }()
	_, err = operator.Exec(t.Context(), "SELECT FROM analyst.investigations FOR UPDATE")
	require.NoError(t, err)
	s.StartWorker()

	testenv.Await(t, "several sweeps", func() bool { return s.Count("SELECT turn FROM analyst.sweep") > 2 })
	assert.Zero(t, s.Count("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'"))
	assert.Equal(t, analyst.StatusSucceeded, s.As("growth", "bo", "default").Run("SELECT 2").Status)
	require.NoError(t, operator.Rollback(t.Context()))
	assert.Equal(t, analyst.StatusSucceeded, s.Wait(locked.ID).Status)
}

func TestALongStatementIsRunAndPublishedWhole(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	sql := "SELECT 1 -- " + strings.Repeat("x", 60_000)
	inv := s.Run(sql)
	assert.Equal(t, sql, inv.Queries[0].SQL)
	var published analyst.Investigation
	require.NoError(t, json.Unmarshal(stacktest.AwaitPublished(t, stacktest.JetStream(t, s.NATS.URL()), inv.ResultSubject).Data, &published))
	assert.Equal(t, sql, published.SQL)
}

func TestADeadWorkersInvestigationIsTakenOver(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Lease: shortLease})
	inv := s.Start(api.Submission{SQL: "SELECT 1"})
	_, _, err := ledger.New(s.Pool).Claim(t.Context(), inv.ID, shortLease, false)
	require.NoError(t, err)
	s.StartWorker()
	assert.Equal(t, analyst.StatusSucceeded, s.Wait(inv.ID).Status)
	assert.Equal(t, 1, s.Count("SELECT lost_leases FROM analyst.investigations"))
}

const everythingStored = `SELECT (SELECT count(*) FROM analyst.sessions) + (SELECT count(*) FROM analyst.investigations)
	+ (SELECT count(*) FROM analyst.steps) + (SELECT count(*) FROM analyst.purges)`

func TestDeletingASessionStopsItsWorkAndRemovesItsData(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Lease: shortLease, Script: hang})
	js := stacktest.JetStream(t, s.NATS.URL())
	done := s.Run("SELECT 1")
	stacktest.AwaitPublished(t, js, done.ResultSubject)
	running := s.Start(api.Submission{Question: "Q", SessionID: done.SessionID})
	s.Start(api.Submission{Question: "Queued", SessionID: done.SessionID})
	request := awaitRequests(t, s, 1)[0]

	s.Call(http.MethodDelete, "/v1/sessions/"+done.SessionID, nil, nil)
	assert.Nil(t, stacktest.Published(js, done.ResultSubject))
	assert.Equal(t, http.StatusNotFound, s.Refused(http.MethodGet, address.Investigation(running.ID), nil).Status)
	testenv.Receive(t, "the model call to stop", request.Context.Done())
	testenv.Await(t, "the last trace to go", func() bool { return s.Count(everythingStored) == 0 })
	assert.Nil(t, stacktest.Published(js, running.ResultSubject))
	assert.Len(t, s.Model.Requests(), 1)
}

func TestRetentionDeletesOnlyOldSessionsWithNothingOpen(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Lease: shortLease, Script: hang, Worker: func(c *worker.Config) { c.Retention = 24 * time.Hour }})
	js := stacktest.JetStream(t, s.NATS.URL())
	old, recent, open := s.Run("SELECT 1"), s.Run("SELECT 2"), ask(s, "Q")
	stacktest.AwaitPublished(t, js, old.ResultSubject)
	s.Count("WITH aged AS (UPDATE analyst.sessions SET updated_at = now() - interval '25 hours' WHERE id <> $1) SELECT 0", recent.SessionID)

	testenv.Await(t, "the old result to go", func() bool { return stacktest.Published(js, old.ResultSubject) == nil })
	assert.Equal(t, http.StatusNotFound, s.Refused(http.MethodGet, address.Investigation(old.ID), nil).Status)
	assert.NotNil(t, stacktest.Published(js, recent.ResultSubject))
	assert.Equal(t, analyst.StatusRunning, s.Get(open.ID).Status)
}
