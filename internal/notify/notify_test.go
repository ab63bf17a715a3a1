package notify_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/notify"
	"analyst/internal/queue"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// lease is short, since workers look into the outbox three times in one.
const lease = 3 * time.Second

var selectOne = analyst.Ask{SQL: "SELECT 1 AS n"}

// doubtful answers with a chart, a query that has a note, and a figure that nothing bears out.
var doubtful = modeltest.Steps(
	modeltest.Use("search_tables", `{"query": "tool-input"}`),
	modeltest.Query(`SELECT region, sum(n) / count(*) AS mean FROM sales GROUP BY 1 ORDER BY 1`),
	modeltest.Use("render_chart", `{"query_id": "q1", "kind": "bar", "x": "region", "y": ["mean"], "title": "Means"}`),
	modeltest.Say("Sales were 987,654."), modeltest.Say("Sales were 987,654."), modeltest.Say("Sales were 987,654."),
)

const sales = `CREATE TABLE sales AS
	SELECT * FROM (VALUES ('<b>north</b>', 1), ('<b>north</b>', 2), ('south', 4)) v (region, n)`

func awaitAttempt(t *testing.T, s *stacktest.Stack, scheduleID string) (delivery analyst.Delivery) {
	testenv.Await(t, "an attempt to fail", func() bool {
		delivery = s.Runs(scheduleID)[0].Deliveries[0]
		return delivery.Error != ""
	})
	return delivery
}

func TestAWebhookHasTheAnswerWithItsMarksAndNothingPrivate(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Warehouse: sales, Script: doubtful})
	s.Remember("Sales are a private-memory.", analyst.ScopePersonal)
	hook := s.Webhook("ops")
	created := s.Schedule(analyst.Ask{Question: "How are sales?"}, "ops", "ops")
	inv := s.RunNow(created.ID)
	require.NotEmpty(t, inv.MemoriesShown)

	request := hook.Await(1)
	assert.Equal(t, inv.ID, request.Body.Get("id").Str)
	assert.Equal(t, "Numbers", request.Body.Get("schedule.name").Str)
	assert.Equal(t, "south", request.Body.Get("queries.0.rows.1.0").Str)
	assert.Equal(t, "untraced", request.Body.Get("figures.0.status").Str)
	assert.Contains(t, request.Body.Get("text").Str, "987,654 [untraced]")
	assert.Contains(t, request.Body.Get("text").Str, "Note on q1")
	assert.NotRegexp(t, "private-memory|tool-input|"+inv.SessionID, request.Body.Raw)

	deliveries := s.AwaitDeliveries(created.ID)
	require.Len(t, deliveries, 1)
	assert.Equal(t, request.ID, deliveries[0].ID)
	assert.Equal(t, analyst.DeliveryDelivered, deliveries[0].Status)
}

func TestLargeRowsArriveWholeOrSayThatTheyDoNot(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	hook := s.Webhook("ops")
	s.RunNow(s.Schedule(analyst.Ask{SQL: "SELECT repeat('x', 500000) AS wide"}, "ops").ID)
	assert.Equal(t, 500_000, len(hook.Await(1).Body.Get("queries.0.rows.0.0").Str))
	s.RunNow(s.Schedule(analyst.Ask{SQL: "SELECT repeat('x', 500000) AS wide FROM generate_series(1, 5)"}, "ops").ID)
	assert.True(t, hook.Await(2).Body.Get("abridged").Bool())
}

func TestADeliveryIsRetriedUnderOneIDAndNotAgainWhenNATSIsRefilled(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Lease: lease})
	hook := s.Webhook("ops")
	var tries atomic.Int32
	hook.Respond(func(header http.Header) int {
		if tries.Add(1) > 1 {
			return http.StatusOK
		}
		header.Set("Location", "/elsewhere")
		return http.StatusTemporaryRedirect
	})
	created := s.Schedule(selectOne, "ops")
	inv := s.RunNow(created.ID)
	assert.Equal(t, 2, s.AwaitDeliveries(created.ID)[0].Attempts)
	assert.Equal(t, hook.Await(1).ID, hook.Await(2).ID)

	js := stacktest.JetStream(t, s.NATS.URL())
	require.NoError(t, js.DeleteStream(t.Context(), queue.ResultsStream))
	stacktest.AwaitPublished(t, js, inv.ResultSubject)
	next := s.RunNow(created.ID)
	assert.Equal(t, next.ID, hook.Await(3).Body.Get("id").Str)
	assert.Equal(t, 2, s.Count("SELECT count(*) FROM analyst.deliveries"))
}

func TestRefusalsAreKeptInTheHistory(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Lease: lease})
	s.Webhook("gone").RespondWith(http.StatusGone)
	s.Webhook("busy").Respond(func(header http.Header) int {
		header.Set("Retry-After", "7200")
		return http.StatusTooManyRequests
	})
	closed := testenv.FreeAddress(t)
	s.Destination("down", notify.Webhook, "http://"+closed+"/token")
	s.Destination("mail", notify.Email, "ops@example.com")
	try := func(destination string) (scheduleID string, _ analyst.Delivery) {
		created := s.Schedule(selectOne, destination)
		s.RunNow(created.ID)
		return created.ID, awaitAttempt(t, s, created.ID)
	}

	_, gone := try("gone")
	assert.Equal(t, analyst.DeliveryFailed, gone.Status)
	assert.Equal(t, "the webhook answered 410 Gone", gone.Error)
	_, busy := try("busy")
	const putOff = "SELECT count(*) FROM analyst.deliveries WHERE id = $1 AND next_at >= created_at + '2h'"
	assert.Equal(t, 1, s.Count(putOff, busy.ID))
	_, mail := try("mail")
	assert.Contains(t, mail.Error, "not set up to send by email")
	id, down := try("down")
	assert.Equal(t, "the webhook could not be reached: connection refused", down.Error)

	_, err := s.Pool.Exec(t.Context(), "UPDATE analyst.deliveries SET created_at = now() - interval '25 hours'")
	require.NoError(t, err)
	assert.Contains(t, s.AwaitDeliveries(id)[0].Error, "gave up after a day")
}

