package e2e

import (
	"net/http"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/client"
	"analyst/internal/testing/hooktest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// newWebhook takes all of standard output for the secret.
func (s shell) newWebhook(name string) *hooktest.Receiver {
	return hooktest.Start(s.t, func(url string) string {
		secret, _ := s.run(0, "destinations", "create", name, "--webhook", url)
		return strings.TrimSuffix(secret, "\n")
	})
}

// state connects to a deployment's own database.
func (s shell) state() *pgxpool.Pool { return testenv.Pool(s.t, s.setting("DATABASE_URL")) }

// newUserIn is newUser without a process for each key.
func newUserIn(t testing.TB, state *pgxpool.Pool, url, name string) stacktest.User {
	owner := analyst.Identity{Team: "team", User: name, Warehouse: analyst.DefaultWarehouse}
	key, _, err := auth.NewKeys(state).Create(t.Context(), owner, analyst.RoleMember)
	require.NoError(t, err)
	return stacktest.NewUser(t, client.Client{URL: url, Key: key})
}

// The demo's noise follows today's date, and on a few days of a year the latest anomaly is one day with no clear cause.
// So the test of what is named is beside the demo, on a fixed date.
func TestWithNoModelAMonitorDeliversTheDemosDropOnce(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	user := stacktest.NewUser(t, client.Client{URL: sh.start("dev").await(`(http://127\.0\.0\.1:\d+)`)})
	hook := sh.newWebhook("ops")
	scan := &analyst.Scan{Metric: "paid_conversion_rate"}
	monitor := user.Schedule(analyst.Ask{Computation: analyst.Computation{Scan: scan}}, "ops")

	inv := user.RunNow(monitor.ID)
	body := hook.Await(1).Body
	t.Log(body.Get("text").Str)
	assert.Zero(t, inv.Usage.ModelCalls)
	assert.Contains(t, body.Get("new_anomalies.#.kind").String(), "fall")
	assert.Equal(t, "paid_conversion_rate", body.Get("changes.0.metric").Str)

	user.RunNow(monitor.ID)
	assert.Empty(t, user.Runs(monitor.ID)[0].Deliveries, "the drop is no longer new")

	var listed api.DestinationList
	user.Call(http.MethodGet, "/v1/destinations", nil, &listed)
	assert.Equal(t, []api.NamedDestination{{Name: "ops", Kind: "webhook"}}, listed.Destinations)
	printed, _ := sh.run(0, "destinations", "list", "--json")
	assert.NotRegexp(t, "whsec_|/hook", printed)
	sh.run(2, "destinations", "create", "both", "--email", "ops@example.com", "--slack", "C0123456789")
	sh.run(0, "destinations", "delete", "ops")
}
