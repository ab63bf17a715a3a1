package api_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

// fiveTurns is a session whose fourth answer draws, cites and tabulates three earlier queries. All that it does not
// rest on has the word "private" in it.
func fiveTurns(t *testing.T) (*stacktest.Stack, analyst.Investigation) {
	say := modeltest.Say
	scripts := map[string]modeltest.Script{
		"A private title": modeltest.Steps(modeltest.Query(`SELECT 'private row' AS x`), say("A private answer.")),
		"Private second": modeltest.Steps(modeltest.Query(
			`SELECT 'Shop ' || n AS shop, n * 11 AS sold FROM generate_series(1, 3) n`,
			`SELECT 'private too' AS x`,
			`SELECT n * 1001 AS target FROM generate_series(7, 256) n`,
		), say("Privately done.")),
		"Private third": modeltest.Steps(modeltest.Query(`SELECT 'Lisbon' AS city`), say("Private again.")),
		"How are the shops?": func(r modeltest.Request) modeltest.Response {
			if len(r.Results) == 0 {
				calls := modeltest.Query("SELECT count(*) * 5 AS staff FROM hr.salary", "SELECT nonsense")
				search := modeltest.Use("search_context", `{"query": "private words"}`)
				calls.Calls = append(calls.Calls, search.Calls...)
				return calls
			}
			return say("The target is 7,007{{q4.target[1]}}.\n\n" +
				"{{table q5 | city=City}}\n\n{{chart q2 bar x=shop y=sold}}")
		},
		"Private fifth": modeltest.Steps(modeltest.Query(`SELECT 'private later' AS x`), say("Private end.")),
		"And the best?": modeltest.Steps(modeltest.Query("SELECT 1 AS one"), say("Shop 3 sold 33{{q2.sold[3]}}.")),
	}
	s := stacktest.Start(t, stacktest.Options{
		Script: func(r modeltest.Request) modeltest.Response { return scripts[r.Question](r) },
	})
	s.Remember("A private memory about shops.", analyst.ScopePersonal)
	first := s.Ask("A private title")
	s.FollowUp(first, "Private second")
	s.FollowUp(first, "Private third")
	answer := s.FollowUp(first, "How are the shops?")
	require.NotEmpty(t, answer.MemoriesShown)
	s.FollowUp(first, "Private fifth")
	return s, answer
}

func queryIDs(body string) string { return gjson.Get(body, "queries.#.id").Raw }

func TestAShareAndAReviewShowOneAnswerAndNothingElseOfItsSession(t *testing.T) {
	t.Parallel()
	s, answer := fiveTurns(t)
	share := s.Share(answer.ID)
	assert.Equal(t, s.URL+"/shares/"+share.ID, share.URL)
	s.Judge(answer.ID, analyst.VerdictWrong, "Too low.")
	admin := s.Admin("data", "cy", "default")

	for base, reader := range map[string]stacktest.User{
		"/v1/shares/" + share.ID: s.As("sales", "bo", "default"), "/v1/reviews/" + answer.ID: admin,
	} {
		_, body := send(t, reader, "GET", base, "")
		assert.Equal(t, `["q2","q4","q5","q6","q7"]`, queryIDs(body))
		assert.Equal(t, answer.Answer, gjson.Get(body, "answer").Str)
		everything := body
		chart := gjson.Get(body, "charts.0.svg_url").Str
		for _, path := range []string{chart, base + "/report", base + "/queries/q4/csv"} {
			response, file := send(t, reader, "GET", path, "")
			assert.Equal(t, http.StatusOK, response.StatusCode, path)
			everything += file
		}
		assert.Contains(t, everything, "256256", "the CSV has every kept row")
		assert.NotRegexp(t, "(?i)private|tool_calls|memories|"+answer.SessionID, everything)

		for _, other := range []string{"q1", "q3", "q8", "Q1", "q1%00"} {
			assert.Equal(t, 404, reader.Refused("GET", base+"/queries/"+other, nil).Status)
			assert.Equal(t, 404, reader.Refused("GET", base+"/queries/"+other+"/csv", nil).Status)
		}
		assert.Equal(t, 404, reader.Refused("GET", address.Investigation(answer.ID), nil).Status)
	}

	_, list := send(t, admin, "GET", "/v1/reviews", "")
	assert.Equal(t, `["Too low."]`, gjson.Get(list, "reviews.#.comment").Raw)
	assert.NotRegexp(t, "(?i)private|"+answer.SessionID, list)
	var session api.SessionTurns
	s.Call("GET", "/v1/sessions/"+answer.SessionID, nil, &session)
	assert.Equal(t, map[string]string{answer.ID: share.ID}, session.Shares)
	assert.Equal(t, "Too low.", session.Feedback[answer.ID].Comment)
	assert.Equal(t, 404, admin.Refused("GET", "/v1/reviews/"+session.Investigations[0].ID, nil).Status)
}

