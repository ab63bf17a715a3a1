//go:build chaos

package e2e

import (
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// schedulesPerFault become due in the second in which a fault strikes, and again every minute.
const schedulesPerFault = 12

// respondUnreliably is slow enough for a fault to meet a delivery halfway, and refuses some.
func respondUnreliably(http.Header) int {
	time.Sleep(rand.N(400 * time.Millisecond))
	if rand.IntN(8) == 0 {
		return http.StatusServiceUnavailable
	}
	return http.StatusOK
}

// schedule dates a new schedule back to the minute that has begun, so that its first tick need not be waited for.
func (a *arena) schedule(user stacktest.User) {
	wanted := api.NewSchedule{
		Name: "Count", Cron: "* * * * *", To: []string{"hook"},
		Ask: analyst.Ask{SQL: "SELECT count(*) FROM generate_series(1, 50000)"},
	}
	var created analyst.Schedule
	if !a.insist("a schedule", func() error {
		return user.Do(a.t.Context(), http.MethodPost, "/v1/schedules", nil, wanted, &created)
	}) {
		return
	}
	a.insist("dating it back", func() error {
		_, err := a.state.Exec(a.t.Context(), `
			UPDATE analyst.schedules SET next_at = next_at - interval '1 minute'
			WHERE id = $1 AND next_at = $2 AND NOT EXISTS (SELECT FROM analyst.runs WHERE schedule_id = $1)`,
			created.ID, created.NextRunAt)
		return err
	})
}

// stopSchedules keeps in the table ticks every minute that has passed for a schedule. The one in which it was created
// is left out, since the next may rightly have overtaken it.
func (a *arena) stopSchedules() {
	testenv.Await(a.t, "the ticks that are due", func() bool {
		return a.count("SELECT count(*) FROM analyst.schedules WHERE next_at <= now()") == 0
	})
	assert.Zero(a.t, a.count("SELECT count(*) FROM analyst.schedules WHERE next_at IS NULL"), "paused schedules")
	_, err := a.state.Exec(a.t.Context(), `
		LOCK analyst.schedules IN EXCLUSIVE MODE;
		CREATE TABLE public.ticks AS SELECT id AS schedule_id, tick FROM analyst.schedules,
			generate_series(date_trunc('minute', created_at) + '1 minute', next_at - interval '1 minute', '1 minute') tick;
		UPDATE analyst.schedules SET next_at = NULL`)
	require.NoError(a.t, err)
	a.hook.RespondWith(http.StatusOK)
}

func (a *arena) auditSchedules() {
	t := a.t
	runs := a.count("SELECT count(*) FROM analyst.runs")
	assert.Positive(t, runs)
	assert.Zero(t, a.count(`SELECT count(*) FROM public.ticks LEFT JOIN analyst.runs USING (schedule_id, tick)
		WHERE investigation_id IS NULL`), "ticks with no run")
	assert.Zero(t, a.count(`SELECT count(*) FROM analyst.schedules s WHERE created_at + '1 minute' < now()
		AND NOT EXISTS (SELECT FROM analyst.runs WHERE schedule_id = s.id)`), "schedules that never ran")
	assert.Equal(t, runs, a.count("SELECT count(DISTINCT (schedule_id, tick)) FROM analyst.runs"), "ticks of the runs")
	assert.Equal(t, runs, a.count("SELECT count(*) FROM analyst.investigations WHERE scheduled"), "their investigations")

	for left := runs; left > 0; {
		before := left
		testenv.Await(t, "progress on the outbox", func() bool {
			left = a.count("SELECT count(*) FROM analyst.deliveries WHERE status = 'pending'")
			return left < before
		})
	}
	idOf, accepted := map[string]string{}, map[string]int{}
	requests := a.hook.Requests()
	for _, request := range requests {
		run := request.Body.Get("id").Str
		if id, isRepeat := idOf[run]; isRepeat {
			assert.Equal(t, id, request.ID, "the ids under which run %s arrived", run)
		}
		idOf[run] = request.ID
		if request.Accepted {
			accepted[run]++
		}
		assert.Equal(t, "50000", request.Body.Get("queries.0.rows.0.0").Str, "%s", request.Body.Get("error"))
	}

	rows, _ := a.state.Query(t.Context(), "SELECT investigation_id FROM analyst.runs")
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	twice := 0
	for _, id := range ids {
		assert.Positive(t, accepted[id], "arrivals of run %s", id)
		twice += min(1, accepted[id]-1)
	}
	t.Logf("%d ticks of %d schedules, %d of them resumed; %d webhook requests; %d deliveries were accepted more than once",
		runs, a.count("SELECT count(*) FROM analyst.schedules"),
		a.count("SELECT count(*) FROM analyst.investigations WHERE scheduled AND attempt > 1"), len(requests), twice)
}
