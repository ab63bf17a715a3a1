package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/api"
	"analyst/internal/client"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

const allRevenue = `SELECT sum(total) FROM "Sales"."order"`

var firstReviewedSQL = regexp.MustCompile("(?s)## Reviewed queries.*?```sql\n(.*?)\n```")

// learner uses a reviewed query if its briefing has one, and otherwise forgets that April is still open.
func learner(r modeltest.Request) modeltest.Response {
	if len(r.Results) > 0 {
		return modeltest.Say("Revenue is " + r.Cell(0, 0, 0) + ".")
	}
	if reviewed := firstReviewedSQL.FindStringSubmatch(r.Briefing); reviewed != nil {
		return modeltest.Query(reviewed[1])
	}
	return modeltest.Query(allRevenue)
}

func TestAWrongAnswerTeachesTheNextAndBecomesAnEvalCase(t *testing.T) {
	t.Parallel()
	sh, _, _ := newDeployment(t, modeltest.Serve(t, learner))
	server, url := sh.startAPI()
	sh.startWorker()
	ana, bo := sh.newUser(url, "growth", "ana"), sh.newUser(url, "sales", "bo")
	key, _ := sh.run(0, "keys", "create", "--team", "data", "--user", "cy", "--role", "admin")
	admin := stacktest.NewUser(t, client.Client{URL: url, Key: strings.TrimSpace(key)})
	_, complaint := sh.run(1, "eval", "--reviewed")
	assert.Contains(t, complaint, "no warehouse has a reviewed query")

	wrong := ana.Ask("What is our revenue?")
	require.Equal(t, "Revenue is 400.00.", wrong.Answer)
	ana.Judge(wrong.ID, analyst.VerdictWrong, "April is not closed.")
	ana.Judge(wrong.ID, analyst.VerdictWrong, "April is not closed yet.")
	assert.Contains(t, get(t, server.opsURL()+"/metrics"), `analyst_feedback_total{verdict="wrong"} 1`)

	var list api.ReviewList
	admin.Call("GET", "/v1/reviews?verdict=wrong&open=true", nil, &list)
	require.Len(t, list.Reviews, 1)
	var review analyst.Excerpt
	admin.Call("GET", "/v1/reviews/"+list.Reviews[0].ID, nil, &review)
	corrected := review.Queries[0].SQL + " WHERE placed_at < '2025-04-01'"
	admin.Call("POST", "/v1/reviewed-queries",
		api.NewReviewedQuery{Description: "Revenue of closed months", SQL: corrected}, nil)

	assert.Equal(t, "Revenue is 350.50.", bo.Ask("How much revenue have we made?").Answer)
	report, _ := sh.run(0, "eval", "--reviewed", "--min-score", "1", "--json")
	assert.Equal(t, `[1,["Revenue of closed months"]]`, gjson.Get(report, "[score,results.#.question]").Raw)

	stubborn := modeltest.Serve(t, modeltest.Steps(modeltest.Query(allRevenue), modeltest.Say("Revenue is 400.00.")))
	report, _ = sh.with("OPENAI_BASE_URL="+stubborn).run(1, "eval", "--reviewed", "--min-score", "1")
	assert.Contains(t, report, "default/1: wrong")
}

func TestDoctorSaysWhoATokenIsOrWhyItIsRefused(t *testing.T) {
	t.Parallel()
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	issuer := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.RS256}},
	}
	server := httptest.NewUnstartedServer(issuer)
	issuer.SetIssuer("http://" + server.Listener.Addr().String())
	server.Start()
	defer server.Close()
	token := func(audience string) string {
		const claims = `{"iss": %q, "aud": %q, "sub": "ana", "exp": 9999999999, "groups": ["a", "leads"]}`
		return "ANALYST_TOKEN=" + oidctest.SignIDToken(key, "k", oidc.RS256, fmt.Sprintf(claims, server.URL, audience))
	}
	sh := newShell(t, "ANALYST_OIDC_ISSUER="+server.URL, "ANALYST_OIDC_AUDIENCE=analyst",
		"ANALYST_OIDC_TEAMS=*=everyone", "ANALYST_OIDC_ADMINS=leads=default")

	report, _ := sh.with(token("analyst")).run(0, "doctor")
	assert.Contains(t, report, "ana of team everyone, admin of warehouse default")
	report, _ = sh.with(token("account")).run(1, "doctor")
	assert.Contains(t, report, `its audience is ["account"], and must include one of ["analyst"]`)
	report, _ = sh.with("ANALYST_OIDC_ISSUER="+server.URL+"/").run(1, "doctor")
	assert.Contains(t, report, "exactly as its own discovery document")
	report, _ = sh.with("ANALYST_OIDC_ADMINS=leads").run(1, "doctor")
	assert.Contains(t, report, `ANALYST_OIDC_ADMINS: "leads" must be GROUP=NAME`)
}