func TestAReaderCarriesOnWithTheSharedResultsAlone(t *testing.T) {
	t.Parallel()
	s, answer := fiveTurns(t)
	bo := s.As("sales", "bo", "default")
	var session api.SessionTurns
	bo.Call("POST", "/v1/shares/"+s.Share(answer.ID).ID+"/sessions", nil, &session)
	s.Call("DELETE", "/v1/sessions/"+answer.SessionID, nil, nil)

	bo.Call("GET", "/v1/sessions/"+session.ID, nil, &session)
	assert.Equal(t, "How are the shops?", session.Title)
	copied := bo.Get(session.Investigations[0].ID)
	assert.Equal(t, "ana", copied.SharedBy)
	assert.Equal(t, answer.Figures, copied.Figures)
	assert.Zero(t, copied.Usage)
	_, svg := send(t, bo, "GET", copied.Charts[0].SVGURL, "")
	assert.Contains(t, svg, "Shop 3")
	var whole analyst.Query
	bo.Call("GET", address.Investigation(copied.ID)+"/queries/q4", nil, &whole)
	assert.Len(t, whole.Rows, 250)

	next := bo.FollowUp(copied, "And the best?")
	assert.Equal(t, "q8", next.Queries[0].ID, "no id is used twice")
	assert.Equal(t, analyst.FigureTraced, next.Figures[len(next.Figures)-1].Status)
	requests := s.Model.Requests()
	assert.NotRegexp(t, "(?i)private", requests[len(requests)-1].Body.Raw)
	assert.Zero(t, s.Count(`SELECT count(*) FROM analyst.steps WHERE body::text ILIKE '%private%'`))
}

func TestALinkAndFeedbackEndWhenWithdrawnOrWithTheirSession(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	bo, admin := s.As("growth", "bo", "default"), s.Admin("data", "cy", "default")
	inv := s.Run("SELECT 1")
	first := s.Share(inv.ID)
	assert.Equal(t, first, s.Share(inv.ID))
	s.Call("DELETE", "/v1/shares/"+first.ID, nil, nil)
	second := s.Share(inv.ID)
	assert.Equal(t, 404, bo.Refused("GET", "/v1/shares/"+first.ID, nil).Status, "sharing again does not revive it")
	bo.Call("GET", "/v1/shares/"+second.ID, nil, nil)

	s.Judge(inv.ID, analyst.VerdictRight, "")
	s.Call("DELETE", address.Investigation(inv.ID)+"/feedback", nil, nil)
	assert.Equal(t, 404, admin.Refused("GET", "/v1/reviews/"+inv.ID, nil).Status)
	s.Judge(inv.ID, analyst.VerdictWrong, "")
	admin.Call("GET", "/v1/reviews/"+inv.ID, nil, nil)

	s.Call("DELETE", "/v1/sessions/"+inv.SessionID, nil, nil)
	assert.Equal(t, 404, bo.Refused("GET", "/v1/shares/"+second.ID, nil).Status)
	assert.Zero(t, s.Count("SELECT (SELECT count(*) FROM analyst.shares) + (SELECT count(*) FROM analyst.feedback)"))
}

func TestOnlyAnEndedAnswerIsOpenedToOthers(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	path := address.Investigation(s.Start(api.Submission{Question: "Q"}).ID)
	assert.Contains(t, s.Refused("POST", path+"/shares", nil).Detail, "no answer yet")
	assert.Contains(t, s.Refused("PUT", path+"/feedback", api.NewFeedback{Verdict: "wrong"}).Detail, "no answer yet")
	s.Call("POST", path+"/cancel", nil, nil)
	for _, bad := range []api.NewFeedback{
		{Verdict: "meh"}, {Verdict: "wrong", Comment: "a\x00"}, {Verdict: "wrong", Comment: strings.Repeat("x", 5000)},
	} {
		assert.Contains(t, []int{413, 422}, s.Refused("PUT", path+"/feedback", bad).Status)
	}
}

func TestAnHTMLReportLoadsNothingAndRunsNothing(t *testing.T) {
	t.Parallel()
	const markup = `<script>alert(1)</script><img src="http://127.0.0.1:1/x">`
	s := stacktest.Start(t, stacktest.Options{Script: modeltest.Steps(
		modeltest.Query(`SELECT '`+markup+`' AS "<i>", n FROM generate_series(1, 150) n`, "SELECT 'a' AS x, 4 AS y"),
		modeltest.Say("It is **98,765**. "+markup+" ![leak](http://127.0.0.1:1/y) [go](javascript:alert)\n\n"+markup+
			"\n\n{{chart q2 bar x=x y=y}}"))})
	inv := s.Ask("What of " + markup)
	response, body := send(t, s.User, "GET", address.Investigation(inv.ID)+"/report?format=html", "")
	assert.Equal(t, "text/html; charset=utf-8", response.Header.Get("Content-Type"))
	assert.Contains(t, body, "<strong>98,765 [untraced]</strong>")
	assert.Contains(t, body, `<img src="data:image/svg`)
	assert.Contains(t, body, "The first 100 of 150 rows. The others are in the CSV of q1")
	assert.Equal(t, 100+1+2, strings.Count(body, "<tr>"), "the rows of both queries, and their headers")
	assert.NotRegexp(t, `<script|<i>|<link|(src|href)="(http|javascript)`, body)
	assert.Equal(t, 422, s.Refused("GET", address.Investigation(inv.ID)+"/report?format=pdf", nil).Status)
}
