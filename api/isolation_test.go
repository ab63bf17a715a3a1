package api_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/auth"
	"analyst/internal/client"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// Every operation in the OpenAPI document needs a row here, so a new route cannot go untested.
func TestEveryRouteWantsAKeyAndHidesOtherUsersObjects(t *testing.T) {
	t.Parallel()
	const private = "confidential"
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, Context: `query_history: [{description: One, sql: SELECT 1},
		{description: Mine, sql: "SELECT 'confi' || 'dential' AS x, 1 AS n", chart: {kind: bar, x: x, y: n}},
		{description: Open, sql: "SELECT 'dis' || 'closed' AS x, 1 AS n", chart: {kind: bar, x: x, y: n}}]`})
	s.Logins["other"] = s.Logins["default"]
	s.StartWorker()
	inv, spare, doomed := s.Ask("Mine"), s.Ask("Mine"), s.Ask("Mine")
	note := s.Remember(private, analyst.ScopePersonal)
	opened := openToOthers(s)
	file := upload(s.User, private+".csv", "n\n1\n")
	session, remembered := "/v1/sessions/"+inv.SessionID, "/v1/memories/"+note.ID

	var kept analyst.Schedule
	yearly := api.NewSchedule{Name: private, Cron: "@yearly", Ask: analyst.Ask{Question: "Mine"}}
	s.Call(http.MethodPost, "/v1/schedules", yearly, &kept)
	scheduled := "/v1/schedules/" + kept.ID

	probes := map[string]probe{
		"create-schedule":       {"/v1/schedules", `{"name": "A", "cron": "@yearly", "ask": {"question": "One"}}`, 201},
		"list-schedules":        {"/v1/schedules", "", 200},
		"get-schedule":          {scheduled, "", 404},
		"change-schedule":       {scheduled, `{"paused": true}`, 404},
		"delete-schedule":       {scheduled, "", 404},
		"run-schedule":          {scheduled + "/run", "", 404},
		"list-runs":             {scheduled + "/runs", "", 404},
		"list-destinations":     {"/v1/destinations", "", 200},
		"submit":                {"/v1/investigations", `{"sql": "SELECT 1", "session_id": "` + inv.SessionID + `"}`, 404},
		"list-investigations":   {"/v1/investigations?session_id=" + inv.SessionID, "", 200},
		"get-investigation":     {address.Investigation(inv.ID) + "?wait=1", "", 404},
		"follow":                {address.Investigation(inv.ID) + "/events", "", 404},
		"cancel":                {address.Investigation(inv.ID) + "/cancel", "", 404},
		"list-sessions":         {"/v1/sessions", "", 200},
		"get-session":           {session, "", 404},
		"delete-session":        {session, "", 404},
		"list-memories":         {"/v1/memories", "", 200},
		"add-memory":            {"/v1/memories", `{"note": "Mine."}`, 201},
		"confirm-memory":        {remembered + "/confirm", "", 404},
		"delete-memory":         {remembered, "", 404},
		"upload-file":           {"/v1/files?name=mine.csv", "n\n1\n", 201},
		"list-files":            {"/v1/files", "", 200},
		"delete-file":           {"/v1/files/" + file.ID, "", 404},
		"search-tables":         {"/v1/tables", "", 200},
		"list-metrics":          {"/v1/metrics", "", 200},
		"get-warehouse":         {"/v1/warehouse", "", 200},
		"get-csv":               {address.Investigation(inv.ID) + "/queries/q1/csv", "", 404},
		"get-chart":             {inv.Charts[0].SVGURL, "", 404},
		"get-report":            {address.Investigation(inv.ID) + "/report", "", 404},
		"get-query":             {address.Investigation(inv.ID) + "/queries/q1", "", 404},
		"share":                 {address.Investigation(spare.ID) + "/shares", "", 404},
		"give-feedback":         {address.Investigation(opened.id) + "/feedback", `{"verdict": "wrong"}`, 404},
		"withdraw-feedback":     {address.Investigation(opened.id) + "/feedback", "", 404},
		"list-reviewed-queries": {"/v1/reviewed-queries", "", 200},
		"get-usage":             {"/v1/usage", "", 200},
		"chat":                  {"/chat", `{"message": "One", "session_id": "` + inv.SessionID + `"}`, 200},
		"chat-export":           {"/export/" + spare.SessionID, "", 404},
		"chat-reset":            {"/reset", `{"session_id": "` + doomed.SessionID + `"}`, 200},
		"chat-schema":           {"/schema", "", 200},
		"chat-health":           {"/health", "", 200},
	}
	strangers := []stranger{
		{s.As("growth", "bo", "default"), colleague}, {s.As("sales", "ana", "default"), colleague},
		{s.As("growth", "ana", "other"), outsider},
		{opened.admin, admin}, {s.Admin("growth", "di", "other"), outsideAdmin},
	}
	for name, rule := range opened.rules {
		probes[name] = rule.probe
	}
	anonymous := stacktest.NewUser(t, client.Client{URL: s.URL})

	_, document := send(t, anonymous, "GET", "/openapi.json", "")
	var deletions []func()
	for template, operations := range gjson.Get(document, "paths").Map() {
		for method, operation := range operations.Map() {
			method, name := strings.ToUpper(method), operation.Get("operationId").Str
			p, covered := probes[name]
			require.True(t, covered, "add a probe for %s %s", method, template)
			delete(probes, name)

			for _, header := range []string{"", "Bearer ak_wrong", "Basic " + s.Key} {
				response, _ := send(t, anonymous, method, p.path, p.body, "Authorization", header)
				assert.Equal(t, http.StatusUnauthorized, response.StatusCode, name)
			}
			for _, stranger := range strangers {
				want, isOpen := p.hidden, false
				if rule, ok := opened.rules[name]; ok {
					want = rule.statuses[stranger.role]
					isOpen = want < 300 && (stranger.role == colleague || stranger.role == admin)
				}
				if isOpen && method == http.MethodDelete {
					continue
				}
				response, body := send(t, stranger.User, method, p.path, p.body)
				assert.Equal(t, want, response.StatusCode, "%s for role %d", name, stranger.role)
				if !isOpen {
					assert.NotRegexp(t, "disclosed|"+opened.id, body, name)
				}
				if name == "chat" { // It echoes the id that the caller chose, which names a session of their own.
					assert.NotContains(t, body, `"turn":2`)
					body = strings.Replace(body, inv.SessionID, "", 1)
				}
				assert.NotRegexp(t, private+"|"+inv.ID+"|"+inv.SessionID+"|"+note.ID, body, name)
			}
			if name == "chat-reset" {
				s.Get(doomed.ID)
			}
			owner := s.User
			if opened.rules[name].isForAdmins() {
				owner = opened.admin
			}
			if method == http.MethodDelete {
				deletions = append(deletions, func() { owner.Call(http.MethodDelete, p.path, nil, nil) })
			} else {
				response, _ := send(t, owner, method, p.path, p.body)
				assert.Less(t, response.StatusCode, 300, "the probe of %s must work for the owner", name)
			}
		}
	}
	assert.Empty(t, probes)
	for _, remove := range deletions {
		remove()
	}
}

