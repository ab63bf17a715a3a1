package api_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const total = `SELECT sum(total) FROM "Sales"."order"`

var totalling = modeltest.Steps(modeltest.Query(total), modeltest.Say("It is 400.00.\n\n## Assumptions\n- All time."))

// send makes a request by hand, and returns the response with its body read.
func send(t *testing.T, user stacktest.User, method, path, body string, header ...string) (*http.Response, string) {
	request, err := http.NewRequestWithContext(t.Context(), method, user.URL+path, strings.NewReader(body))
	require.NoError(t, err)
	request.Header.Set("Content-Type", "application/json")
	if user.Key != "" {
		request.Header.Set("Authorization", "Bearer "+user.Key)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response, string(text)
}

func TestAQuestionIsAnsweredWithEvidenceOverRESTAndNATS(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: totalling})
	response, body := send(t, s.User, "POST", "/v1/investigations", `{"question": "What is the total?"}`)
	require.Equal(t, http.StatusAccepted, response.StatusCode)
	id := gjson.Get(body, "id").Str
	assert.Equal(t, "/v1/investigations/"+id, response.Header.Get("Location"))
	assert.Equal(t, "queued", gjson.Get(body, "status").Str)

	_, body = send(t, s.User, "GET", response.Header.Get("Location")+"?wait=60", "")
	assert.JSONEq(t, `{
		"turn": 1, "status": "succeeded", "result_subject": "analyst.results.growth.ana.default.`+id+`",
		"assumptions": ["All time."], "incomplete": false, "error": null, "memories_saved": [], "memories_shown": [],
		"tool_calls": [{"tool": "query_warehouse", "input": {"sql": "SELECT sum(total) FROM \"Sales\".\"order\""}}],
		"usage": {"model_calls": 2, "input_tokens": 200, "cached_tokens": 80, "output_tokens": 20}}`,
		gjson.Get(body, "{turn,status,result_subject,assumptions,incomplete,error,memories_saved,memories_shown,tool_calls,usage}").Raw)
	assert.JSONEq(t, `{"id": "q1", "tables": ["Sales.order"], "columns": [{"name": "sum", "type": "numeric", "kind": "number"}], "rows": [["400.00"]],
		"row_count": 1, "truncated": false, "notes": [], "checks": "done", "error": null}`,
		gjson.Get(body, "queries.0.{id,tables,columns,rows,row_count,truncated,notes,checks,checks_reason,error}").Raw)

	message := stacktest.AwaitPublished(t, stacktest.JetStream(t, s.NATS.URL()), gjson.Get(body, "result_subject").Str)
	assert.JSONEq(t, body, string(message.Data))
	assert.Equal(t, id, message.Header.Get("Nats-Msg-Id"))
}

func TestSQLRunsWithoutAModelAndFailsWithItsQuery(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: totalling})
	inv := s.Run(total)
	assert.Equal(t, analyst.StatusSucceeded, inv.Status)
	assert.Equal(t, "400.00", *inv.Queries[0].Rows[0][0])
	for sql, code := range map[string]analyst.Code{"DROP TABLE hr.salary": analyst.CodeQueryRefused, "SELECT 1/0": analyst.CodeQueryFailed} {
		inv = s.Run(sql)
		assert.Equal(t, analyst.StatusFailed, inv.Status)
		assert.Equal(t, code, inv.Error.Code)
		assert.Equal(t, inv.Error, inv.Queries[0].Error)
	}
	assert.Empty(t, s.Model.Requests())
}

func TestWithNoModelOnlyReviewedQuestionsAreAnswered(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Context: `query_history: [{description: "Orders > 1.5, by total?", sql: SELECT 7}]`})
	inv := s.Ask("orders > 1.5 BY TOTAL")
	assert.Contains(t, inv.Answer, "No model is set")
	assert.Equal(t, "7", *inv.Queries[0].Rows[0][0])
	for _, other := range []string{"Orders < 1.5, by total?", "Orders > 15, by total?"} {
		inv = s.Ask(other)
		assert.Equal(t, analyst.CodeModelNotConfigured, inv.Error.Code)
		assert.Regexp(t, `(?s)OPENAI_API_KEY.*Orders > 1.5`, inv.Error.Message)
	}
}

func TestBadInputIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	long := func(n int) string { return strings.Repeat("x", n) }
	const submit = "POST /v1/investigations"
	for _, c := range []struct {
		route, body string
		status      int
		says        string
	}{
		{submit, `{}`, 422, "question is empty"},
		{submit, `{"question": " \n"}`, 422, "question is empty"},
		{submit, `{"question": "a\u0000b"}`, 422, "NUL"},
		{submit, `{"sql": "SELECT 1\u0000"}`, 422, "NUL"},
		{submit, `{"question": "a", "sql": "b"}`, 422, "only one of"},
		{submit, `{"question": "a", "user": "bo"}`, 422, "body.user: unexpected property"},
		{submit, `{"question": 5}`, 422, "body.question: expected string"},
		{submit, `{"question": `, 400, "JSON"},
		{submit, `{"question": "` + long(16385) + `"}`, 413, "limit is 16384"},
		{submit, `{"sql": "` + long(65537) + `"}`, 413, "limit is 65536"},
		{submit, `{"question": "` + long(300_000) + `"}`, 413, "limit of 262144"},
		{submit, `{"question": "a", "session_id": "nope"}`, 404, "no such session"},
		{submit, `{"question": "a", "session_id": "` + uuid.NewString() + `"}`, 404, "no such session"},
		{"GET /v1/investigations/a%00b?wait=1", "", 404, "no such investigation"},
		{"GET /v1/investigations/" + uuid.NewString() + "?wait=61", "", 422, "query.wait"},
		{"GET /v1/sessions?cursor=1_2", "", 422, "cursor"},
		{"POST /v1/memories", `{"note": "` + long(4097) + `"}`, 413, "limit is 4096"},
		{"POST /v1/memories", `{"note": "a", "scope": "all"}`, 422, "body.scope"},
		{"DELETE /v1/memories/a%00%ff", "", 404, "no such memory"},
		{"GET /v1/tables", "", 503, "no worker answered"},
		{"GET /v2", "", 404, "/openapi.json"},
		{"PUT /v1/memories", "", 405, "GET"},
	} {
		method, path, _ := strings.Cut(c.route, " ")
		response, body := send(t, s.User, method, path, c.body)
		assert.Equal(t, c.status, response.StatusCode, c.says)
		assert.Equal(t, "application/problem+json", response.Header.Get("Content-Type"), c.says)
		assert.Contains(t, gjson.Get(body, "detail").Str, c.says)
		assert.Less(t, len(body), 500)
	}
	assert.Zero(t, s.Count("SELECT count(*) FROM analyst.sessions"))
}

func TestListsArePaged(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	first := s.Start(api.Submission{Question: "0"})
	s.Start(api.Submission{Question: "other"})
	for i := 1; i < 5; i++ {
		s.Start(api.Submission{Question: fmt.Sprint(i), SessionID: first.SessionID})
	}
	collect := func(path, field string) (pages []string) {
		for cursor := ""; ; {
			_, body := send(t, s.User, "GET", path+"&cursor="+cursor, "")
			pages = append(pages, gjson.Get(body, field).Raw)
			if cursor = gjson.Get(body, "next_cursor").Str; cursor == "" {
				return pages
			}
		}
	}
	const questions = "investigations.#.question"
	assert.Equal(t, []string{`["4","3","2"]`, `["1","other","0"]`}, collect("/v1/investigations?limit=3", questions))
	assert.Equal(t, []string{`[]`}, collect("/v1/investigations?status=failed", questions))
	assert.Equal(t, []string{`["2","3","4"]`, `["0","1"]`}, collect("/v1/sessions/"+first.SessionID+"?limit=3", questions))
	assert.Equal(t, []string{`[["0",5]]`, `[["other",1]]`}, collect("/v1/sessions?limit=1", "sessions.#.[title,turns]"))
}

func TestSubmitsAreIdempotentEvenWhenTheyRace(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	session := s.Start(api.Submission{Question: "First"}).SessionID
	for key, body := range map[string]string{"new": `{"question": "Q"}`, "follow-up": `{"question": "Q", "session_id": "` + session + `"}`} {
		ids := make([]string, 12)
		var racing sync.WaitGroup
		for i := range ids {
			racing.Go(func() {
				_, answer := send(t, s.User, "POST", "/v1/investigations", body, "Idempotency-Key", key)
				ids[i] = gjson.Get(answer, "id").Str
			})
		}
		racing.Wait()
		for _, id := range ids {
			require.NotEmpty(t, id)
			require.Equal(t, ids[0], id)
		}
	}
	assert.Equal(t, 3, s.Count("SELECT count(*) FROM analyst.investigations"))
	assert.Equal(t, 3, s.Count("SELECT sum(turns) FROM analyst.sessions"))

	response, _ := send(t, s.User, "POST", "/v1/investigations", `{"question": "Other"}`, "Idempotency-Key", "new")
	assert.Equal(t, http.StatusConflict, response.StatusCode)
	response, _ = send(t, s.As("growth", "bo", "default"), "POST", "/v1/investigations", `{"question": "Other"}`, "Idempotency-Key", "new")
	assert.Equal(t, http.StatusAccepted, response.StatusCode, "a key belongs to one identity")
}

