package demo_test

import (
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/analysis/change"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/local/demo"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/internal/testing/testrows"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheSameSeedGivesTheSameShop(t *testing.T) {
	assert.True(t, assert.ObjectsAreEqual(demo.Shop(1, demo.DemoStory), demo.Shop(1, demo.DemoStory)))
	assert.False(t, assert.ObjectsAreEqual(demo.Shop(1, demo.DemoStory), demo.Shop(2, demo.DemoStory)))
}

func TestTheDemoTellsItsStories(t *testing.T) {
	admin := testenv.Database(t)
	reader := testenv.Login(t, admin, "")
	login, err := pgx.ParseConfig(reader)
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), admin)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	now := time.Now().UTC()
	for _, day := range []time.Time{now.AddDate(0, 0, -30), now} {
		require.NoError(t, demo.Load(t.Context(), conn, login.User, day))
	}
	w := stacktest.OpenWarehouse(t, reader+"&search_path=shop,analytics")
	first := func(sql string) string {
		query, err := w.Query(t.Context(), sql)
		require.NoError(t, err)
		require.Nil(t, query.Error, sql)
		require.NotEmpty(t, query.Rows, sql)
		return *query.Rows[0][0]
	}
	number := func(sql string) float64 {
		value, err := strconv.ParseFloat(first(sql), 64)
		require.NoError(t, err)
		return value
	}

	const lines = ` FROM (SELECT *, quantity * i.unit_price * (1 - discount) AS amount, to_char(order_date, 'YYYY-Q') AS quarter
		FROM order_items i JOIN orders USING (order_id) JOIN products USING (product_id) JOIN customers USING (customer_id)
		LEFT JOIN returns USING (order_id, product_id) WHERE status = 'Completed') l `
	const q2, q3 = "sum(amount) FILTER (WHERE quarter = '2025-2')", "sum(amount) FILTER (WHERE quarter = '2025-3')"
	assert.Equal(t, number("SELECT sum(total_amount) FROM orders WHERE status = 'Completed'"), number("SELECT sum(amount)"+lines))
	assert.Less(t, number("SELECT "+q3+" / "+q2+lines), 0.92)
	assert.Equal(t, "APAC Electronics", first("SELECT region || ' ' || category"+lines+"GROUP BY 1 ORDER BY "+q3+" - "+q2))
	assert.Equal(t, "Premium", first("SELECT segment"+lines+"GROUP BY 1 ORDER BY sum(amount) FILTER (WHERE quarter > '2025') / sum(amount) DESC"))
	assert.Equal(t, "Electronics", first("SELECT category"+lines+"GROUP BY 1 ORDER BY avg((return_id IS NULL)::int)"))
	assert.Equal(t, "{3,14,37}", first("SELECT array_agg(product_id ORDER BY product_id) FROM (SELECT product_id"+lines+
		"GROUP BY 1 ORDER BY avg((return_id IS NULL)::int) LIMIT 3) worst"))

	rate := func(weeksAgo int, where string) float64 {
		return number(`SELECT avg((plan IS NOT DISTINCT FROM 'paid')::int) FROM signups LEFT JOIN subscriptions USING (signup_id)
			WHERE date_trunc('week', signed_up_at) = date_trunc('week', now()) - interval '1 week' * ` + strconv.Itoa(weeksAgo) +
			` AND NOT is_internal AND NOT is_test AND ` + where)
	}
	assert.Less(t, rate(1, "platform = 'mobile'")/rate(2, "platform = 'mobile'"), 0.55)
	assert.InDelta(t, 1, rate(1, "platform <> 'mobile'")/rate(2, "platform <> 'mobile'"), 0.3)

	context, err := contextfile.Parse(demo.ContextFile(now), false)
	require.NoError(t, err)
	catalog, err := w.Catalog(t.Context())
	require.NoError(t, err)
	assert.Len(t, catalog, 10)
	assert.Empty(t, knowledge.NewIndex(catalog, context).Unmatched)
	for _, reviewed := range context.Queries {
		first(reviewed.SQL)
	}
}

func TestWithNoModelAMonitorDeliversTheDropAndNamesMobile(t *testing.T) {
	wednesday := time.Date(2026, 3, 11, 12, 0, 0, 0, time.UTC)
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Warehouse: "SELECT", Context: string(demo.ContextFile(wednesday))})
	login, err := pgx.ParseConfig(s.Logins[analyst.DefaultWarehouse].URL)
	require.NoError(t, err)
	conn, err := pgx.Connect(t.Context(), s.WarehouseAdmin)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, demo.Load(t.Context(), conn, login.User, wednesday))
	s.StartWorker()

	hook := s.Webhook("ops")
	scan := &analyst.Scan{Metric: "paid_conversion_rate", End: "2026-03-10"}
	s.RunNow(s.Schedule(analyst.Ask{Computation: analyst.Computation{Scan: scan}}, "ops").ID)
	body := hook.Await(1).Body
	assert.Contains(t, body.Get(`new_anomalies.#(kind=="fall")#.since`).Raw, "2026-03-02")
	assert.Equal(t, "mobile", body.Get("changes.0.drivers.0.segment.signup__platform").Str)
	assert.Contains(t, body.Get("text").Str, "platform = mobile")
}

func TestMobileIsFoundToBeTheCauseInEveryWeek(t *testing.T) {
	for week := range 26 {
		monday := time.Date(2026, 1, 5+14*week, 0, 0, 0, 0, time.UTC)
		tables, paid := demo.Analytics(monday), map[any]int{}
		for _, subscription := range tables[1].Rows {
			if subscription[3] == "paid" {
				paid[subscription[1]] = 1
			}
		}
		var rows []string
		for _, s := range tables[0].Rows {
			at, err := time.Parse(time.RFC3339, s[1].(string))
			require.NoError(t, err)
			if ago := int(monday.Sub(at).Hours() / 24 / 7); ago < 2 && s[6] == false && s[7] == false {
				rows = append(rows, fmt.Sprintf("%s|%s|%s|%s|%s|%d|1", []string{"after", "before"}[ago], s[2], s[3], s[4], s[5], paid[s[0]]))
			}
		}
		query := testrows.Query("q1", "period tier platform channel region value base", rows...)
		explained, _, err := change.Explain(t.Context(), query, change.Periods{})
		require.NoError(t, err)
		if assert.NotEmpty(t, explained.Drivers, monday) {
			assert.Equal(t, "platform = mobile", explained.Drivers[0].Segment.String(), monday)
		}
	}
}