func TestAStrangerCannotCancel(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	inv := s.Start(api.Submission{Question: "Q"})
	assert.Equal(t, 404, s.As("growth", "bo", "default").Refused("POST", address.Investigation(inv.ID)+"/cancel", nil).Status)
	assert.Equal(t, analyst.StatusQueued, s.Get(inv.ID).Status)
}

func TestEverythingFollowsTheWarehouseLogin(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{
		NoWorker: true,
		Context:  "documents: [{title: Salary by region, text: Board eyes only.}]",
		Script: modeltest.Steps(
			modeltest.Use("search_tables", `{"query": "salary region account"}`), modeltest.Use("search_context", `{"query": "salary"}`),
			modeltest.Query(`SELECT region FROM "Sales"."CustomerAccount"`), modeltest.Query("SELECT * FROM hr.salary"), modeltest.Say("Done.")),
	})
	s.Logins["emea"] = stacktest.Login{
		Context: []string{stacktest.WriteFile(t, "c.yaml", "tables: [{name: hr.salary, columns: {pay: Yearly pay}}, {name: finance.ledger}]")},
		URL: testenv.Login(t, s.WarehouseAdmin, `
			GRANT USAGE ON SCHEMA "Sales", hr TO {login};
			GRANT SELECT ON "Sales"."CustomerAccount" TO {login}; GRANT SELECT (employee) ON hr.salary TO {login};
			ALTER TABLE "Sales"."CustomerAccount" ENABLE ROW LEVEL SECURITY;
			CREATE POLICY emea ON "Sales"."CustomerAccount" USING (current_user <> '{login}' OR region = 'EMEA')`),
	}
	s.StartWorker()
	s.Remember("Salary of the chief is secret.", analyst.ScopeTeam)
	hidden := []string{"APAC", "71111", "pay integer", "Yearly pay", "ledger", "Board eyes", "chief"}
	sentToModel := func(user stacktest.User) string {
		assert.Equal(t, analyst.StatusSucceeded, user.Ask("What is the salary by region?").Status)
		requests := s.Model.Requests()
		return requests[len(requests)-1].Body.Raw
	}

	everything := sentToModel(s.User)
	for _, text := range hidden {
		assert.Equal(t, text != "Yearly pay", strings.Contains(everything, text), "the full login should see %q", text)
	}
	restricted := s.As("growth", "ana", "emea")
	tables, err := json.Marshal(restricted.Tables(""))
	require.NoError(t, err)
	seen := sentToModel(restricted) + string(tables)
	assert.Contains(t, seen, "EMEA")
	assert.Contains(t, seen, "permission denied for table salary")
	for _, text := range hidden {
		assert.NotContains(t, seen, text)
	}
	assert.Empty(t, restricted.Memories())
	assert.Equal(t, analyst.CodeWarehouseNotConfigured, s.As("growth", "ana", "nowhere").Run("SELECT 1").Error.Code)
}

