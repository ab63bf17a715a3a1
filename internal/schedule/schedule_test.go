package schedule_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/schedule"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/worker"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// lease is short, since workers look for what is due three times in one.
const lease = 3 * time.Second

var selectOne = analyst.Ask{SQL: "SELECT 1 AS n"}

func exec(t *testing.T, s *stacktest.Stack, sql string, args ...any) {
	_, err := s.Pool.Exec(t.Context(), sql, args...)
	require.NoError(t, err)
}

// makeOverdue leaves the schedules as if no worker had run for many years.
func makeOverdue(t *testing.T, s *stacktest.Stack) {
	exec(t, s, "UPDATE analyst.schedules SET next_at = '2000-02-29Z' WHERE next_at IS NOT NULL")
}

func awaitNoneDue(t *testing.T, s *stacktest.Stack) {
	testenv.Await(t, "every tick", func() bool {
		return s.Count("SELECT count(*) FROM analyst.schedules WHERE next_at <= now()") == 0
	})
}

func get(user stacktest.User, id string) (found analyst.Schedule) {
	user.Call(http.MethodGet, "/v1/schedules/"+id, nil, &found)
	return found
}

func change(user stacktest.User, id string, change api.ScheduleChange) (changed analyst.Schedule) {
	user.Call(http.MethodPatch, "/v1/schedules/"+id, change, &changed)
	return changed
}

func TestAfterDowntimeOnlyTheLatestTickRunsAndOnlyOnce(t *testing.T) {
	t.Parallel()
	const schedules = 30
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Lease: lease})
	hook := s.Webhook("ops")
	var last analyst.Schedule
	for range schedules {
		last = s.Schedule(selectOne, "ops")
	}
	makeOverdue(t, s)
	for range 3 {
		s.StartWorker()
	}

	hook.Await(schedules)
	assert.Equal(t, schedules, s.Count("SELECT count(*) FROM analyst.investigations"))
	runs := s.Runs(last.ID)
	require.Len(t, runs, 1)
	assert.Equal(t, last.NextRunAt.AddDate(-4, 0, 0), *runs[0].Tick)
	assert.Equal(t, last.NextRunAt, get(s.User, last.ID).NextRunAt)
	assert.Equal(t, "1", *s.Get(runs[0].InvestigationID).Queries[0].Rows[0][0], "it is an ordinary investigation")

	makeOverdue(t, s) // As a clock that is set back would.
	awaitNoneDue(t, s)
	assert.Equal(t, schedules, s.Count("SELECT count(*) FROM analyst.investigations"))

	var all, live api.SessionList
	s.Call(http.MethodGet, "/v1/sessions", nil, &all)
	s.Start(api.Submission{SQL: "SELECT 2", SessionID: runs[0].SessionID})
	s.Call(http.MethodGet, "/v1/sessions?without_runs=true", nil, &live)
	assert.Len(t, all.Sessions, schedules)
	assert.Len(t, live.Sessions, 1)
}

func TestSlowRunsLeaveRoomForLiveQuestions(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	s := stacktest.Start(t, stacktest.Options{
		Lease: lease, Worker: func(c *worker.Config) { c.Concurrency = 4 },
		Script: func(r modeltest.Request) modeltest.Response {
			if r.Question == "Slow" {
				select {
				case <-release:
				case <-r.Context.Done():
				}
			}
			return modeltest.Say("Done.")
		},
	})
	for i := range 12 {
		s.As("growth", fmt.Sprint("user", i%4), "default").Schedule(analyst.Ask{Question: "Slow"})
	}
	makeOverdue(t, s)
	testenv.Await(t, "two runs", func() bool { return len(s.Model.Requests()) >= 2 })

	assert.Equal(t, "Done.", s.As("growth", "user0", "default").Ask("Live").Answer)
	assert.Less(t, s.Count("SELECT count(*) FROM analyst.runs"), 4)
	close(release)
	awaitNoneDue(t, s)
	assert.Equal(t, 12, s.Count("SELECT count(*) FROM analyst.runs"))
}

