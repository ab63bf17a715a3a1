package agent_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"go.uber.org/zap"

	"analyst"
	"analyst/agent/openai"
	"analyst/internal/export"
	"analyst/internal/knowledge"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

const (
	// The same hundred people come on each of fourteen days.
	visits = ` FROM generate_series(date '2025-06-02', '2025-06-15', '1 day') d, generate_series(1, 100) person `
	weeks  = `SELECT CASE WHEN d < '2025-06-09' THEN 'before' ELSE 'after' END AS period, `
	daily  = weeks + `d AS date, count(DISTINCT person) AS value` + visits + `GROUP BY 1, 2`

	// April's last sale is on the 18th.
	sparseSales = ` FROM (VALUES ('before', '2025-03-01', 100), ('before', '2025-03-10', 70), ('before', '2025-03-30', 20),
		('after', '2025-04-01', 100), ('after', '2025-04-18', 70)) AS sale (period, date, value)`
)

func explainCall(sql string) modeltest.Response {
	return modeltest.Use("explain_change", map[string]string{"sql": sql})
}

// askReviewed answers a reviewed question with no model.
func askReviewed(t *testing.T, sql string) analyst.Investigation {
	b := newBench(t, openai.Chat, modeltest.Steps())
	path := filepath.Join(t.TempDir(), "context.yaml")
	require.NoError(t, os.WriteFile(path, []byte("query_history: [{description: Why, sql: "+strconv.Quote(sql)+"}]"), 0o600))
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	library, err := knowledge.NewLibrary(stacktest.OpenWarehouse(t, reader), []string{path}, zap.NewNop())
	require.NoError(t, err)
	b.Model, b.job.Library, b.job.Question = nil, library, "Why"
	return b.run()
}

func TestDistinctPeopleAreNotAddedOverDays(t *testing.T) {
	t.Parallel()
	byTeam := weeks + `person % 2 AS team, count(DISTINCT person) AS value` + visits + `GROUP BY 1, 2`
	b := newBench(t, openai.Chat, modeltest.Steps(explainCall(daily), explainCall(byTeam), modeltest.Say("Flat.")))
	inv := b.run()
	assert.Contains(t, b.lastRequest().Results[0], "add up to 700, but the true count is 100")
	require.Len(t, inv.Changes, 1)
	assert.Equal(t, "q2", inv.Changes[0].QueryID)
	assert.InDelta(t, 100, inv.Changes[0].After, 0)

	reviewed := askReviewed(t, daily)
	assert.Empty(t, reviewed.Changes)
	require.Len(t, reviewed.Queries[0].Notes, 1)
	assert.Equal(t, "not_additive", reviewed.Queries[0].Notes[0].Code)
}

func TestPeriodsMayBeStated(t *testing.T) {
	t.Parallel()
	call := func(lastDay string) modeltest.Response {
		return modeltest.Use("explain_change", map[string]string{
			"sql":              "SELECT *" + sparseSales,
			"before_first_day": "2025-03-01", "before_last_day": "2025-03-31",
			"after_first_day": "2025-04-01", "after_last_day": lastDay,
		})
	}
	b := newBench(t, openai.Chat, modeltest.Steps(call("April"), call("2025-04-17"), call("2025-04-30"), modeltest.Say("It fell.")))
	whole := &analyst.LikeForLike{Unit: "days", BeforeLength: 31, AfterLength: 30, Before: 190, After: 170}
	assert.Equal(t, whole, b.run().Changes[0].LikeForLike)
	assert.Contains(t, b.lastRequest().Results[0], "YYYY-MM-DD")
	assert.Contains(t, b.lastRequest().Results[1], "has a row dated 2025-04-18")

	reviewed := askReviewed(t, `SELECT *, date_trunc('month', date::date) AS period_first_day,
		date_trunc('month', date::date) + interval '1 month - 1 day' AS period_last_day`+sparseSales)
	require.Len(t, reviewed.Changes, 1)
	assert.Equal(t, whole, reviewed.Changes[0].LikeForLike)
	assert.Empty(t, reviewed.Changes[0].Movers, "the days are no dimensions")
}

func TestTheModelIsToldHowFarTheChecksOfAChangeGot(t *testing.T) {
	t.Parallel()
	sql := "SELECT period, count(*) AS value FROM pg_catalog.pg_class, unnest(ARRAY['before', 'after']) period GROUP BY 1"
	b := newBench(t, openai.Chat, modeltest.Steps(explainCall(sql), modeltest.Say("Flat.")))
	require.Len(t, b.run().Changes, 1)
	told := gjson.Parse(b.lastRequest().Results[0])
	assert.Equal(t, "partial", told.Get("checks").Str)
	assert.Contains(t, told.Get("checks_reason").Str, "pg_class")
}

func TestOnlyTheChangeThatWasRedoneIsReported(t *testing.T) {
	t.Parallel()
	const shops = `SELECT period, shop, sum(amount) AS value FROM (VALUES ('before', 'a', 900), ('after', 'a', 310),
		('before', 'b', 500), ('after', 'b', 500)) AS sale (period, shop, amount)`
	doubled, right := shops+", generate_series(1, 2) GROUP BY 1, 2", shops+" GROUP BY 1, 2"
	for _, answer := range []string{"It fell from 1,400 to 810.", "It fell by 42.1%.", "It fell by 42.1%, to 810.", "It fell."} {
		inv := newBench(t, openai.Chat, modeltest.Steps(explainCall(doubled), explainCall(right), modeltest.Say(answer))).run()
		var report strings.Builder
		require.NoError(t, export.Report(&report, inv, nil, nil))
		assert.Contains(t, report.String(), "Drivers, from q2", answer)
		assert.NotContains(t, report.String(), "Drivers, from q1", answer)
	}
}