func TestARevokedKeyStopsOnEveryReplicaAndInOpenStreams(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true})
	second := stacktest.NewUser(t, client.Client{URL: s.StartAPI(), Key: s.Key})
	inv := s.Start(api.Submission{Question: "Q"})
	stream, err := second.Open(t.Context(), "GET", address.Investigation(inv.ID)+"/events", nil, nil)
	require.NoError(t, err)
	defer stream.Body.Close()
	closed := make(chan error)
	go func() { _, err := io.ReadAll(stream.Body); closed <- err }()

	require.NoError(t, auth.NewKeys(s.Pool).Revoke(t.Context(), s.Key))
	require.NoError(t, testenv.Receive(t, "the stream to close", closed))
	for _, replica := range []stacktest.User{s.User, second} {
		testenv.Await(t, "the key to be refused", func() bool {
			response, _ := send(t, replica, "GET", "/v1/sessions", "")
			return response.StatusCode == http.StatusUnauthorized
		})
	}
	assert.Zero(t, s.Count("SELECT count(*) FROM analyst.keys k WHERE strpos(k::text, $1) > 0", s.Key[len(s.Key)-20:]), "only a hash is stored")
}

func TestAKeylessServerRefusesOtherSites(t *testing.T) {
	t.Parallel()
	s := stacktest.Start(t, stacktest.Options{NoWorker: true, API: func(c *api.Config) { c.LoopbackOnly = true }})
	for header, want := range map[[2]string]int{
		{"Origin", s.URL}: 200, {"Host", "localhost:8000"}: 200, {"Host", "[::1]:8000"}: 200,
		{"Origin", "https://example.com"}: 403, {"Origin", "null"}: 403, {"Origin", "http://127.0.0.1:1"}: 403,
		{"Host", "example.com"}: 403, {"Host", "localhost.example.com"}: 403,
	} {
		response, _ := send(t, s.User, "GET", "/v1/sessions", "", header[0], header[1])
		assert.Equal(t, want, response.StatusCode, header)
	}
}