func TestWhatIsPendingStopsWithItsSessionItsOwnerOrItsDestination(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Lease: lease})
	s.Webhook("ops").RespondWith(http.StatusServiceUnavailable)
	pending := func() (string, analyst.Investigation) {
		id := s.Schedule(selectOne, "ops").ID
		inv := s.RunNow(id)
		awaitAttempt(t, s, id)
		return id, inv
	}

	_, inv := pending()
	s.Call(http.MethodDelete, "/v1/sessions/"+inv.SessionID, nil, nil)
	id, inv := pending()
	s.Call(http.MethodDelete, "/v1/schedules/"+id, nil, nil)
	assert.Zero(t, s.Count("SELECT count(*) FROM analyst.deliveries"))
	s.Get(inv.ID)

	id, _ = pending()
	s.Call(http.MethodPatch, "/v1/schedules/"+id, api.ScheduleChange{To: &[]string{}}, nil)
	assert.Equal(t, analyst.DeliveryWithheld, s.AwaitDeliveries(id)[0].Status)

	id, _ = pending()
	admin := s.Admin("data", "cy", "default")
	admin.Call(http.MethodPut, "/v1/people", api.Standing{Team: "growth", User: "ana", Disabled: true}, nil)
	withheld := s.AwaitDeliveries(id)[0]
	assert.Equal(t, analyst.DeliveryWithheld, withheld.Status)
	assert.Contains(t, withheld.Error, "disabled")
}

func TestADestinationThatHangsHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Lease: lease})
	slow, quick, release := s.Webhook("slow"), s.Webhook("quick"), make(chan struct{})
	slow.Respond(func(http.Header) int {
		select {
		case <-release:
		case <-t.Context().Done():
		}
		return http.StatusOK
	})
	const runs = 20
	created := s.Schedule(selectOne, "slow", "quick")
	for range runs {
		s.RunNow(created.ID)
	}
	quick.Await(runs)
	assert.Less(t, s.Count("SELECT count(*) FROM analyst.deliveries WHERE destination = 'slow' AND attempts > 0"), runs/2)
	close(release)
	slow.Await(runs)
}

func TestACancelledRunDeliversNothing(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	s.Webhook("ops")
	created := s.Schedule(selectOne, "ops")
	var inv analyst.Investigation
	s.Call(http.MethodPost, "/v1/schedules/"+created.ID+"/run", nil, &inv)
	s.Call(http.MethodPost, "/v1/investigations/"+inv.ID+"/cancel", nil, nil)
	assert.Empty(t, s.Runs(created.ID)[0].Deliveries)
	assert.Zero(t, s.Count("SELECT count(*) FROM analyst.runs WHERE NOT settled"))
}

func TestAnOperatorsMistakesAreNamed(t *testing.T) {
	t.Parallel()
	destinations := notify.NewDestinations(testenv.State(t))
	create := func(name string, kind notify.Kind, address string) error {
		wanted := notify.Destination{Warehouse: "default", Name: name, Kind: kind, Address: address}
		_, err := destinations.Create(t.Context(), wanted)
		return err
	}
	require.NoError(t, create("ops", notify.Email, "Ops <ops@example.com>, lead@example.com"))
	assert.ErrorContains(t, create("ops", notify.Email, "ops@example.com"), "already has")
	assert.ErrorContains(t, create(strings.Repeat("a", 65), notify.Email, "ops@example.com"), "name")
	assert.ErrorContains(t, create("a", notify.Email, "ops@example.com\r\nBcc: x@example.com"), "an address such as")
	assert.ErrorContains(t, create("a", notify.Webhook, "localhost:9000/hook"), "http://")
	assert.ErrorContains(t, destinations.Delete(t.Context(), "other", "ops"), "no such destination")
}

// ageDeliveries also makes them due.
func ageDeliveries(t *testing.T, s *stacktest.Stack, age string) {
	_, err := s.Pool.Exec(t.Context(),
		"UPDATE analyst.deliveries SET created_at = now() - $1::text::interval, next_at = now()", age)
	require.NoError(t, err)
}

func TestADeletedDestinationIsWaitedForBrieflyAndIsNoFailure(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Lease: lease})
	s.Webhook("ops")
	created := s.Schedule(selectOne, "ops")
	require.NoError(t, notify.NewDestinations(s.Pool).Delete(t.Context(), "default", "ops"))
	s.RunNow(created.ID)
	assert.Equal(t, analyst.DeliveryPending, awaitAttempt(t, s, created.ID).Status, "its address may be being changed")

	ageDeliveries(t, s, "10 minutes")
	delivery := s.AwaitDeliveries(created.ID)[0]
	assert.Equal(t, analyst.DeliveryWithheld, delivery.Status)
	assert.Equal(t, "an operator has deleted the destination", delivery.Error)
}
