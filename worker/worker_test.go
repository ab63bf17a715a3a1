package worker_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/agent/openai"
	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/worker"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	shortLease = 3 * time.Second
	slow       = "SELECT count(*) FROM (SELECT generate_series(1, 100000000000)) AS slow"
)

var oneQuery = modeltest.Steps(modeltest.Query("SELECT 1"), modeltest.Say("Done."))

func ask(s *stacktest.Stack, question string) analyst.Investigation {
	return s.Start(api.Submission{Question: question})
}

func awaitRequests(t *testing.T, s *stacktest.Stack, n int) []modeltest.Request {
	testenv.Await(t, fmt.Sprint(n, " model requests"), func() bool { return len(s.Model.Requests()) >= n })
	return s.Model.Requests()
}

func hang(r modeltest.Request) modeltest.Response {
	<-r.Context.Done()
	return modeltest.Say("Too late.")
}

func TestAFollowUpOnAnotherWorkerSeesTheFirstResult(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, ModelAPI: openai.Responses, Script: modeltest.Steps(
		modeltest.Query(`SELECT "Display Name" FROM "Sales"."CustomerAccount" ORDER BY "AccountId"`), modeltest.Say("Ranked."))})
	stop := s.StartWorker()
	first := s.Ask("Rank them.")
	stop()
	s.StartWorker()
	second := s.FollowUp(first, "And the second one?")

	assert.Equal(t, 2, second.Turn)
	assert.Equal(t, "q2", second.Queries[0].ID)
	request := s.Model.Requests()[2]
	assert.Equal(t, `["Rank them.","Ranked."]`, request.Body.Get("[input.0.content,input.1.content]").Raw)
	assert.Contains(t, request.Briefing, `4 rows: [["Müller & Söhne"],["株式会社みどり"]`)
	assert.Contains(t, request.Briefing, `ORDER BY "AccountId"`)
}

func TestASessionOf200Turns(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: func(r modeltest.Request) modeltest.Response {
		return modeltest.Steps(modeltest.Query("SELECT "+r.Question), modeltest.Say(strings.Repeat("Words. ", 200)))(r)
	}})
	var last analyst.Investigation
	for turn := 1; turn <= 200; turn++ {
		last = s.Start(api.Submission{Question: fmt.Sprint(turn), SessionID: last.SessionID})
	}
	testenv.Await(t, "half of the turns", func() bool { return len(s.Model.Requests()) >= 200 })
	last = s.Wait(last.ID)
	assert.Equal(t, "q200", last.Queries[0].ID)
	requests := s.Model.Requests()
	require.Len(t, requests, 400)
	for i, request := range requests {
		require.Equal(t, fmt.Sprint(i/2+1), request.Question)
		require.Less(t, len(request.Body.Raw), 50_000)
	}
}

func TestCancelStopsTheModelAndTheQueryEvenWithoutNATS(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: hang})
	watcher := testenv.Pool(t, s.WarehouseAdmin)
	thinking, querying := ask(s, "Q"), s.Start(api.Submission{SQL: slow})
	next := s.Start(api.Submission{SQL: "SELECT 1", SessionID: querying.SessionID})
	request := awaitRequests(t, s, 1)[0]
	testenv.AwaitActiveQueries(t, watcher, "AS slow", 1)
	address := s.NATS.Address()
	s.NATS.Stop()

	for _, inv := range []analyst.Investigation{thinking, querying, querying} {
		cancelled, err := s.Cancel(t.Context(), inv.ID)
		require.NoError(t, err)
		assert.Equal(t, analyst.StatusCancelled, cancelled.Status)
	}
	testenv.Receive(t, "the model call to stop", request.Context.Done())
	testenv.AwaitActiveQueries(t, watcher, "AS slow", 0)

	js := stacktest.JetStream(t, testenv.NATSAt(t, address).URL())
	assert.Contains(t, string(stacktest.AwaitPublished(t, js, thinking.ResultSubject).Data), `"status":"cancelled"`)
	assert.Equal(t, analyst.StatusSucceeded, s.Wait(next.ID).Status)
	ended, err := s.Cancel(t.Context(), next.ID)
	require.NoError(t, err)
	assert.Equal(t, analyst.StatusSucceeded, ended.Status)
}