func TestRunsWaitForTheBudgetAndDoNotPileUp(t *testing.T) {
	t.Parallel()
	script := modeltest.Steps(modeltest.Say("Done."))
	s := stacktest.Start(t, stacktest.Options{Lease: lease, DailyTokens: 1, Script: script})
	s.Ask("Spend it")
	created := s.Schedule(analyst.Ask{Question: "Q"})
	assert.Equal(t, analyst.CodeBudgetSpent, s.Refused(http.MethodPost, "/v1/schedules/"+created.ID+"/run", nil).Code)

	for range 5 {
		exec(t, s, "UPDATE analyst.runs SET tick = tick - interval '1 day'")
		makeOverdue(t, s)
		awaitNoneDue(t, s)
	}
	assert.Len(t, s.Runs(created.ID), 3)
	testenv.Await(t, "the run to wait", func() bool { return s.Runs(created.ID)[0].WaitingFor != "" })
	assert.Len(t, s.Model.Requests(), 1)
}

func TestRepeatedFailuresPauseAScheduleAndSaySo(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	hook := s.Webhook("ops")
	created := s.Schedule(analyst.Ask{SQL: "SELECT * FROM flaky"}, "ops")
	s.RunNow(created.ID)
	testenv.Exec(t, s.WarehouseAdmin, "CREATE TABLE flaky (n int); GRANT SELECT ON flaky TO PUBLIC")
	s.RunNow(created.ID)
	assert.Zero(t, get(s.User, created.ID).Failures, "a success starts the count afresh")
	hook.Await(2)

	testenv.Exec(t, s.WarehouseAdmin, "DROP TABLE flaky")
	for i := 1; i <= schedule.MaxFailures; i++ {
		assert.False(t, get(s.User, created.ID).Paused)
		s.RunNow(created.ID)
		body := hook.Await(2 + i).Body
		assert.Equal(t, "failed", body.Get("status").Str)
		assert.Equal(t, i == schedule.MaxFailures, body.Get("schedule.paused").Exists())
		assert.Contains(t, body.Get("text").Str, "flaky")
	}
	paused := get(s.User, created.ID)
	assert.True(t, paused.Paused)
	assert.Contains(t, paused.PausedBecause, "3 runs in a row have failed")
	assert.True(t, change(s.User, created.ID, api.ScheduleChange{Cron: new("@daily")}).Paused)

	resumed := change(s.User, created.ID, api.ScheduleChange{Paused: new(false)})
	assert.True(t, resumed.NextRunAt.After(created.CreatedAt))
	assert.Zero(t, resumed.Failures)
	assert.Empty(t, resumed.PausedBecause)
}

