package e2e

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

// BenchmarkSchedules makes 10,000 schedules due at once, each with a webhook, on one worker. Meanwhile one of their
// owners asks one question after another.
func BenchmarkSchedules(b *testing.B) {
	for _, owners := range []int{1, 100} {
		b.Run(fmt.Sprint("owners=", owners), func(b *testing.B) { benchmarkSchedules(b, owners) })
	}
}

func benchmarkSchedules(b *testing.B, owners int) {
	const schedules, askEvery = 10_000, 250 * time.Millisecond
	sh, _, _ := newDeployment(b, modeltest.Serve(b, modeltest.Steps(modeltest.Say("Done."))))
	_, url := sh.startAPI()
	sh.startWorker()
	hook, state := sh.newWebhook("hook"), sh.state()
	var users []stacktest.User
	for i := range owners {
		users = append(users, newUserIn(b, state, url, fmt.Sprint("user", i)))
	}

	var creating errgroup.Group
	creating.SetLimit(8)
	wanted := api.NewSchedule{Name: "One", Cron: "0 0 29 2 *", Ask: analyst.Ask{SQL: "SELECT 1"}, To: []string{"hook"}}
	for i := range schedules {
		creating.Go(func() error {
			return users[i%owners].Do(b.Context(), http.MethodPost, "/v1/schedules", nil, wanted, nil)
		})
	}
	require.NoError(b, creating.Wait())

	due := time.Now()
	must(state.Exec(b.Context(), "UPDATE analyst.schedules SET next_at = '2000-02-29Z'"))
	var slowest time.Duration
	for len(hook.Requests()) < schedules {
		require.Less(b, time.Since(due), 9*time.Minute, "%d have been delivered", len(hook.Requests()))
		asked := time.Now()
		slowest = max(slowest, users[0].Ask("Q").StartedAt.Sub(asked))
		time.Sleep(askEvery)
	}
	delivered := time.Since(due)

	var runs int
	var lastStart time.Time
	require.NoError(b, state.QueryRow(b.Context(), `
		SELECT count(*), max(started_at) FROM analyst.investigations WHERE scheduled AND status = 'succeeded'`,
	).Scan(&runs, &lastStart))
	b.ReportMetric(lastStart.Sub(due).Seconds(), "s-until-all-started")
	b.ReportMetric(delivered.Seconds(), "s-until-all-delivered")
	b.ReportMetric(slowest.Seconds(), "s-for-a-live-question-to-start-at-worst")
	assert.Equal(b, schedules, runs)
	assert.Less(b, lastStart.Sub(due), 5*time.Minute)
	assert.Less(b, slowest, 2*time.Second)
}
