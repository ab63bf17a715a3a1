package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestEvalScoresASuiteByItsResults(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	sh := newShell(t, "WAREHOUSE_URL="+reader, "OPENAI_BASE_URL="+modeltest.Serve(t, modeltest.Steps(
		modeltest.Query("SELECT 3"), modeltest.Query(`SELECT 'all' AS orders, round(avg(total), 1) FROM "Sales"."order"`), modeltest.Say("It is 133.3."))))
	const questions = `
- {id: mean, db: Sales, question: The mean order, gold_sql: SELECT avg(total) FROM "order"}
- {id: count, question: How many orders, gold_sql: SELECT count(*) FROM "Sales"."order"}`
	suite := stacktest.WriteFile(t, "suite.yaml", questions)
	report, progress := sh.run(0, "eval", suite, "--min-score", "0.5")
	assert.Contains(t, progress, "[2/2]")
	assert.Contains(t, report, "count: wrong\n  Question How many orders\n"+
		"  Why      q1 has the gold's 3, but the answer says 133.3\n  Gold     SELECT count(*) FROM \"Sales\".\"order\"\n  Ran      SELECT 3\n")
	assert.Contains(t, report, "0.500 over 2 (95% interval 0.095 to 0.905)\n6 model calls")
	report, _ = sh.run(1, "eval", suite, "--min-score", "0.6", "--json")
	assert.Equal(t, "[0.5,[1,0]]", gjson.Get(report, "[score,results.#.score]").Raw)

	report, complaint := sh.run(1, "eval", stacktest.WriteFile(t, "broken.yaml", "- {question: Q, gold_sql: SELECT nope}"))
	assert.Contains(t, report, `its gold SQL fails: column "nope"`)
	assert.Contains(t, complaint, "1 of 1 questions could not be scored")
	_, complaint = sh.with("OPENAI_BASE_URL=http://"+testenv.FreeAddress(t)).run(1, "eval", suite)
	assert.Contains(t, complaint, "the run stopped, with no score")
}

func TestEvalPlaysTheGymWithinItsBudget(t *testing.T) {
	t.Parallel()
	const growth = `SELECT segment, round(100 * total(total_amount * (order_date > '2025')) / total(total_amount * (order_date < '2025')) - 100, 1)
		FROM orders JOIN customers USING (customer_id) WHERE status = 'Completed' GROUP BY 1 ORDER BY 2 DESC`
	sh := newShell(t, "OPENAI_BASE_URL="+modeltest.Serve(t, func(r modeltest.Request) modeltest.Response {
		switch {
		case len(r.Results) > 0:
			return modeltest.Say(r.Cell(0, 0, 0) + " grew most.\n\nIt rose " + r.Cell(0, 0, 1) + "%.")
		case strings.Contains(r.Question, "segment"):
			return modeltest.Query(growth)
		}
		return modeltest.Query("SELECT 'a', 1", "SELECT 'a', 2", "SELECT 'a', 3", "SELECT 'a', 4")
	}))
	report, _ := sh.run(0, "eval", "--seeds", "2", "--task", "trend_investigation,basic_lookup", "--json")
	assert.Equal(t, "[4,1,0]", gjson.Get(report, "[count,tasks.trend_investigation.score,tasks.basic_lookup.score]").Raw)
}

func TestTheGymDoesNotCutAFigureOfExplainChange(t *testing.T) {
	t.Parallel()
	const byRegion = `SELECT iif(order_date < '2025-07-01', 'before', 'after') AS period, date(order_date) AS date, region, total(total_amount) AS value
		FROM orders JOIN customers USING (customer_id) WHERE order_date >= '2025-06-01' AND order_date < '2025-07-21' GROUP BY 1, 2, 3`
	sh := newShell(t, "OPENAI_BASE_URL="+modeltest.Serve(t, func(r modeltest.Request) modeltest.Response {
		if len(r.Results) == 0 {
			return modeltest.Use("explain_change", map[string]string{"sql": byRegion})
		}
		likeForLike := regexp.MustCompile(`Like for like it went \D*([\d,.]*\d)`).FindStringSubmatch(r.Results[0])
		if !assert.NotNil(t, likeForLike, r.Results[0]) {
			return modeltest.Say("Unknown.")
		}
		return modeltest.Say("Like for like it was " + likeForLike[1] + " before, and never 77,123.45.")
	}))
	report, _ := sh.run(0, "eval", "--seeds", "1", "--task", "anomaly_diagnosis", "--json")
	assert.Regexp(t, `no result: 77,123\.45$`, gjson.Get(report, "results.0.grade").Str)
}
