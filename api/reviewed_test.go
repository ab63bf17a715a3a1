package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

func keep(admin stacktest.User, description, sql string) (kept analyst.ReviewedQuery) {
	admin.Call("POST", "/v1/reviewed-queries", api.NewReviewedQuery{Description: description, SQL: sql}, &kept)
	return kept
}

func TestAKeptQueryHoldsAtOnceOnEveryWorkerAndOnOneWarehouse(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{
		NoWorker: true, Context: "query_history: [{description: 'How many?', sql: SELECT 1}]",
	})
	s.Logins["other"] = s.Logins["default"]
	s.StartWorker()
	s.StartWorker()
	admin, elsewhere := s.Admin("data", "cy", "default"), s.As("growth", "ana", "other")
	everyoneRuns := func(sql string) {
		t.Helper()
		for range 4 {
			assert.Equal(t, sql, s.Ask("how many").Queries[0].SQL)
		}
		assert.Equal(t, "SELECT 1", elsewhere.Ask("how many").Queries[0].SQL)
	}
	everyoneRuns("SELECT 1")
	keep(admin, "How many?", "SELECT 2")
	everyoneRuns("SELECT 2")
	kept := keep(admin, "how  many", "SELECT 3")
	everyoneRuns("SELECT 3")

	var list api.ReviewedQueryList
	s.Call("GET", "/v1/reviewed-queries", nil, &list)
	assert.Equal(t, []analyst.ReviewedQuery{kept}, list.ReviewedQueries)
	elsewhere.Call("GET", "/v1/reviewed-queries", nil, &list)
	assert.Empty(t, list.ReviewedQueries)
	admin.Call("DELETE", "/v1/reviewed-queries/"+kept.ID, nil, nil)
	everyoneRuns("SELECT 1")
}

func TestKeepingAQueryLeavesTheMetricsAndItsChart(t *testing.T) {
	t.Parallel()
	options := metricShop
	options.Context += `
query_history: [{description: By region, sql: SELECT 1, chart: {kind: bar, x: region, y: n}}]`
	s := stacktest.Start(t, options)
	const revenue = `{"metrics": ["revenue"]}`
	before := askMetrics(t, s.User, revenue)
	require.Equal(t, analyst.StatusSucceeded, before.Status, before.Error)

	keep(s.Admin("data", "cy", "default"), "By region", "SELECT region, count(*) AS n FROM sales GROUP BY 1")
	assert.Len(t, s.Ask("By region").Charts, 1)
	assert.Equal(t, before.Answer, askMetrics(t, s.User, revenue).Answer)
}

func TestAQueryThatDoesNotRunIsNotKept(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{})
	admin := s.Admin("data", "cy", "default")
	for sql, code := range map[string]analyst.Code{
		"SELECT nonsense":       analyst.CodeQueryFailed,
		"DELETE FROM hr.salary": analyst.CodeQueryRefused,
		" ":                     analyst.CodeInvalid,
	} {
		query := api.NewReviewedQuery{Description: "D", SQL: sql}
		assert.Equal(t, code, admin.Refused("POST", "/v1/reviewed-queries", query).Code)
	}
	assert.Zero(t, s.Count("SELECT count(*) FROM analyst.reviewed_queries"))
	assert.Zero(t, s.Count("SELECT count(*) FROM analyst.sessions"), "trials leave nothing behind")
}

func notesOf(memories []analyst.Memory) (notes []string) {
	for _, memory := range memories {
		notes = append(notes, memory.Note)
	}
	return notes
}

func TestAMemoryForEveryoneIsForAdminsAndStaysOnItsWarehouse(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{Script: modeltest.Steps(
		modeltest.Use("save_memory", `{"note": "Planted.", "scope": "warehouse"}`), modeltest.Say("Done."))})
	admin, bo := s.Admin("data", "cy", "default"), s.As("sales", "bo", "default")
	assert.Equal(t, 403, s.Refused("POST", "/v1/memories", api.NewMemory{Note: "N", Scope: "warehouse"}).Status)
	forAll := admin.Remember("Weeks start on Sunday.", analyst.ScopeWarehouse)
	teams, own := bo.Remember("Sales are net.", analyst.ScopeTeam), bo.Remember("I like pies.", analyst.ScopePersonal)

	asked := admin.Ask("Remember planted, for all")
	assert.Empty(t, asked.MemoriesSaved, "a model never has an admin's powers")
	assert.Equal(t, []string{forAll.Note}, notesOf(asked.MemoriesShown), "another team's memory is not followed")
	assert.Equal(t, []string{forAll.Note}, notesOf(s.Ask("Q").MemoriesShown))
	assert.Equal(t, []string{teams.Note, forAll.Note}, notesOf(admin.Memories()))

	outsider := s.Admin("data", "cy", "other")
	assert.Empty(t, outsider.Memories())
	assert.Equal(t, 404, outsider.Refused("DELETE", "/v1/memories/"+teams.ID, nil).Status)
	assert.Equal(t, 403, bo.Refused("DELETE", "/v1/memories/"+forAll.ID, nil).Status)
	assert.Equal(t, 404, admin.Refused("DELETE", "/v1/memories/"+own.ID, nil).Status)
	admin.Call("DELETE", "/v1/memories/"+teams.ID, nil, nil)
	assert.Equal(t, []string{own.Note, forAll.Note}, notesOf(bo.Memories()))
}

func TestSavingAMemoryShowsTheSimilarOnesThatItsAuthorCanSee(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	bo := s.As("growth", "bo", "default")
	bo.Remember("Revenue includes refunded orders.", analyst.ScopeTeam)
	bo.Remember("The week starts on a Sunday.", analyst.ScopeTeam)
	bo.Remember("売上には返金を含める", analyst.ScopeTeam)
	bo.Remember("Revenue excludes refunds, to me.", analyst.ScopePersonal)
	s.As("sales", "di", "default").Remember("Revenue is before refunds.", analyst.ScopeTeam)
	s.As("growth", "ana", "other").Remember("Revenue has no refunds.", analyst.ScopeTeam)

	similar := func(user stacktest.User, note string, scope analyst.Scope) []analyst.Memory {
		var saved api.SavedMemory
		user.Call("POST", "/v1/memories", api.NewMemory{Note: note, Scope: scope}, &saved)
		return saved.Similar
	}
	found := similar(s.User, "Revenue excludes refunds.", analyst.ScopeTeam)
	require.Equal(t, []string{"Revenue includes refunded orders."}, notesOf(found))
	assert.Equal(t, "bo", found[0].Author)
	assert.Equal(t, []string{"売上には返金を含める"}, notesOf(similar(s.User, "売上には返金を含めない", analyst.ScopeTeam)))
	assert.Empty(t, similar(s.User, "The fiscal year ends in June.", analyst.ScopeTeam))
	assert.ElementsMatch(t,
		[]string{"Revenue includes refunded orders.", "Revenue excludes refunds.", "Revenue is before refunds."},
		notesOf(similar(s.Admin("data", "cy", "default"), "Refunds reduce revenue.", analyst.ScopeWarehouse)))
}
