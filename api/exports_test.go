package api_test

import (
	"encoding/base64"
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/client"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

const byRegion = `SELECT region, count(*) AS accounts FROM "Sales"."CustomerAccount" GROUP BY 1`

func charting(r modeltest.Request) modeltest.Response {
	if r.Question != "As a pie" {
		return modeltest.Steps(modeltest.Query(byRegion), modeltest.Say("Counted."))(r)
	}
	return modeltest.Steps(
		modeltest.Use("render_chart", `{"query_id": "q1", "kind": "pie", "x": "region", "y": ["accounts"], "title": "Accounts"}`),
		modeltest.Use("render_chart", `{"query_id": "q1", "kind": "pie", "x": "area", "y": ["accounts"], "title": "Accounts"}`),
		modeltest.Say("Here it is."))(r)
}

func TestAnEarlierResultAsAPie(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: charting})
	inv := s.FollowUp(s.Ask("Accounts by region"), "As a pie")
	assert.Equal(t, "Here it is.", inv.Answer)
	assert.Empty(t, inv.Queries)
	assert.Contains(t, s.Model.Requests()[4].Results[1], "its columns are region, accounts")
	require.Len(t, inv.Charts, 1)

	response, body := send(t, s.User, "GET", inv.Charts[0].PNGURL, "")
	assert.Equal(t, "image/png", response.Header.Get("Content-Type"))
	_, err := png.Decode(strings.NewReader(body))
	require.NoError(t, err)
	_, body = send(t, s.User, "GET", inv.Charts[0].SVGURL, "")
	assert.Contains(t, body, ">EMEA</text>")
	_, body = send(t, s.User, "GET", address.Investigation(inv.ID)+"/report", "")
	assert.Contains(t, body, "Here it is.\n\n![Accounts][chart-1]\n\n## Query q1")
	assert.Contains(t, body, "\n[chart-1]: data:image/png;base64,iVBOR")
	assert.Equal(t, 404, s.Refused("GET", address.Investigation(inv.ID)+"/charts/2/png", nil).Status)
}

func TestCSVHasEveryKeptRowOrSaysThatItCannot(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	response, body := send(t, s.User, "GET", address.Investigation(s.Run("SELECT generate_series(1, 730)").ID)+"/queries/q1/csv", "")
	assert.Equal(t, "text/csv; charset=utf-8", response.Header.Get("Content-Type"))
	assert.Equal(t, 731, strings.Count(body, "\n"))

	truncated := address.Investigation(s.Run("SELECT generate_series(1, 20000)").ID) + "/queries/q1/csv"
	assert.Equal(t, http.StatusConflict, s.Refused("GET", truncated, nil).Status)
	_, body = send(t, s.User, "GET", truncated+"?partial=true", "")
	assert.Equal(t, 10_001, strings.Count(body, "\n"))
}

func TestTheChatAPI(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: charting})
	call := func(user stacktest.User, method, path, body string) gjson.Result {
		response, reply := send(t, user, method, path, body)
		require.Equal(t, 200, response.StatusCode, reply)
		return gjson.Parse(reply)
	}
	first := call(s.User, "POST", "/chat", `{"message": "Accounts by region", "session_id": "my chat"}`)
	assert.Equal(t, `["my chat","Counted.",null,"query_warehouse",1]`, first.Get("[session_id,text,chart_b64,tool_calls.0.tool,turn]").Raw)
	assert.Equal(t, byRegion, first.Get("sql_used").Str)
	second := call(s.User, "POST", "/chat", `{"message": "As a pie", "session_id": "my chat"}`)
	assert.Equal(t, `[null,2]`, second.Get("[sql_used,turn]").Raw)
	_, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(second.Get("chart_b64").Str)))
	require.NoError(t, err)
	_, csv := send(t, s.User, "GET", "/export/my%20chat", "")
	assert.Contains(t, csv, "region,accounts\n")

	turn := func(user stacktest.User, session string) int64 {
		return call(user, "POST", "/chat", `{"message": "Q", "session_id": `+session+`}`).Get("turn").Int()
	}
	assert.EqualValues(t, 1, turn(s.As("growth", "bo", "default"), `"my chat"`))
	call(s.User, "POST", "/reset", `{"session_id": "my chat"}`)
	assert.EqualValues(t, 1, turn(s.User, `"my chat"`))
	assert.EqualValues(t, 2, turn(s.User, call(s.User, "POST", "/chat", `{"message": "Q", "session_id": null}`).Get("session_id").Raw))
	assert.JSONEq(t, `{"status": "ok", "sessions_active": 2}`, call(s.User, "GET", "/health", "").Raw)
	assert.Equal(t, `[3,"id"]`, call(s.User, "GET", "/schema", "").Get(`schema.Sales\.order.[row_count,columns.0.name]`).Raw)
	assert.Equal(t, analyst.CodeInvalid, s.Refused("POST", "/chat", map[string]string{"message": " "}).Code)
}

