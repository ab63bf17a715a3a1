package schedule_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// visits has 150 quiet days. The view shows them up to the day in the table today.
const visits = `
	CREATE TABLE days AS
		SELECT n, DATE '2025-01-01' + n AS date, 10000 + n * 37 % 101 AS value FROM generate_series(0, 149) n;
	CREATE TABLE today AS SELECT 90 AS n;
	CREATE VIEW visits AS SELECT date, value FROM days WHERE n <= (SELECT n FROM today)`

func scanOf(sql string) analyst.Ask {
	return analyst.Ask{Computation: analyst.Computation{Scan: &analyst.Scan{SQL: sql}}}
}

func TestAMonitorDeliversEachFindingOnce(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Warehouse: visits})
	testenv.Exec(t, s.WarehouseAdmin, "UPDATE days SET value = value / 2 WHERE n IN (100, 101, 140)")
	hook := s.Webhook("ops")
	monitor := s.Schedule(scanOf("SELECT * FROM visits"), "ops")
	deliversOn := func(day int) bool {
		testenv.Exec(t, s.WarehouseAdmin, fmt.Sprint("UPDATE today SET n = ", day))
		assert.Nil(t, s.RunNow(monitor.ID).Error)
		return len(s.Runs(monitor.ID)[0].Deliveries) > 0
	}

	assert.False(t, deliversOn(99), "all is quiet")
	assert.True(t, deliversOn(100))
	assert.Equal(t, `["2025-04-11"]`, hook.Await(1).Body.Get("new_anomalies.#.date").Raw)
	s.AwaitDeliveries(monitor.ID)
	s.Call(http.MethodDelete, "/v1/sessions/"+s.Runs(monitor.ID)[0].SessionID, nil, nil)
	for _, day := range []int{100, 101, 102, 128, 129, 139} {
		assert.False(t, deliversOn(day), "day %d has the same fall, or none", day)
	}
	assert.True(t, deliversOn(140))
	assert.Equal(t, `["2025-05-21"]`, hook.Await(2).Body.Get("new_anomalies.#.date").Raw)

	change(s.User, monitor.ID, api.ScheduleChange{Name: new("Other"), Ask: &monitor.Ask})
	assert.False(t, deliversOn(140), "it watches the same series")
	change(s.User, monitor.ID, api.ScheduleChange{Ask: new(scanOf("SELECT date, 2 * value AS value FROM visits"))})
	assert.True(t, deliversOn(140), "it watches another")
}

func TestAFindingThatReachedNobodyIsReportedAgain(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Warehouse: visits})
	testenv.Exec(t, s.WarehouseAdmin, "UPDATE days SET value = value / 2 WHERE n = 90")
	first, second := s.Webhook("first"), s.Webhook("second")
	first.RespondWith(http.StatusGone)
	second.RespondWith(http.StatusGone)
	monitor := s.Schedule(scanOf("SELECT * FROM visits"), "first", "second")
	s.RunNow(monitor.ID)
	s.AwaitDeliveries(monitor.ID)

	second.RespondWith(http.StatusOK)
	s.RunNow(monitor.ID)
	assert.Equal(t, analyst.DeliveryDelivered, s.AwaitDeliveries(monitor.ID)[1].Status)
	s.RunNow(monitor.ID)
	assert.Empty(t, s.Runs(monitor.ID)[0].Deliveries)
}

func TestABrokenMonitorSaysSoOnlyWhenItPauses(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	hook := s.Webhook("ops")
	monitor := s.Schedule(scanOf("SELECT * FROM dropped"), "ops")
	for range 3 {
		s.RunNow(monitor.ID)
	}
	assert.Contains(t, hook.Await(1).Body.Get("schedule.paused").Str, "paused until ana resumes it")
	assert.Equal(t, 1, s.Count("SELECT count(*) FROM analyst.deliveries"))
}

func TestAFindingIsReportedUntilItHasArrived(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Warehouse: visits})
	testenv.Exec(t, s.WarehouseAdmin, "UPDATE days SET value = value / 2 WHERE n = 90")
	hook := s.Webhook("ops")
	hook.RespondWith(http.StatusServiceUnavailable)
	monitor := s.Schedule(scanOf("SELECT * FROM visits"))
	run := func() analyst.Run {
		s.RunNow(monitor.ID)
		return s.Runs(monitor.ID)[0]
	}
	assert.Equal(t, 1, *run().NewFindings)
	assert.Equal(t, 0, *run().NewFindings, "with no destination, its owner sees it as new once")

	change(s.User, monitor.ID, api.ScheduleChange{To: &[]string{"ops"}})
	pending := run()
	assert.Len(t, pending.Deliveries, 1, "nobody has been sent it")
	assert.Empty(t, run().Deliveries, "it is on its way")
	s.Call(http.MethodDelete, "/v1/sessions/"+pending.SessionID, nil, nil)
	assert.Len(t, run().Deliveries, 1, "it went with its session")
}

func TestAMonitorLeavesOutOldHistoryAndNamesWhatIsNew(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Warehouse: visits})
	testenv.Exec(t, s.WarehouseAdmin, "UPDATE days SET value = value / 2 WHERE n IN (40, 90)")
	hook := s.Webhook("ops")
	monitor := s.Schedule(scanOf("SELECT * FROM visits"), "ops")
	s.RunNow(monitor.ID)
	first := hook.Await(1).Body
	assert.Equal(t, `["2025-04-01"]`, first.Get("new_anomalies.#.date").Raw)
	assert.Regexp(t, `^The series was \S+ on 2025-04-01`, first.Get("text").Str)

	testenv.Exec(t, s.WarehouseAdmin, "UPDATE days SET value = 20000 WHERE n = 80")
	s.RunNow(monitor.ID)
	assert.Regexp(t, `^New: it was 20,000 on 2025-03-22, against an expected`, hook.Await(2).Body.Get("text").Str)
}
