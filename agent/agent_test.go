package agent_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"analyst"
	"analyst/agent"
	"analyst/agent/openai"
	"analyst/internal/knowledge"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var errCrash = errors.New("crash")

// journal keeps steps in memory, and crashes instead of saving step crashAt.
type journal struct {
	steps    []analyst.Step
	crashAt  int
	memories []analyst.Memory
	streamed string
}

func (j *journal) Save(_ context.Context, step analyst.Step) error {
	if step.Number == j.crashAt {
		return errCrash
	}
	j.steps = append(j.steps, step)
	return nil
}

func (j *journal) SaveWithMemory(ctx context.Context, m analyst.Memory, describe func(analyst.Memory) analyst.Step) error {
	return j.Save(ctx, describe(m))
}

func (j *journal) Query(_ context.Context, id string) (analyst.Query, error) {
	for _, step := range j.steps {
		if step.Query != nil && step.Query.ID == id {
			return *step.Query, nil
		}
	}
	return analyst.Query{}, analyst.Errorf(analyst.CodeNotFound, "no such query")
}
func (j *journal) Memories(context.Context) ([]analyst.Memory, error) { return j.memories, nil }
func (j *journal) Stream(delta analyst.Delta)                         { j.streamed += delta.Text }

type bench struct {
	agent.Agent
	t       *testing.T
	job     agent.Job
	journal *journal
	model   *modeltest.Server
}

func newBench(t *testing.T, api string, script modeltest.Script) *bench {
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	opened := stacktest.OpenWarehouse(t, reader)
	library, err := knowledge.NewLibrary(opened, nil, zap.NewNop())
	require.NoError(t, err)
	b := &bench{t: t, journal: &journal{crashAt: -1}, model: modeltest.Start(t, script)}
	b.Agent = agent.Agent{Model: openai.New(openai.Config{BaseURL: b.model.URL, API: api}), Limits: agent.DefaultLimits, Timezone: time.UTC, Now: time.Now}
	b.job = agent.Job{Summary: analyst.Summary{Question: "What is the total of all orders?"}, Warehouse: opened, Library: library, Journal: b.journal}
	return b
}

func (b *bench) try() (analyst.Investigation, error) {
	b.job.Steps = slices.Clone(b.journal.steps)
	outcome, err := b.Run(b.t.Context(), b.job)
	return analyst.NewInvestigation(analyst.Summary{Outcome: outcome}, b.journal.steps), err
}

func (b *bench) run() analyst.Investigation {
	inv, err := b.try()
	require.NoError(b.t, err)
	return inv
}

func (b *bench) lastRequest() modeltest.Request {
	requests := b.model.Requests()
	return requests[len(requests)-1]
}

func onBothAPIs(t *testing.T, test func(*testing.T, string)) {
	t.Parallel()
	for _, api := range []string{openai.Chat, openai.Responses} {
		t.Run(api, func(t *testing.T) { t.Parallel(); test(t, api) })
	}
}

func repairing(r modeltest.Request) modeltest.Response {
	switch len(r.Results) {
	case 0:
		return modeltest.Query(`SELECT sum(totl) FROM "Sales"."order"`)
	case 1:
		// The first is the slower, so the order of the results cannot come from their timing.
		return modeltest.Query(`SELECT sum(total) FROM "Sales"."order" WHERE (SELECT count(*) FROM generate_series(1, 200000)) > 0`, "SELECT 1")
	}
	return modeltest.Say("It is " + r.Cell(1, 0, 0) + ".\x00\n\n## Assumptions\n- All time.")
}

func TestTheModelRepairsItsQuery(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, api string) {
		b := newBench(t, api, repairing)
		b.job.EarlierQueries = 4
		inv := b.run()

		assert.Equal(t, "It is 400.00.\uFFFD\n\n## Assumptions\n- All time.", inv.Answer)
		assert.Equal(t, []string{"All time."}, inv.Assumptions)
		assert.Equal(t, analyst.Usage{ModelCalls: 3, InputTokens: 300, CachedTokens: 120, OutputTokens: 30}, inv.Usage)
		require.Len(t, inv.Queries, 3)
		assert.Equal(t, []string{"q5", "q6", "q7"}, []string{inv.Queries[0].ID, inv.Queries[1].ID, inv.Queries[2].ID})
		assert.Equal(t, []string{"Sales.order"}, inv.Queries[0].Tables)
		assert.Equal(t, analyst.CodeQueryFailed, inv.Queries[0].Error.Code)
		assert.Contains(t, b.lastRequest().Results[0], `Perhaps you meant to reference the column \"order.total\"`)
		assert.Contains(t, b.lastRequest().Briefing, `"Sales"."order" (table; about 3 rows)`)
	})
}

func TestACrashAtAnyStepRepeatsOnlyThatStep(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, api string) {
		b := newBench(t, api, repairing)
		want := b.run()
		for crashAt, step := range slices.Clone(b.journal.steps) {
			*b.journal = journal{crashAt: crashAt}
			before := len(b.model.Requests())
			_, err := b.try()
			require.ErrorIs(t, err, errCrash)

			b.journal.crashAt = -1
			got := b.run()
			assert.Equal(t, want.Outcome, got.Outcome)
			assert.Equal(t, want.ToolCalls, got.ToolCalls)
			paidFor := want.Usage.ModelCalls + step.Usage.ModelCalls // The unsaved reply, if that is what was lost.
			assert.Len(t, b.model.Requests(), before+paidFor, "crash at step %d", crashAt)
		}
		before := len(b.model.Requests())
		assert.Equal(t, want.Outcome, b.run().Outcome)
		assert.Len(t, b.model.Requests(), before, "a saved answer needs no model")
	})
}