func TestUnfinishedChecksAreToldOverChatAndInTheSchema(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: modeltest.Steps(modeltest.Query(uncheckable), modeltest.Say("Done."))})
	_, reply := send(t, s.User, "POST", "/chat", `{"message": "Q"}`)
	assert.Regexp(t, `^\["q1: .*divides whole numbers.*","q1: Only partly checked: .*pg_class`, gjson.Get(reply, "warnings").Raw)

	_, document := send(t, s.User, "GET", "/openapi.json", "")
	fields := gjson.Get(document, "components.schemas.Query.properties")
	assert.Equal(t, `["done","partial","skipped"]`, fields.Get("checks.enum").Raw)
	assert.True(t, fields.Get("checks_reason").Exists())
}

// uncheckable has a note, and reads a table that the catalog lacks.
const uncheckable = "SELECT count(*) / count(relname) FROM pg_catalog.pg_class"

type bearer string

func (key bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(key))
	return http.DefaultTransport.RoundTrip(r)
}

func TestAnMCPClientCompletesAQuestion(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: charting})
	call := func(user stacktest.User, tool string, arguments map[string]any) (*mcp.CallToolResult, string) {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(),
			&mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(user.Key)}}, nil)
		require.NoError(t, err)
		defer session.Close()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
		require.NoError(t, err)
		return result, result.Content[0].(*mcp.TextContent).Text
	}
	asked, text := call(s.User, "ask", map[string]any{"question": "Accounts by region"})
	assert.Contains(t, text, "Counted.")
	assert.Contains(t, text, byRegion)
	inv := asked.StructuredContent.(map[string]any)
	pie, _ := call(s.User, "ask", map[string]any{"question": "As a pie", "session_id": inv["session_id"]})
	assert.IsType(t, &mcp.ImageContent{}, pie.Content[1])
	_, again := call(s.User, "get_investigation", map[string]any{"id": inv["id"]})
	assert.Equal(t, text, again)
	_, text = call(s.User, "search_tables", map[string]any{"query": "salary"})
	assert.Equal(t, "salary", gjson.Get(text, "tables.0.name").Str)
	unchecked, text := call(s.User, "run_sql", map[string]any{"sql": uncheckable})
	assert.Contains(t, text, "Only partly checked")
	assert.Contains(t, fmt.Sprint(unchecked.StructuredContent), "checks:partial")
	refused, text := call(s.User, "run_sql", map[string]any{"sql": "DELETE FROM hr.salary"})
	assert.True(t, refused.IsError)
	assert.Contains(t, text, "query_refused")

	_, text = call(s.As("growth", "bo", "default"), "get_investigation", map[string]any{"id": inv["id"]})
	assert.Equal(t, "there is no such investigation", text)
	assert.Equal(t, 401, stacktest.NewUser(t, client.Client{URL: s.URL}).Refused("POST", "/mcp", struct{}{}).Status)
}