func TestAnOutageWaitsWithoutHoldingASlot(t *testing.T) {
	t.Parallel()
	limited := modeltest.Fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Slow down.")
	limited.Header = http.Header{"Retry-After": {"1800"}}
	s := stacktest.Start(t, stacktest.Options{Script: modeltest.Steps(limited), Worker: func(c *worker.Config) { c.Concurrency = 1 }})
	waiting := ask(s, "Q")
	testenv.Await(t, "the wait", func() bool { return strings.Contains(s.Get(waiting.ID).WaitingFor, "Slow down.") })

	assert.Equal(t, analyst.StatusSucceeded, s.Run("SELECT 1").Status)
	assert.Equal(t, analyst.StatusQueued, s.Get(waiting.ID).Status)
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM analyst.investigations WHERE not_before > now() + interval '25 minutes'"))
	assert.Len(t, s.Model.Requests(), 1)
}

func TestAWaitBeyondOurPatienceIsNotBegun(t *testing.T) {
	t.Parallel()
	limited := modeltest.Fail(http.StatusTooManyRequests, "rate_limit_exceeded", "Come back tomorrow.")
	limited.Header = http.Header{"Retry-After": {"86400"}}
	inv := stacktest.Start(t, stacktest.Options{Script: modeltest.Steps(limited)}).Ask("Q")
	assert.Equal(t, analyst.CodeModelUnavailable, analyst.CodeOf(inv.Error))
	assert.Regexp(t, "Come back tomorrow.*a wait of 24h", inv.Error.Message)
}

func TestOutagesAndCutStreamsAreRetriedFromTheLastStep(t *testing.T) {
	t.Parallel()
	var calls atomic.Int32
	replies := []modeltest.Response{
		modeltest.Fail(500, "server_error", "Oops."), modeltest.Query("SELECT 1"), {Text: "Half an ans", Cut: true}, modeltest.Say("Whole."),
	}
	s := stacktest.Start(t, stacktest.Options{Script: func(modeltest.Request) modeltest.Response { return replies[calls.Add(1)-1] }})
	inv := s.Ask("Q")
	assert.Equal(t, "Whole.", inv.Answer)
	assert.Len(t, inv.Queries, 1)
	assert.Empty(t, inv.WaitingFor)
	assert.Zero(t, s.Count("SELECT lost_leases FROM analyst.investigations"))
}

func TestFailuresThatWaitingCannotMend(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Script: func(r modeltest.Request) modeltest.Response {
		return map[string]modeltest.Response{
			"quota": modeltest.Fail(429, "insufficient_quota", "Add credit."),
			"key":   modeltest.Fail(401, "invalid_api_key", "Incorrect key."),
			"down":  modeltest.Fail(503, "", "Maintenance."),
		}[r.Question]
	}})
	s.Logins["away"] = stacktest.Login{URL: "postgres://someone:secret@" + testenv.FreeAddress(t) + "/db"}
	s.StartWorker(func(c *worker.Config) { c.Patience = 200 * time.Millisecond })

	assert.Equal(t, &analyst.Error{Code: "model_quota_exhausted", Message: "the model's quota is used up: Add credit. (HTTP 429)"}, s.Ask("quota").Error)
	assert.Contains(t, s.Ask("key").Error.Message, "Incorrect key.")
	assert.Len(t, s.Model.Requests(), 2)
	assert.Equal(t, &analyst.Error{Code: "model_unavailable", Message: "the model is unavailable: Maintenance. (HTTP 503); gave up after 200ms"}, s.Ask("down").Error)
	assert.Equal(t, analyst.CodeWarehouseUnavailable, s.As("growth", "ana", "away").Ask("Q").Error.Code)
}