func TestEachRequestExtendsTheOneBefore(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, api string) {
		b := newBench(t, api, repairing)
		b.run()
		history := func(r modeltest.Request) string { return r.Body.Get("messages").Raw + r.Body.Get("input").Raw }
		requests := b.model.Requests()
		for i := 1; i < len(requests); i++ {
			assert.True(t, strings.HasPrefix(history(requests[i]), strings.TrimSuffix(history(requests[i-1]), "]")))
			assert.Equal(t, requests[0].Body.Get("tools").Raw, requests[i].Body.Get("tools").Raw)
		}
	})
}

func TestMistakenCallsGoBackToTheModel(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, modeltest.Steps(
		modeltest.Use("query_warehouse", `{"sql": "SELECT`), modeltest.Use("run_sql", "{}"),
		modeltest.Use("query_warehouse", `{"query": "SELECT 1"}`), modeltest.Use("save_memory", `{"note": "x", "scope": "all"}`),
		modeltest.Use("search_tables", `{"query": "salary"}`), modeltest.Use("search_context", ""), modeltest.Say("Done.")))
	assert.Empty(t, b.run().Queries)
	for i, want := range []string{"not the JSON object", "there is no tool", `\"sql\" is missing`, "scope must be", "hr.salary", "No metric"} {
		assert.Contains(t, b.lastRequest().Results[i], want)
	}
}

func TestTheModelIsToldWhatItIsNotShown(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, modeltest.Steps(
		modeltest.Query("SELECT generate_series(1, 730)"), modeltest.Query("SELECT generate_series(1, 20000)"),
		modeltest.Query("SELECT repeat('x', 50000), repeat('y', 50000) FROM generate_series(1, 50)"), modeltest.Say("Done.")))
	b.run()
	results := b.lastRequest().Results
	assert.Contains(t, results[0], "first 100 of 730 rows")
	assert.Contains(t, results[1], "first 100 of more than 10000 rows")
	assert.Contains(t, results[2], "of 50 rows")
	assert.Less(t, len(results[2]), 25_000)
}

func TestTheSameFailingQueryForEver(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, api string) {
		b := newBench(t, api, modeltest.Steps(modeltest.Query("SELECT nope")))
		inv := b.run()
		assert.True(t, inv.Incomplete)
		assert.Len(t, inv.Queries, 3)
		assert.Contains(t, inv.Answer, "the same call was made 3 times")
		assert.Contains(t, inv.Answer, "- `SELECT nope` failed: column \"nope\" does not exist")
		assert.True(t, b.lastRequest().MustAnswer)
	})
}

func TestLimitsEndWithWhatIsKnown(t *testing.T) {
	t.Parallel()
	for limits, wantCalls := range map[agent.Limits]int{
		agent.DefaultLimits: 20,
		{ModelCalls: 20, Running: time.Hour, Tokens: 300, Bytes: 1 << 20}:             4,
		{ModelCalls: 20, Running: 5 * time.Second, Tokens: 1_000_000, Bytes: 1 << 20}: 3,
		{ModelCalls: 20, Running: time.Hour, Tokens: 1_000_000, Bytes: 1}:             1,
	} {
		b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
			if r.MustAnswer {
				return modeltest.Say("So far, nothing.")
			}
			return modeltest.Query(fmt.Sprint("SELECT ", len(r.Results)))
		})
		b.Limits, b.Limits.LastReply = limits, time.Hour
		start := time.Now()
		b.Now = func() time.Time { start = start.Add(time.Second); return start } // Each step takes a second.
		inv := b.run()
		assert.Equal(t, "So far, nothing.", inv.Answer)
		assert.True(t, inv.Incomplete)
		assert.Equal(t, wantCalls, inv.Usage.ModelCalls)
	}
}

func TestAModelThatNeverStopsWritingIsCutOff(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
		<-r.Context.Done()
		return modeltest.Response{}
	})
	b.Limits.Running, b.Limits.LastReply = 200*time.Millisecond, 50*time.Millisecond
	inv := b.run()
	assert.True(t, inv.Incomplete)
	assert.Contains(t, inv.Answer, "the limit of 200ms of running")
}

func TestAnEmptyReplyIsAskedForAgain(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, api string) {
		inv := newBench(t, api, modeltest.Steps(modeltest.Say(""), modeltest.Say("Here."))).run()
		assert.Equal(t, analyst.Outcome{Answer: "Here.", Assumptions: []string{}, Figures: []analyst.Figure{}}, inv.Outcome)

		inv = newBench(t, api, modeltest.Steps(modeltest.Say(""))).run()
		assert.True(t, inv.Incomplete)
		assert.Contains(t, inv.Answer, "replies were empty")
	})
}

func TestAnOverflowingRequestIsShrunk(t *testing.T) {
	t.Parallel()
	room := 16_000
	b := newBench(t, openai.Chat, func(r modeltest.Request) modeltest.Response {
		if len(r.Body.Raw) > room {
			return modeltest.Fail(http.StatusBadRequest, "context_length_exceeded", "Too long.")
		}
		return modeltest.Steps(modeltest.Query("SELECT repeat('x', 200) FROM generate_series(1, 730)"), modeltest.Say("Done."))(r)
	})
	for range 20 {
		b.job.Earlier = append(b.job.Earlier, analyst.Investigation{Summary: analyst.Summary{
			Question: "Earlier?", Outcome: analyst.Outcome{Answer: strings.Repeat("Long. ", 300)},
		}})
	}
	assert.Equal(t, "Done.", b.run().Answer)
	assert.Equal(t, b.job.Question, b.lastRequest().Question)
	assert.Contains(t, b.lastRequest().Results[0], "of 730 rows")

	room, b.journal.steps = 100, nil
	_, err := b.try()
	assert.Equal(t, analyst.CodeContextOverflow, analyst.CodeOf(err))
}