func TestLimitsPerUser(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, MaxMemories: 1, API: func(c *api.Config) { c.MaxQueued, c.MaxStreams = 2, 1 }})
	first := s.Start(api.Submission{Question: "1"})
	send(t, s.User, "POST", "/v1/investigations", `{"question": "2"}`, "Idempotency-Key", "k")
	response, body := send(t, s.User, "POST", "/v1/investigations", `{"question": "3"}`)
	assert.Equal(t, http.StatusTooManyRequests, response.StatusCode)
	assert.NotEmpty(t, response.Header.Get("Retry-After"))
	assert.Contains(t, body, "limit of 2 queued")
	response, _ = send(t, s.User, "POST", "/v1/investigations", `{"question": "2"}`, "Idempotency-Key", "k")
	assert.Equal(t, http.StatusAccepted, response.StatusCode, "a repeat adds nothing, so it is not refused")
	bo := s.As("growth", "bo", "default")
	bo.Start(api.Submission{Question: "1"})

	stream, err := s.Open(t.Context(), "GET", address.Investigation(first.ID)+"/events", nil, nil)
	require.NoError(t, err)
	assert.Equal(t, analyst.CodeTooManyStreams, s.Refused("GET", address.Investigation(first.ID)+"/events", nil).Code)
	require.NoError(t, stream.Body.Close())
	testenv.Await(t, "the closed stream's place", func() bool {
		return s.Do(t.Context(), "GET", address.Investigation(first.ID)+"/events", nil, nil, nil) == nil
	})

	s.Remember("One.", analyst.ScopePersonal)
	assert.Contains(t, s.Refused("POST", "/v1/memories", api.NewMemory{Note: "Two."}).Detail, "a user can keep at most 1 memories")
	for _, teammate := range []string{"bo", "cy", "di"} {
		s.As("growth", teammate, "default").Remember("Shared.", analyst.ScopeTeam)
	}
	last := s.As("growth", "ed", "default")
	assert.Contains(t, last.Refused("POST", "/v1/memories", api.NewMemory{Note: "Shared.", Scope: "team"}).Detail, "share at most 3")
	last.Remember("Mine.", analyst.ScopePersonal)
}

func TestAResultTooLargeForAMessageShrinks(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: modeltest.Steps(modeltest.Say(strings.Repeat("Long. ", 200_000)))})
	js := stacktest.JetStream(t, s.NATS.URL())

	inv := s.Run("SELECT repeat('x', 20000) FROM generate_series(1, 100)")
	assert.Len(t, inv.Queries[0].Rows, 100)
	assert.JSONEq(t, `[true, [], 100]`, gjson.GetBytes(stacktest.AwaitPublished(t, js, inv.ResultSubject).Data,
		"[rows_omitted,queries.0.rows,queries.0.row_count]").Raw)

	inv = s.Ask("Go on at length.")
	want, err := json.Marshal(map[string]string{"id": inv.ID, "status": "succeeded", "url": address.Investigation(inv.ID)})
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(stacktest.AwaitPublished(t, js, inv.ResultSubject).Data))
}

func TestTheWholeProductWorksOnSQLite(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Script: modeltest.Steps(modeltest.Query(
		"SELECT total(o.total) FROM Orders o JOIN lines ON order_id = o.id", "SELECT count(*) FROM Orders WHERE region = 'emea'",
		"SELECT sum(total) / count(*) FROM Orders", "SELECT 1 FROM Orders WHERE at <= '2025-02-01'"), modeltest.Say("Done."))})
	s.Logins["default"] = stacktest.Login{URL: testenv.SQLite(t, `
		CREATE TABLE Orders (Id integer PRIMARY KEY, Total integer, Region text, At text);
		INSERT INTO Orders VALUES (1, 5, 'EMEA', '2025-01-31 10:00:00');
		CREATE TABLE lines (order_id integer REFERENCES Orders); INSERT INTO lines VALUES (1), (1)`)}
	s.StartWorker()
	var codes []string
	for _, query := range s.Ask("Totals of orders?").Queries {
		for _, note := range query.Notes {
			codes = append(codes, note.Code)
		}
	}
	assert.Equal(t, []string{"fan_out", "no_such_value", "integer_division", "cuts_last_day"}, codes)
	assert.Contains(t, s.Model.Requests()[0].Briefing, "The warehouse speaks SQLite.")
	assert.Equal(t, "Orders", s.Tables("region")[0].Name)
}

func TestKeysAsPeopleTypeThemInSQLite(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Script: modeltest.Steps(
		modeltest.Query("SELECT count(o.cid) FROM o JOIN c ON c.id = o.cid"), modeltest.Say("None."))})
	s.Logins["default"] = stacktest.Login{URL: testenv.SQLite(t, `
		CREATE TABLE c (id integer PRIMARY KEY);
		CREATE TABLE keyless (a);
		CREATE TABLE o (cid REFERENCES C (ID), b REFERENCES c (gone), d REFERENCES keyless, e REFERENCES nowhere,
			f, g, UNIQUE (F, G), FOREIGN KEY (F, G) REFERENCES c)`)}
	s.StartWorker()
	assert.Equal(t, "None.", s.Ask("How many?").Answer)
	briefing := s.Model.Requests()[0].Briefing
	assert.Contains(t, briefing, "cid any, references c (id)\n")
	assert.Equal(t, 1, strings.Count(briefing, "references"))
}
