package agent_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"analyst/agent/openai"
	"analyst/internal/knowledge"
	"analyst/internal/markdown"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

const byShop = `SELECT shop, sum(amount) AS revenue FROM (SELECT 'shop ' || chr(64 + id::int) AS shop, total AS amount FROM "Sales"."order") o
	GROUP BY 1 ORDER BY 2 DESC NULLS LAST LIMIT 2`

func TestATableAndAChartCostNoFurtherCall(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, modeltest.Steps(modeltest.Query(byShop), modeltest.Say(
		"The best made $251{{q1.revenue[1]}}.\n\n{{table q1[1] | revenue=Revenue:$1,234.56}}\n\n{{chart q1 bar x=shop y=revenue}}\n\nThat is all.")))
	inv := b.run()
	assert.Equal(t, "The best made $251.\n\n| Revenue |\n| ---: |\n| $250.50 |\n\nThat is all.", markdown.MarkedAnswer(inv.Outcome))
	assert.Equal(t, inv.Answer, b.journal.streamed)
	assert.Len(t, inv.Figures, 2)
	assert.Len(t, inv.Charts, 1)
	assert.Equal(t, 2, inv.Usage.ModelCalls)
}

func TestAChartThatCannotBeDrawnGoesBackOnceAndIsThenOwnedUpTo(t *testing.T) {
	t.Parallel()
	wrong := modeltest.Say("See below.\n\n{{chart q1 bar x=shop y=profit}}")
	b := newBench(t, openai.Chat, modeltest.Steps(modeltest.Query(byShop), wrong, wrong))
	inv := b.run()
	assert.Contains(t, b.lastRequest().Remarks[0], "profit")
	assert.Empty(t, inv.Charts)
	assert.Contains(t, inv.Answer, "could not be written")
}

func TestTheUsersNumberIsMarkedAsGiven(t *testing.T) {
	t.Parallel()
	b := newBench(t, openai.Chat, modeltest.Steps(modeltest.Query(total), modeltest.Say("Yes, it was $2,500,000 in the last 30 days.")))
	b.job.Question = "Was it $2,500,000 in the last 30 days?"
	assert.Equal(t, "Yes, it was $2,500,000 [given] in the last 30 days.", markdown.MarkedAnswer(b.run().Outcome))
}

func reviewedBench(t *testing.T, responses ...modeltest.Response) *bench {
	b := newBench(t, openai.Chat, modeltest.Steps(responses...))
	path := stacktest.WriteFile(t, "context.yaml", "query_history: [{description: What is the total, sql: "+strconv.Quote(total)+"}]")
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	library, err := knowledge.NewLibrary(stacktest.OpenWarehouse(t, reader), []string{path}, zap.NewNop())
	require.NoError(t, err)
	b.job.Library, b.job.Question = library, "what is the total?"
	return b
}

func TestAReviewedQuestionTakesOneCallAndIsVerified(t *testing.T) {
	t.Parallel()
	for crashAt := -1; crashAt < 3; crashAt++ {
		b := reviewedBench(t, modeltest.Say("It is $400{{q1.sum}}."))
		if b.journal.crashAt = crashAt; crashAt >= 0 {
			_, err := b.try()
			require.ErrorIs(t, err, errCrash)
			b.journal.crashAt = -1
		}
		inv := b.run()
		assert.True(t, inv.Verified)
		assert.Len(t, inv.Queries, 1)
		assert.Equal(t, 1, inv.Usage.ModelCalls)
		assert.Contains(t, b.lastRequest().Body.Raw, "400.00")
	}
}

func TestAnAnswerThatRestsOnSomethingElseIsNotVerified(t *testing.T) {
	t.Parallel()
	for name, responses := range map[string][]modeltest.Response{
		"another query":      {modeltest.Query(byShop), modeltest.Say("It is $400, and the best made $250.50.")},
		"an untraced figure": {modeltest.Say("It is $400, or $977."), modeltest.Say("It is $400, or $977.")},
		"nothing":            {modeltest.Say("I cannot say.")},
	} {
		assert.False(t, reviewedBench(t, responses...).run().Verified, name)
	}
}
