package api_test

import (
	"net/http"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/app"
	"analyst/internal/ledger"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/worker"
)

func usageOf(user stacktest.User) (report api.UsageReport) {
	user.Call("GET", "/v1/usage", nil, &report)
	return report
}

func TestUsageIsOnesOwnOrAnAdminsWarehouseAndOutlivesItsSession(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{
		Script: totalling, NoWorker: true, Prices: app.PriceSettings{InputPrice: 2, CachedPrice: 0.5, OutputPrice: 10},
	})
	s.Logins["other"] = s.Logins["default"]
	s.StartWorker()
	first, second := s.Ask("Total?"), s.Ask("Total?")
	s.As("sales", "bo", "default").Ask("Total?")
	s.As("growth", "ana", "other").Ask("Total?")
	s.Call("DELETE", "/v1/sessions/"+first.SessionID, nil, nil)

	own := usageOf(s.User)
	require.Len(t, own.Usage, 1)
	used := first.Usage.Plus(second.Usage)
	assert.Equal(t, used, own.Usage[0].Usage)
	cost := 2*float64(used.InputTokens-used.CachedTokens) + 0.5*float64(used.CachedTokens) +
		10*float64(used.OutputTokens)
	assert.InEpsilon(t, cost/1e6, own.Usage[0].Cost, 1e-9)
	assert.Equal(t, "USD", own.Currency)
	assert.EqualValues(t, 50_000_000, own.Budget.Tokens)

	spenders := func(user stacktest.User) (names []string) {
		for _, row := range usageOf(user).Usage {
			names = append(names, row.Team+" "+row.User+" "+strconv.Itoa(row.ModelCalls))
		}
		return names
	}
	admin := s.Admin("data", "cy", "default")
	assert.Equal(t, []string{"growth ana 4", "sales bo 2"}, spenders(admin))
	assert.Equal(t, []string{"growth ana 2"}, spenders(s.Admin("data", "cy", "other")))
	assert.Empty(t, spenders(s.As("growth", "di", "default")))

	require.NoError(t, ledger.New(s.Pool).FoldSpending(t.Context(), 0))
	assert.Equal(t, 3, s.Count("SELECT count(*) FROM analyst.spending"))
	assert.Equal(t, []string{"growth ana 4", "sales bo 2"}, spenders(admin))

	var earlier api.UsageReport
	admin.Call("GET", "/v1/usage?start=2020-01-01&end=2020-12-31", nil, &earlier)
	assert.Empty(t, earlier.Usage)
	for _, days := range []string{"start=2020-01-02&end=2020-01-01", "start=1999-01-01", "end=yesterday"} {
		assert.Equal(t, 422, admin.Refused("GET", "/v1/usage?"+days, nil).Status, days)
	}
}

// overBudget leaves ana with her budget spent by one question, and more of them queued than her window holds.
func overBudget(t *testing.T) (s *stacktest.Stack, waiting []analyst.Investigation, stopWorker func()) {
	s = stacktest.Start(t, stacktest.Options{
		Script: modeltest.Steps(modeltest.Say("Hello.")), NoWorker: true, DailyTokens: 1, Lease: 2 * time.Second,
	})
	for range 40 {
		waiting = append(waiting, s.Start(api.Submission{Question: "Hello?"}))
	}
	stopWorker = s.StartWorker(func(c *worker.Config) { c.Concurrency = 1 })
	testenv.Await(t, "the others to wait", func() bool {
		count := s.Count("SELECT count(*) FROM analyst.investigations WHERE waiting_for LIKE '%budget%'")
		return count == len(waiting)-1
	})
	return s, waiting, stopWorker
}

func TestPastTheBudgetQuestionsAreRefusedOrWaitAndSQLRuns(t *testing.T) {
	t.Parallel()
	s, waiting, _ := overBudget(t)
	response, body := send(t, s.User, "POST", "/v1/investigations", `{"question": "More?"}`)
	assert.Equal(t, http.StatusTooManyRequests, response.StatusCode)
	assert.Contains(t, body, `"code":"budget_spent"`)
	assert.NotEmpty(t, response.Header.Get("Retry-After"))
	assert.Equal(t, analyst.CodeBudgetSpent, s.Refused("POST", "/chat", api.ChatMessage{Message: "More?"}).Code)
	elsewhere := s.As("growth", "ana", "other")
	assert.Equal(t, 429, elsewhere.Refused("POST", "/v1/investigations", api.Submission{Question: "More?"}).Status)
	assert.True(t, usageOf(s.User).Budget.Spent)

	assert.Equal(t, analyst.StatusSucceeded, s.Run("SELECT 1").Status)
	assert.Len(t, s.Model.Requests(), 1)
	assert.Equal(t, analyst.StatusSucceeded, s.As("growth", "bo", "default").Ask("Hello?").Status)
	backlog, err := ledger.New(s.Pool).Backlog(t.Context())
	require.NoError(t, err)
	assert.Equal(t, analyst.Backlog{OverBudget: len(waiting) - 1}, backlog, "no alert fires, and no worker is added")

	// Midnight: the spending is yesterday's, and the wait is over.
	_, err = s.Pool.Exec(t.Context(), `
		UPDATE analyst.spending SET day = day - 1; UPDATE analyst.investigations SET not_before = now()`)
	require.NoError(t, err)
	testenv.Await(t, "one more to be answered", func() bool { return len(s.Model.Requests()) == 3 })
}

func TestAQuestionThatHasBegunIsResumedPastTheBudget(t *testing.T) {
	t.Parallel()
	s, _, _ := overBudget(t)
	_, err := s.Pool.Exec(t.Context(), `
		UPDATE analyst.investigations SET started_at = now(), not_before = now() WHERE status = 'queued'`)
	require.NoError(t, err)
	testenv.Await(t, "one to be resumed", func() bool { return len(s.Model.Requests()) > 1 })
}

func TestARaisedBudgetLetsTheWaitingRun(t *testing.T) {
	t.Parallel()
	s, waiting, stopWorker := overBudget(t)
	stopWorker()
	s.DailyTokens = ledger.DefaultDailyTokens
	s.StartWorker()
	for _, inv := range waiting {
		assert.Equal(t, analyst.StatusSucceeded, s.Wait(inv.ID).Status)
	}
}
