package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

var metricShop = stacktest.Options{
	Warehouse: `
		CREATE TABLE sales (id bigint PRIMARY KEY, day date, region text, amount numeric, is_test boolean);
		INSERT INTO sales SELECT 9007199254740992 + n, DATE '2025-03-01' + n % 2, 'r' || n / 2 % 5,
			CASE WHEN n % 2 = 1 AND n / 2 % 5 = 3 THEN 2 ELSE 100 + n % 3 END, n < 10 FROM generate_series(0, 399) AS n`,
	Context: `metrics: [{name: revenue, description: Money in., table: sales, measure: sum(amount), time: day}]`,
}

func askMetrics(t *testing.T, user stacktest.User, text string) analyst.Investigation {
	var submission api.Submission
	require.NoError(t, json.Unmarshal([]byte(`{"metric_query": `+text+`}`), &submission))
	return user.Wait(user.Start(submission).ID)
}

func TestAMetricQueryNeedsNoModel(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, metricShop)

	var list api.MetricList
	s.Call(http.MethodGet, "/v1/metrics", nil, &list)
	require.Len(t, list.Metrics, 1)
	assert.Equal(t, "sum(amount) over public.sales, dated by day", list.Metrics[0].Definition)
	assert.Equal(t, analyst.Dimension{
		Name: "metric_time", Type: "time", Grains: []string{"day", "week", "month", "quarter", "year"},
	}, list.Metrics[0].Dimensions[0])

	inv := askMetrics(t, s.User, `{"metrics": ["revenue"], "group_by": ["metric_time"]}`)
	require.Equal(t, analyst.StatusSucceeded, inv.Status, inv.Error)
	query := inv.Queries[len(inv.Queries)-1]
	assert.Equal(t, "metric_time__day", query.Columns[0].Name)
	assert.Equal(t, analyst.ChecksDone, query.Checks)
	assert.Equal(t, "Money in.", query.Metrics[0].Description)
	assert.Equal(t, "revenue", inv.Figures[len(inv.Figures)-1].Metric)
	assert.Equal(t, "line", inv.Charts[0].Kind)
	assert.Zero(t, inv.Usage.ModelCalls)

	// A long one is read back after its claim, and no digit of a value is lost on the way.
	others := strings.Repeat(", 1", 600)
	exact := askMetrics(t, s.User, `{"metrics": ["revenue"], "where": [{"dimension": "sale", "op": "in", "values": [9007199254740993`+others+`]}]}`)
	assert.Equal(t, "101", *exact.Queries[0].Rows[0][0])

	explained := askMetrics(t, s.User, `{"metrics": ["revenue"], "start": "2025-03-02", "end": "2025-03-02",
		"compare_to": {"start": "2025-03-01", "end": "2025-03-01"}}`)
	assert.Equal(t, "sale__region = r3", explained.Changes[0].Drivers[0].Segment.String())
	for _, figure := range explained.Figures {
		assert.NotEqual(t, analyst.FigureUntraced, figure.Status, figure.Text)
	}

	wrong := askMetrics(t, s.User, `{"metrics": ["revenu"]}`)
	assert.Equal(t, &analyst.Error{
		Code: analyst.CodeInvalid, Message: `there is no metric "revenu"; the nearest are revenue`,
	}, wrong.Error)

	for _, body := range []string{
		`{"metric_query": {}}`,
		`{"metric_query": {"metrics": ["revenue"]}, "sql": "SELECT 1"}`,
		`{"metric_query": {"metrics": ["revenue"], "where": [{"dimension": "day", "op": "like", "values": ["a"]}]}}`,
		`{"metric_query": {"metrics": ["revenue"], "groupby": ["day"]}}`,
	} {
		assert.Equal(t, analyst.CodeInvalid, s.Refused(http.MethodPost, "/v1/investigations", json.RawMessage(body)).Code, body)
	}
}