func TestSchedulesStopWithTheirOwner(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Lease: lease})
	admin := s.Admin("data", "cy", "default")
	users, ids := map[string]stacktest.User{}, map[string]string{}
	for _, name := range []string{"keyed", "revoked", "recent", "away", "disabled"} {
		users[name] = s.As("growth", name, "default")
		ids[name] = users[name].Schedule(selectOne).ID
	}
	for _, name := range []string{"revoked", "recent", "away"} {
		require.NoError(t, auth.NewKeys(s.Pool).Revoke(t.Context(), users[name].Key))
	}
	s.As("growth", "revoked", "other") // A key to another warehouse does not count.
	exec(t, s, `INSERT INTO analyst.people VALUES ('growth', 'recent', 'default', '', now() - interval '29 days'),
		('growth', 'away', 'default', '', now() - interval '31 days')`)
	admin.Call(http.MethodPut, "/v1/people", api.Standing{Team: "growth", User: "disabled", Disabled: true}, nil)
	outsider := s.Admin("data", "di", "other")
	outsider.Call(http.MethodPut, "/v1/people", api.Standing{Team: "growth", User: "keyed", Disabled: true}, nil)

	makeOverdue(t, s)
	s.StartWorker()
	awaitNoneDue(t, s)
	var listed api.PersonList
	admin.Call(http.MethodGet, "/v1/people", nil, &listed)
	for name, runs := range map[string]int{"keyed": 1, "recent": 1, "revoked": 0, "away": 0, "disabled": 0} {
		assert.Equal(t, runs, s.Count("SELECT count(*) FROM analyst.investigations WHERE user_name = $1", name), name)
		assert.Contains(t, listed.People, analyst.Person{
			Team: "growth", User: name, Schedules: runs, Active: runs == 1, Disabled: name == "disabled",
		})
	}

	disabled, path := users["disabled"], "/v1/schedules/"+ids["disabled"]
	assert.Contains(t, get(disabled, ids["disabled"]).PausedBecause, "disabled by an admin")
	assert.Equal(t, 403, disabled.Refused(http.MethodPost, path+"/run", nil).Status)
	assert.Equal(t, 403, disabled.Refused(http.MethodPatch, path, api.ScheduleChange{Paused: new(false)}).Status)
	admin.Call(http.MethodPut, "/v1/people", api.Standing{Team: "growth", User: "disabled"}, nil)
	assert.False(t, change(disabled, ids["disabled"], api.ScheduleChange{Paused: new(false)}).Paused)
}

func TestAChangeKeepsATickThatIsDue(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	created := s.Schedule(selectOne)
	makeOverdue(t, s)
	renamed := change(s.User, created.ID, api.ScheduleChange{Name: new("Other"), Paused: new(false)})
	assert.Equal(t, 2000, renamed.NextRunAt.Year())
	assert.Equal(t, selectOne, renamed.Ask)

	moved := change(s.User, created.ID, api.ScheduleChange{Cron: new("0 8 * * *"), Timezone: new("Asia/Kolkata")})
	assert.Equal(t, "02:30", moved.NextRunAt.Format("15:04"))
	assert.Nil(t, change(s.User, created.ID, api.ScheduleChange{Paused: new(true)}).NextRunAt)
}

func TestWhatIsWrongWithAScheduleIsNamed(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	s.Webhook("ops")
	exec(t, s, "INSERT INTO analyst.destinations VALUES ('other', 'board', 'email', 'board@example.com', '')")
	for want, spoil := range map[string]func(*api.NewSchedule){
		"name is empty":         func(n *api.NewSchedule) { n.Name = " " },
		"five fields":           func(n *api.NewSchedule) { n.Cron = "* * * * * *" },
		"Mondays at 08:00":      func(n *api.NewSchedule) { n.Cron = "@every 1s" },
		"never comes":           func(n *api.NewSchedule) { n.Cron = "0 0 30 2 *" },
		"not in cron":           func(n *api.NewSchedule) { n.Cron = "CRON_TZ=Asia/Tokyo 0 8 * * *" },
		"such as UTC":           func(n *api.NewSchedule) { n.Timezone = "Berlin" },
		"exactly one":           func(n *api.NewSchedule) { n.Ask.Question = "And this" },
		"goes with a metric":    func(n *api.NewSchedule) { n.Ask.Period = &analyst.LatestPeriod{Last: 1, Unit: "day"} },
		`"board"; it has ops`:   func(n *api.NewSchedule) { n.To = []string{"board"} },
		`destination "http://1`: func(n *api.NewSchedule) { n.To = []string{"http://127.0.0.1:1/"} },
	} {
		wanted := api.NewSchedule{Name: "A", Cron: "@daily", Ask: selectOne}
		spoil(&wanted)
		problem := s.Refused(http.MethodPost, "/v1/schedules", wanted)
		assert.Equal(t, analyst.CodeInvalid, problem.Code, want)
		assert.Contains(t, problem.Detail, want)
	}
}