func TestStoppingFinishesTheCurrentStepAndHandsBackTheRest(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	var stuckOnce atomic.Bool
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Script: func(r modeltest.Request) modeltest.Response {
		if r.Question == "stuck" && !stuckOnce.Swap(true) {
			return hang(r)
		}
		<-release
		return oneQuery(r)
	}})
	stop := s.StartWorker(func(c *worker.Config) { c.Grace = 4 * time.Second })
	timely, stuck := ask(s, "timely"), ask(s, "stuck")
	awaitRequests(t, s, 2)
	stopped := make(chan struct{})
	go func() { stop(); close(stopped) }()
	testenv.Await(t, "the worker to begin stopping", func() bool { return s.Do(t.Context(), "GET", "/v1/tables", nil, nil, nil) != nil })
	close(release)
	testenv.Receive(t, "the worker to stop", stopped)
	assert.Equal(t, 2, s.Count("SELECT count(*) FROM analyst.investigations WHERE status = 'queued' AND lost_leases = 0"))

	s.StartWorker()
	assert.Equal(t, "Done.", s.Wait(timely.ID).Answer)
	assert.Equal(t, "Done.", s.Wait(stuck.ID).Answer)
	asked := map[string]int{}
	for _, request := range s.Model.Requests() {
		asked[request.Question]++
	}
	assert.Equal(t, map[string]int{"timely": 2, "stuck": 3}, asked)
}

func TestALeaseIsKeptThroughALongModelCall(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	s := stacktest.Start(t, stacktest.Options{Lease: shortLease, Script: func(modeltest.Request) modeltest.Response {
		<-release
		return modeltest.Say("Done.")
	}})
	inv := ask(s, "Q")
	testenv.Await(t, "two leases' worth of renewals", func() bool {
		return s.Count("SELECT count(*) FROM analyst.investigations WHERE lease_until > started_at + $1::interval", 3*shortLease) == 1
	})
	close(release)
	s.Wait(inv.ID)
	assert.Equal(t, 1, s.Count("SELECT attempt FROM analyst.investigations"))
}

func TestSuspectsRunOneAtATime(t *testing.T) {
	t.Parallel()
	var s *stacktest.Stack
	s = stacktest.Start(t, stacktest.Options{NoWorker: true, Script: func(modeltest.Request) modeltest.Response {
		assert.Equal(t, 1, s.Count("SELECT count(*) FROM analyst.investigations WHERE status = 'running'"))
		return modeltest.Say("Done.")
	}})
	for range 8 {
		ask(s, "Q")
	}
	s.Count("WITH marked AS (UPDATE analyst.investigations SET lost_leases = 2) SELECT 0")
	s.StartWorker()
	testenv.Await(t, "all of them", func() bool { return s.Count("SELECT count(ended_at) FROM analyst.investigations") == 8 })
}

func TestABacklogDoesNotStarveAnotherUser(t *testing.T) {
	t.Parallel()
	// The model holds every call until the other user has asked, so that the count starts from a full worker.
	asked := make(chan struct{})
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Lease: shortLease, Script: func(modeltest.Request) modeltest.Response {
		<-asked
		return modeltest.Say("Done.")
	}})
	s.Count(`
		WITH sessions AS (
			INSERT INTO analyst.sessions (id, team, user_name, warehouse, title, turns)
			SELECT gen_random_uuid(), 'growth', 'ana', 'default', 'Q', 1 FROM generate_series(1, 5000) RETURNING *
		), queued AS (
			INSERT INTO analyst.investigations (id, session_id, turn, team, user_name, warehouse, question, sql, blocked)
			SELECT id, id, 1, team, user_name, warehouse, 'Q', '', false FROM sessions
		) SELECT 0`)
	s.StartWorker(func(c *worker.Config) { c.Lease = time.Minute })
	awaitRequests(t, s, 64)
	bo := s.As("growth", "bo", "default")
	inv := bo.Start(api.Submission{Question: "Mine"})
	close(asked)
	inv = bo.Wait(inv.ID)
	ahead := s.Count("SELECT count(*) FROM analyst.investigations WHERE ended_at < $1", inv.StartedAt)
	t.Logf("completions before the other user's start: %d", ahead)
	assert.LessOrEqual(t, ahead, 100)
}
