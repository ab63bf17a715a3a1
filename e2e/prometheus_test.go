//go:build deploy

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/slacktest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

var deployDir = must(filepath.Abs("../deploy"))

// tool runs a program that must succeed, and returns its output.
func (s shell) tool(program string, args ...string) string {
	s.t.Helper()
	p := s.startProgram(program, args...)
	require.Zero(s.t, p.wait(), "%s %s\n%s%s", program, args, &p.stdout, &p.stderr)
	return p.stdout.String()
}

func TestDeployEveryAlertIsTestedAndHasARunbookEntry(t *testing.T) {
	newShell(t).tool("promtool", "test", "rules", deployDir+"/alerts_test.yaml")
	rules, tests := string(must(os.ReadFile(deployDir+"/helm/analyst/files/alerts.yaml"))), string(must(os.ReadFile(deployDir+"/alerts_test.yaml")))
	alerts := regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(rules, -1)
	require.NotEmpty(t, alerts)
	for _, alert := range alerts {
		assert.Contains(t, tests, "alertname: "+alert[1]+"\n")
		assert.Contains(t, rules, "docs/runbook.md#"+strings.ToLower(alert[1])+"\n")
		assert.Contains(t, string(must(os.ReadFile("../docs/runbook.md"))), "## "+alert[1]+"\n")
	}
}

func TestDeployTheComposeFileIsValid(t *testing.T) {
	config := newShell(t).tool("docker-compose", "--file", deployDir+"/compose/compose.yaml", "config", "--format", "json")
	mounts := gjson.Get(config, `services.@values.#.volumes.#(type=="bind")#.source|@flatten`).Array()
	require.NotEmpty(t, mounts)
	for _, mount := range mounts {
		_, err := os.Stat(mount.Str)
		assert.NoError(t, err)
	}
}

func mixedLoad(r modeltest.Request) modeltest.Response {
	if r.Question == "Refused" {
		return modeltest.Fail(http.StatusBadRequest, "invalid_request_error", "No.")
	}
	return modeltest.Steps(
		modeltest.Query(`SELECT sum(total) FROM "Sales"."order" JOIN "Sales".order_line ON order_id = id, generate_series(1, 5000)`),
		modeltest.Query("SELECT nope"), modeltest.Query("DELETE FROM hr.salary"), modeltest.Query("SELECT generate_series(1, 20000)"),
		modeltest.Say("It is 98,765."))(r)
}

func TestDeployEveryPanelHasDataUnderMixedLoad(t *testing.T) {
	sh, _, _ := newDeployment(t, modeltest.Serve(t, mixedLoad))
	server, apiURL := sh.startAPI()
	worker, ana := sh.with("ANALYST_QUERY_TIMEOUT=1s").startWorker(), sh.newUser(apiURL, "growth", "ana")
	var targets []string
	for _, p := range []*process{server, worker, sh.inSlack(slacktest.Start(t)).start("slack")} {
		targets = append(targets, strings.TrimPrefix(p.opsURL(), "http://"))
	}
	address := testenv.FreeAddress(t)
	sh.startProgram("prometheus", "--web.listen-address", address, "--storage.tsdb.path", t.TempDir(), "--config.file",
		stacktest.WriteFile(t, "prometheus.yaml", fmt.Sprintf(`
rule_files: [%q]
scrape_configs: [{job_name: analyst, scrape_interval: 500ms, static_configs: [{targets: [%q, %q, %q]}]}]`,
			deployDir+"/helm/analyst/files/alerts.yaml", targets[0], targets[1], targets[2])),
	).await("Server is ready")
	variables := strings.NewReplacer("$namespace", ".*", "$warehouse", "default", "$__rate_interval", "1m", "$__range", "5m")
	query := func(expression string) gjson.Result {
		return gjson.Get(get(t, "http://"+address+"/api/v1/query?query="+url.QueryEscape(variables.Replace(expression))), "data.result")
	}
	hasData := func(expression string) bool { return query(expression).Get(`#(value.1!="NaN")`).Exists() }

	testenv.Await(t, "all to be scraped", func() bool { return hasData("sum(up) == 3") })
	for range 3 {
		ana.Judge(ana.Ask("Answered").ID, analyst.VerdictWrong, "")
		ana.Ask("Refused")
		assert.Contains(t, ana.Run(slow).Error.Message, "timeout")
		must(ana.Cancel(t.Context(), ana.Start(api.Submission{SQL: slow}).ID))
	}
	testenv.Await(t, "the last ending to be scraped", func() bool { return hasData("sum(analyst_investigations_total) == 12") })
	for _, outcome := range []string{"ok", "truncated", "refused", "failed", "timed_out"} {
		assert.True(t, hasData(`analyst_warehouse_queries_total{outcome="`+outcome+`"} == 3`), outcome)
	}

	files := must(filepath.Glob(deployDir + "/helm/analyst/files/dashboards/*.json"))
	require.Len(t, files, 3)
	for _, file := range files {
		expressions := gjson.GetBytes(must(os.ReadFile(file)), "panels.#.targets.#.expr|@flatten").Array()
		require.NotEmpty(t, expressions)
		for _, expression := range expressions {
			assert.True(t, hasData(expression.Str), "%s: %s", filepath.Base(file), expression.Str)
		}
	}
	for _, metric := range regexp.MustCompile(`analyst_\w+`).FindAllString(string(must(os.ReadFile(deployDir+"/helm/analyst/files/alerts.yaml"))), -1) {
		assert.True(t, hasData(metric), "an alert reads %s", metric)
	}
}