func TestAKeyThatTheDataBeliesGetsANote(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{
		Warehouse: `CREATE TABLE sales AS SELECT 1 AS shop_id, 1 AS till_id, 100 AS amount;
			CREATE TABLE shops AS SELECT 1 AS id, 'N' AS region FROM generate_series(1, 2);
			CREATE TABLE tills AS SELECT 1 AS id, 'old' AS model`,
		Context: `
tables: [{name: sales, joins: {shop_id: shops.id, till_id: tills.id}}, {name: shops, key: id}, {name: tills, key: id}]
metrics: [{name: revenue, table: sales, measure: sum(amount)}]`,
	})
	doubled := askMetrics(t, s.User, `{"metrics": ["revenue"], "group_by": ["shop__region"]}`).Queries[0]
	require.Len(t, doubled.Notes, 1)
	assert.Equal(t, "fan_out", doubled.Notes[0].Code)

	right := askMetrics(t, s.User, `{"metrics": ["revenue"], "group_by": ["till__model"]}`).Queries[0]
	assert.Empty(t, right.Notes)
	assert.Equal(t, analyst.ChecksDone, right.Checks)
}

func TestMetricsOverMCP(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, metricShop)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
		&mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(s.Key)}}, nil)
	require.NoError(t, err)
	defer session.Close()
	call := func(tool, arguments string) string {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		require.NoError(t, err)
		return result.Content[0].(*mcp.TextContent).Text
	}

	assert.Contains(t, call("list_metrics", `{}`), "sale__region")
	report := call("metric_query", `{"metrics": ["revenue"], "end": "2025-03-01",
		"where": [{"dimension": "is_test", "op": "=", "values": [true]}, {"dimension": "region", "op": "=", "values": ["r0"]}]}`)
	assert.Contains(t, report, "| 100 |")
	assert.Contains(t, report, "Governed metric revenue")
}

func TestTheAgentUsesMetricsAndSaysWhoseMemoryItFollows(t *testing.T) {
	t.Parallel()
	options := metricShop
	options.Script = func(r modeltest.Request) modeltest.Response {
		memory := regexp.MustCompile(`id ([\w-]+)\)`).FindStringSubmatch(r.Briefing)[1]
		departing := func(id string) modeltest.Response {
			return modeltest.Use("query_metrics", `{"metrics": ["revenue"], "departs_from": "revenue", "memory_id": "`+id+`",
				"where": [{"dimension": "sale__is_test", "op": "=", "values": [false]}]}`)
		}
		switch len(r.Results) {
		case 0:
			assert.Contains(t, r.Briefing, "- revenue: Money in. Compiled, for query_metrics: sum(amount)")
			assert.Contains(t, r.Briefing, "- revenue: metric_time, sale; sale__{amount, day, is_test, region}")
			for _, argument := range []string{"sql", "memory_id"} {
				assert.Contains(t, r.Body.Get(`tools.#(function.name=="query_warehouse")`).Raw+
					r.Body.Get(`tools.#(name=="query_warehouse")`).Raw, `"`+argument+`"`)
			}
			return modeltest.Use("query_metrics", `{"metrics": ["revenue"], "group_by": ["regoin"]}`)
		case 1:
			assert.Contains(t, r.Results[0], "the nearest are sale__region")
			return departing("made-up")
		case 2:
			assert.Contains(t, r.Results[1], "a saved correction you were shown")
			return departing(memory)
		case 3:
			return modeltest.Use("explain_metric", `{"metric": "revenue", "before_first_day": "2025-03-01",
				"before_last_day": "2025-03-01", "after_first_day": "2025-03-02", "after_last_day": "2025-03-02"}`)
		}
		assert.Contains(t, r.Results[3], `"sale__region":"r3"`)
		return modeltest.Say(fmt.Sprintf("Revenue is $%s{{q1.revenue}}.", r.Cell(2, 0, 0)))
	}
	s := stacktest.Start(t, options)
	memory := s.As("growth", "ben", analyst.DefaultWarehouse).Remember("Revenue leaves out tests.", analyst.ScopeTeam)

	inv := s.Ask("What is our revenue?")
	require.Equal(t, analyst.StatusSucceeded, inv.Status, inv.Error)
	assert.Equal(t, "revenue", inv.Figures[0].Metric)
	assert.Equal(t, &analyst.Departure{Metric: "revenue", MemoryID: memory.ID, Author: "ben"}, inv.Queries[0].Departure)
	assert.Contains(t, inv.Answer, "This departs from the team's definition of revenue, by a memory that ben saved.")

	copied := s.Wait(s.Start(api.Submission{SQL: "SELECT revenue FROM q1", Scratch: true, SessionID: inv.SessionID}).ID)
	assert.Equal(t, inv.Queries[0].Departure, copied.Queries[0].Departure)
}
