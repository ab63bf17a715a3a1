package schedule_test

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
	"analyst/api"
	"analyst/internal/ledger"
	"analyst/internal/schedule"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/worker"
)

// startRun does not wait for it.
func startRun(user stacktest.User, scheduleID string) (inv analyst.Investigation) {
	user.Call(http.MethodPost, "/v1/schedules/"+scheduleID+"/run", nil, &inv)
	return inv
}

func endWaits(t *testing.T, s *stacktest.Stack) {
	exec(t, s, "UPDATE analyst.investigations SET not_before = now() WHERE status = 'queued'")
}

func TestARunWaitsUntilItsDayIsOverInTheServicesZone(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{
		Lease: lease, NoWorker: true, Warehouse: "CREATE TABLE days (date date, value int)",
		Context: "metrics: [{name: visits, table: days, measure: sum(value), time: date}]",
	})
	report := s.Schedule(analyst.Ask{
		Computation: analyst.Computation{MetricQuery: &analyst.MetricQuery{Metrics: []string{"visits"}}},
		Period:      &analyst.LatestPeriod{Last: 1, Unit: "day"},
	})
	monitor := s.Schedule(scanOf("SELECT * FROM days"))
	midnightInUTC := report.NextRunAt.AddDate(-4, 0, 0)
	lastDay := midnightInUTC.AddDate(0, 0, -1).Format(time.DateOnly)
	testenv.Exec(t, s.WarehouseAdmin, `INSERT INTO days SELECT DATE '`+lastDay+`' - n,
		CASE n WHEN 0 THEN 5000 ELSE 10000 + n * 37 % 101 END FROM generate_series(0, 90) n`)
	for _, id := range []string{report.ID, monitor.ID} {
		change(s.User, id, api.ScheduleChange{Timezone: new("Australia/Sydney")})
	}

	var now atomic.Pointer[time.Time]
	now.Store(new(midnightInUTC.Add(-11 * time.Hour)))
	makeOverdue(t, s)
	s.StartWorker(func(c *worker.Config) { c.Agent.Now = func() time.Time { return *now.Load() } })
	testenv.Await(t, "both runs to wait or end", func() bool {
		return s.Count("SELECT count(*) FROM analyst.investigations WHERE waiting_for <> '' OR ended_at < now()") == 2
	})
	require.Equal(t, lastDay+" is not over in UTC, the service's time zone", s.Runs(report.ID)[0].WaitingFor)
	require.Zero(t, s.Count("SELECT count(*) FROM analyst.steps"))
	backlog, err := ledger.New(s.Pool).Backlog(t.Context())
	require.NoError(t, err)
	assert.Zero(t, backlog, "no alert takes the wait for a stuck queue")

	now.Store(&midnightInUTC)
	endWaits(t, s)
	assert.Equal(t, "5000", *s.Wait(s.Runs(report.ID)[0].InvestigationID).Queries[0].Rows[0][0])
	found := s.Wait(s.Runs(monitor.ID)[0].InvestigationID).Anomalies
	require.Len(t, found, 1)
	assert.Equal(t, lastDay, found[0].Date)
}

func TestAnOutagePausesNothingAndAMonitorTellsOfItOnce(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{
		NoWorker: true, Script: modeltest.Steps(modeltest.Fail(http.StatusServiceUnavailable, "down", "Down.")),
	})
	s.Logins["far"] = stacktest.Login{URL: "postgres://reader@" + testenv.FreeAddress(t) + "/far"}
	s.StartWorker(func(c *worker.Config) { c.Patience = 0 })
	exec(t, s, "INSERT INTO analyst.destinations VALUES ('far', 'ops', 'email', 'ops@example.com', '')")
	far := s.As("growth", "ana", "far")

	question, monitor := s.Schedule(analyst.Ask{Question: "Q"}), far.Schedule(scanOf("SELECT * FROM visits"), "ops")
	for range schedule.MaxFailures + 1 {
		assert.Equal(t, analyst.CodeModelUnavailable, s.RunNow(question.ID).Error.Code)
		assert.Equal(t, analyst.CodeWarehouseUnavailable, far.RunNow(monitor.ID).Error.Code)
	}
	assert.False(t, get(s.User, question.ID).Paused)
	assert.False(t, get(far, monitor.ID).Paused)
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM analyst.deliveries"))
}

