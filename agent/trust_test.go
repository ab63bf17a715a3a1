package agent_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/agent/openai"
	"analyst/internal/markdown"
	"analyst/internal/testing/modeltest"
)

const total = `SELECT sum(total) FROM "Sales"."order"`

func TestNotesReachTheModelAndTheResult(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, modeltest.Steps(modeltest.Query(total+` JOIN "Sales".order_line ON order_id = id`), modeltest.Say("Done.")))
	query := b.run().Queries[0]
	assert.Equal(t, "1001.00", *query.Rows[0][0])
	assert.Equal(t, "fan_out", query.Notes[0].Code)
	assert.Contains(t, b.lastRequest().Results[0], `"code":"fan_out"`)
	assert.Equal(t, analyst.ChecksDone, query.Checks)
	assert.Contains(t, b.lastRequest().Results[0], `"checks":"done"`)
}

func TestTheModelIsToldOfChecksThatDidNotFinish(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, modeltest.Steps(modeltest.Query("SELECT count(*) FROM pg_catalog.pg_class"), modeltest.Say("Done.")))
	assert.Equal(t, analyst.ChecksPartial, b.run().Queries[0].Checks)
	assert.Contains(t, b.lastRequest().Results[0], `"checks":"partial","checks_reason":"pg_catalog.pg_class was not found in the catalog"`)
}

func TestAnAnswerWithUntracedFiguresGoesBackOnce(t *testing.T) {
	t.Parallel()
	for second, want := range map[string]string{
		"It is $400.": "It is $400.", "It is $420.": "It is $420 [untraced].", "": "It is $410 [untraced].",
	} {
		b := newBench(t, openai.Chat, modeltest.Steps(modeltest.Query(total), modeltest.Say("It is $410."), modeltest.Say(second)))
		assert.Equal(t, want, markdown.MarkedAnswer(b.run().Outcome))
		assert.Contains(t, b.lastRequest().Remarks[0], "$410")
		assert.Equal(t, 1, strings.Count(b.lastRequest().Body.Raw, "automatic check"))
	}
}

func TestAFigureMayComeFromAnEarlierTurn(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, modeltest.Steps(modeltest.Query(total), modeltest.Say("It is 400.")))
	b.job.Earlier, b.job.EarlierQueries, b.journal.steps = []analyst.Investigation{b.run()}, 1, nil
	b.Model = openai.New(openai.Config{BaseURL: modeltest.Serve(t, modeltest.Steps(modeltest.Say("Still 400.")))})
	assert.Equal(t, "q1", b.run().Figures[0].QueryID)
}

func TestUnequalPeriodsAreNamedBeforeAnySegment(t *testing.T) {
	t.Parallel()
	july := `SELECT CASE WHEN d < '2025-07-01' THEN 'before' ELSE 'after' END AS period, d AS date, region,
		CASE WHEN region = 'APAC' AND d >= '2025-07-01' THEN 50 ELSE 100 END AS value
		FROM generate_series(date '2025-06-01', '2025-07-27', '1 day') d, unnest(ARRAY['APAC', 'EMEA', 'US']) region`
	b := newBench(t, openai.Chat, modeltest.Steps(
		modeltest.Use("explain_change", map[string]string{"sql": "SELECT 'before' AS period, generate_series(1, 20000) AS value"}),
		modeltest.Use("explain_change", map[string]string{"sql": july}), modeltest.Say("It fell 25%, of which APAC is 1,650; 27 days against 30.")))
	inv := b.run()
	results := b.lastRequest().Results
	assert.Contains(t, results[0], "coarsen it")
	assert.Less(t, strings.Index(results[1], "unequal_periods"), strings.Index(results[1], "APAC"))
	require.Len(t, inv.Changes, 1)
	assert.Equal(t, "q2 region = APAC unequal_periods", fmt.Sprint(inv.Changes[0].QueryID, " ", inv.Changes[0].Drivers[0].Segment, " ", inv.Queries[1].Notes[0].Code))
	assert.Equal(t, inv.Answer, markdown.MarkedAnswer(inv.Outcome))
}

func TestAChartMayFollowItsQueryInOneReply(t *testing.T) {
	t.Parallel()
	both := modeltest.Query("SELECT 'a' AS x, 1 AS y")
	both.Calls = slices.Concat(both.Calls, modeltest.Use("render_chart", `{"query_id": "q1", "kind": "bar", "x": "x", "y": ["y"]}`).Calls,
		modeltest.Use("render_chart", `{"query_id": "q7"}`).Calls)
	b := newBench(t, openai.Chat, modeltest.Steps(both, modeltest.Say("Done.")))
	assert.Len(t, b.run().Charts, 1)
	assert.Contains(t, b.lastRequest().Results[2], "use one of: q1")
}