func TestRunsThatWaitedForAnOutageLeaveRoomForLiveQuestions(t *testing.T) {
	t.Parallel()
	const runs, slots = 8, 4
	var isBack atomic.Bool
	var slow atomic.Int32
	release := make(chan struct{})
	s := stacktest.Start(t, stacktest.Options{
		Lease: lease, Worker: func(c *worker.Config) { c.Concurrency = slots },
		Script: func(r modeltest.Request) modeltest.Response {
			if !isBack.Load() {
				return modeltest.Fail(http.StatusServiceUnavailable, "down", "Down.")
			}
			if r.Question == "Slow" {
				slow.Add(1)
				select {
				case <-release:
				case <-r.Context.Done():
				}
			}
			return modeltest.Say("Done.")
		},
	})
	for i := range runs {
		s.As("growth", fmt.Sprint("user", i), "default").Schedule(analyst.Ask{Question: "Slow"})
	}
	makeOverdue(t, s)
	testenv.Await(t, "every run to meet the outage", func() bool {
		return s.Count("SELECT count(*) FROM analyst.investigations WHERE retries > 0") == runs
	})

	isBack.Store(true)
	endWaits(t, s)
	testenv.Await(t, "the runs to go on", func() bool { return slow.Load() >= slots/2 })
	assert.Equal(t, "Done.", s.Ask("Live").Answer)
	assert.Less(t, int(slow.Load()), slots)
	close(release)
	testenv.Await(t, "every run", func() bool {
		return s.Count("SELECT count(*) FROM analyst.runs WHERE settled") == runs
	})
}

func TestARunThatWaitedDoesNothingOnceItsOwnerIsDisabled(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Script: modeltest.Steps(modeltest.Say("Done."))})
	created := s.Schedule(analyst.Ask{Question: "Q"})
	run := startRun(s.User, created.ID)
	admin := s.Admin("data", "cy", "default")
	admin.Call(http.MethodPut, "/v1/people", api.Standing{Team: "growth", User: "ana", Disabled: true}, nil)

	s.StartWorker()
	require.NotNil(t, s.Wait(run.ID).Error)
	assert.Equal(t, analyst.CodeForbidden, s.Get(run.ID).Error.Code)
	assert.Empty(t, s.Model.Requests())
	assert.Zero(t, get(s.User, created.ID).Failures)
}

func TestARunThatIsOpenDuringAnEditKeepsToTheScheduleAsItWas(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Warehouse: visits})
	testenv.Exec(t, s.WarehouseAdmin, "UPDATE days SET value = value / 2 WHERE n = 90")
	for _, name := range []string{"kept", "dropped", "added"} {
		s.Webhook(name)
	}
	report := s.Schedule(selectOne, "kept", "dropped")
	monitor := s.Schedule(scanOf("SELECT * FROM visits"), "kept")
	broken := s.Schedule(analyst.Ask{SQL: "SELECT nothing"}, "kept")
	open := []string{startRun(s.User, report.ID).ID, startRun(s.User, monitor.ID).ID, startRun(s.User, broken.ID).ID}

	change(s.User, report.ID, api.ScheduleChange{To: &[]string{"kept", "added"}})
	change(s.User, monitor.ID, api.ScheduleChange{Ask: new(scanOf("SELECT date, 2 * value AS value FROM visits"))})
	change(s.User, broken.ID, api.ScheduleChange{Ask: &selectOne})
	s.StartWorker()
	for _, id := range open {
		s.Wait(id)
	}

	var sentTo []string
	for _, delivery := range s.Runs(report.ID)[0].Deliveries {
		sentTo = append(sentTo, delivery.Destination)
	}
	assert.Equal(t, "kept", strings.Join(sentTo, " "))
	assert.Zero(t, get(s.User, broken.ID).Failures)
	assert.Empty(t, s.Runs(monitor.ID)[0].Deliveries)
	s.RunNow(monitor.ID)
	assert.Len(t, s.Runs(monitor.ID)[0].Deliveries, 1, "the new scan has reported nothing yet")
}
