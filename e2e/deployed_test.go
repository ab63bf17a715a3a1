package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

const slow = "SELECT count(*) FROM (SELECT generate_series(1, 100000000000)) AS slow"

func status(t *testing.T, url string) int {
	response, err := http.Get(url)
	require.NoError(t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestSeparateProcessesAnswerAndLeakNoSecret(t *testing.T) {
	t.Parallel()
	const modelKey = "sk-model-key-123456"
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Response {
		if r.Question == "Fail" {
			return modeltest.Fail(401, "invalid_api_key", "Incorrect key "+modelKey)
		}
		return modeltest.Steps(modeltest.Query(`SELECT E'\e[2J' AS wipe, sum(total) FROM "Sales"."order"`), modeltest.Say("It is 400.00."))(r)
	})
	sh, natsURL, _ := newDeployment(t, model.URL)
	sh = sh.with("OPENAI_API_KEY="+modelKey, "ANALYST_LOG_LEVEL=debug",
		"WAREHOUSE_URL_AWAY=postgres://login_away:"+testenv.Password+"@"+testenv.FreeAddress(t)+"/db")
	server, url := sh.startAPI()
	worker := sh.startWorker()
	ana := sh.newUser(url, "growth", "ana")
	for _, p := range []*process{server, worker} {
		ops := "http://" + p.await(`"ops_listen":"([^"]+)"`)
		assert.Equal(t, []int{200, 200}, []int{status(t, ops+"/healthz"), status(t, ops+"/readyz")})
	}

	asker := newShell(t, "ANALYST_URL="+url, "ANALYST_API_KEY="+ana.Key)
	answer, progress := asker.run(0, "ask", "What", "is the total?")
	assert.Regexp(t, `(?s)^It is 400.00.*│ 400.00 │.*SELECT`, answer)
	assert.NotContains(t, answer, "\x1b", "a cell must not act on the terminal")
	assert.Contains(t, progress, "q1: 1 row from Sales.order")
	first, _ := asker.run(0, "ask", "--json", "--prompt", "What is the total?")
	second, _ := asker.run(0, "ask", "--json", "--session", gjson.Get(first, "session_id").Str, "Again")
	assert.EqualValues(t, 2, gjson.Get(second, "turn").Int())
	stacktest.AwaitPublished(t, stacktest.JetStream(t, natsURL), gjson.Get(second, "result_subject").Str)
	failed, complaint := asker.run(1, "ask", "--json", "Fail")
	assert.Contains(t, complaint, "Incorrect key [key]")
	_, complaint = asker.with("ANALYST_API_KEY=wrong").run(1, "ask", "Q")
	assert.Contains(t, complaint, "unknown or revoked (check ANALYST_API_KEY)")

	awayKey, _ := sh.run(0, "keys", "create", "--team", "growth", "--user", "ana", "--warehouse", "away")
	waiting := asker.with("ANALYST_API_KEY="+awayKey).start("ask", "--json", "Q")
	waiting.await(`warehouse "away" is unavailable: connection refused`)
	assert.Equal(t, 1, waiting.stop(syscall.SIGINT))
	assert.Equal(t, "cancelled", gjson.Get(waiting.stdout.String(), "status").Str)

	keys, _ := sh.run(0, "keys", "list", "--json")
	sh.run(0, "keys", "revoke", gjson.Get(keys, "0.id").Str)
	revoked, _ := sh.run(0, "keys", "list", "--json")
	assert.NotEmpty(t, gjson.Get(revoked, "0.revoked_at").Str)

	assert.Equal(t, []int{0, 0}, []int{server.stop(syscall.SIGTERM), worker.stop(syscall.SIGTERM)})
	seen := server.stderr.String() + worker.stderr.String() + waiting.stderr.String() + first + failed + keys
	for _, request := range model.Requests() {
		seen += request.Body.Raw
	}
	for _, secret := range []string{modelKey, ana.Key, testenv.Password, "login_", "postgres://"} {
		assert.NotContains(t, seen, secret)
	}
	for _, p := range []*process{server, worker} {
		assert.Contains(t, p.stderr.String(), `"investigation_id":"`+gjson.Get(first, "id").Str)
	}
}

func TestAWorkerKilledBetweenACallAndItsResult(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, modeltest.Steps(modeltest.Query("SELECT count(*) AS locked FROM hr.salary"), modeltest.Say("Two.")))
	sh, _, admin := newDeployment(t, model.URL)
	sh = sh.with("ANALYST_LEASE=3s")
	_, url := sh.startAPI()
	doomed, ana, warehouse := sh.startWorker(), sh.newUser(url, "growth", "ana"), testenv.Pool(t, admin)
	lock, err := warehouse.Begin(t.Context())
	require.NoError(t, err)
	_, err = lock.Exec(t.Context(), "LOCK hr.salary")
	require.NoError(t, err)

	inv := ana.Start(api.Submission{Question: "How many?"})
	testenv.AwaitActiveQueries(t, warehouse, "AS locked", 1)
	doomed.stop(syscall.SIGKILL)
	require.NoError(t, lock.Rollback(t.Context()))
	sh.startWorker()

	inv = ana.Wait(inv.ID)
	assert.Equal(t, "Two.", inv.Answer)
	assert.Len(t, inv.Queries, 1)
	assert.Len(t, model.Requests(), 2)
	assert.Equal(t, analyst.StatusSucceeded, ana.FollowUp(inv, "And now?").Status)
}

func TestARollingRestartRepeatsNoModelCall(t *testing.T) {
	t.Parallel()
	const questions, queriesEach = 8, 2
	permits := make(chan struct{}, 100)
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Response {
		select {
		case <-permits:
		case <-r.Context.Done():
		}
		return modeltest.Steps(modeltest.Query("SELECT 1"), modeltest.Query("SELECT 2"), modeltest.Say("Done."))(r)
	})
	sh, _, _ := newDeployment(t, model.URL)
	_, url := sh.startAPI()
	old, ana := sh.startWorker(), sh.newUser(url, "growth", "ana")
	var ids []string
	for i := range questions {
		ids = append(ids, ana.Start(api.Submission{Question: fmt.Sprint(i)}).ID)
	}
	// Each generation of workers is stopped while every investigation is in the middle of a model call.
	for round := 1; round <= queriesEach+1; round++ {
		testenv.Await(t, "the model calls", func() bool { return len(model.Requests()) >= round*questions })
		next, ready := sh.startWorker(), "http://"+old.await(`"ops_listen":"([^"]+)"`)+"/readyz"
		require.NoError(t, old.Process.Signal(syscall.SIGTERM))
		testenv.Await(t, "the worker to begin stopping", func() bool { return status(t, ready) != http.StatusOK })
		for range questions {
			permits <- struct{}{}
		}
		require.Zero(t, old.wait())
		old = next
	}
	for _, id := range ids {
		assert.Equal(t, "Done.", ana.Wait(id).Answer)
	}
	assert.Len(t, model.Requests(), questions*(queriesEach+1))
}

func TestBadSettingsStopStartUpAndAreNamed(t *testing.T) {
	t.Parallel()
	sh, _, admin := newDeployment(t, "")
	broken := stacktest.WriteFile(t, "context.json", "{\n\"metrics\": [}")
	for _, c := range [][3]string{
		{"worker", "ANALYST_LEASE=15", `ANALYST_LEASE`},
		{"worker", "ANALYST_CONCURRENCY=0", "ANALYST_CONCURRENCY is 0; it must be from 1"},
		{"worker", "ANALYST_TIMEZONE=Mars", "ANALYST_TIMEZONE"},
		{"worker", "ANALYST_RETENTION=soon", "ANALYST_RETENTION"},
		{"worker", "ANALYST_MODEL_API=other", "ANALYST_MODEL_API"},
		{"worker", "OPENAI_BASE_URL=localhost:1", "OPENAI_BASE_URL"},
		{"worker", "WAREHOUSE_URL=", "WAREHOUSE_URL is not set"},
		{"worker", "WAREHOUSE_URL=" + admin, "CREATE ROLE analyst_reader"},
		{"worker", "WAREHOUSE_URL_EU=postgres://me:" + testenv.Password + "@127.0.0.1:x", "WAREHOUSE_URL_EU: the URL does"},
		{"worker", "DATA_AGENT_CONTEXT=" + broken, "DATA_AGENT_CONTEXT: " + broken + ": line 2, column 13"},
		{"worker", "DATA_AGENT_CONTEXT_EU=" + broken, "WAREHOUSE_URL_EU is not"},
		{"api", "DATABASE_URL=" + testenv.Database(t), "run `analyst migrate`"},
		{"api", "DATABASE_URL=postgres://me:" + testenv.Password + "@" + testenv.FreeAddress(t) + "/x", "DATABASE_URL: cannot connect"},
		{"api", "NATS_URL=", "NATS_URL is not set"},
		{"api", "ANALYST_LISTEN=8000", "ANALYST_LISTEN"},
		{"api", "ANALYST_OIDC_ISSUER=http://127.0.0.1:1", "ANALYST_OIDC_AUDIENCE"},
		{"dev", "ANALYST_LISTEN=0.0.0.0:8000", "loopback only"},
	} {
		p := sh.with(c[1]).start(c[0])
		assert.NotZero(t, p.wait(), c[1])
		assert.Contains(t, p.stderr.String(), c[2])
		assert.NotContains(t, p.stderr.String(), testenv.Password)
	}
}

func TestDoctorSaysHowToMendEachPart(t *testing.T) {
	t.Parallel()
	sh, _, admin := newDeployment(t, modeltest.Start(t, modeltest.Steps(modeltest.Query("SELECT 1"))).URL)
	report, _ := sh.with("DATA_AGENT_CONTEXT="+stacktest.WriteFile(t, "c.yaml", "tables: [{name: order}, {name: ordres}]")).run(0, "doctor")
	assert.Regexp(t, `(?s)ok +database.*ok +NATS.*ok +warehouse default: the login can read 9 tables.*grants: ordres\n.*ok +model`, report)

	nowhere := testenv.FreeAddress(t)
	report, _ = sh.with("DATABASE_URL="+testenv.Database(t), "NATS_URL=nats://"+nowhere, "WAREHOUSE_URL="+admin,
		"DATA_AGENT_CONTEXT=gone.yaml", "OPENAI_BASE_URL=http://"+nowhere).run(1, "doctor")
	assert.Equal(t, 5, strings.Count(report, "FAIL"), report)
	assert.Regexp(t, `(?s)analyst migrate.*nats-server -js.*CREATE ROLE.*gone.yaml.*cannot be reached`, report)
}

func TestDoctorFindsWhatOnlyARealQuestionMeets(t *testing.T) {
	t.Parallel()
	working := modeltest.Steps(modeltest.Query("SELECT 1"), modeltest.Say("It is 1."))
	const room = 4096 * 3
	for want, c := range map[string]struct {
		exit   int
		script modeltest.Script
	}{
		`FAIL +model: .*thought_signature`: {1, func(r modeltest.Request) modeltest.Response {
			if len(r.Results) > 0 {
				return modeltest.Fail(400, "", "Function call is missing a thought_signature.")
			}
			return working(r)
		}},
		`FAIL +model: .*cut the prompt.*OLLAMA_CONTEXT_LENGTH`: {1, func(r modeltest.Request) modeltest.Response {
			response := working(r)
			if response.PromptTokens = len(r.Body.Raw) / 4; len(r.Body.Raw) > room {
				response.PromptTokens = 2051
			}
			return response
		}},
		`(?s)ok +model.*note +model: .*shortened.*Too long.*--ctx-size`: {0,
			func(r modeltest.Request) modeltest.Response {
				if len(r.Body.Raw) > room {
					return modeltest.Fail(400, "context_length_exceeded", "Too long.")
				}
				return working(r)
			}},
		`note +model: .*go without stream options.*\nok +model`: {0, func(r modeltest.Request) modeltest.Response {
			if r.Body.Get("stream_options").Exists() {
				return modeltest.Fail(400, "", "Unknown parameter: 'stream_options'.")
			}
			return working(r)
		}},
		`note +model: .*did not call a tool`: {0, modeltest.Steps(modeltest.Say("No."))},
	} {
		report, _ := newShell(t, "OPENAI_BASE_URL="+modeltest.Serve(t, c.script)).run(c.exit, "doctor")
		assert.Regexp(t, want, report)
	}
}

func TestMemoriesCommands(t *testing.T) {
	t.Parallel()
	sh := newShell(t, "DATABASE_URL="+testenv.Database(t))
	sh.run(0, "migrate")
	file := stacktest.WriteFile(t, "memories.json", `[{"id": "a1", "note": "Exclude tests.", "scope": "team", "user_id": "analyst"}]`)
	_, complaint := sh.run(1, "memories", "import", file)
	assert.Contains(t, complaint, "--team")
	sh.run(0, "memories", "import", file, "--team", "growth")
	exported, _ := sh.run(0, "memories", "export")
	sh.run(0, "memories", "export", "backup.json")
	sh.run(0, "memories", "delete", "a1")
	listed, _ := sh.run(0, "memories", "list")
	assert.NotContains(t, listed, "Exclude tests.")
	sh.run(0, "memories", "import", "backup.json")
	restored, _ := sh.run(0, "memories", "export")
	assert.Equal(t, exported, restored)
	listed, _ = sh.run(0, "memories", "list", "--team", "growth")
	assert.Contains(t, listed, "Exclude tests.")
}

func TestFlagsBeatTheEnvironmentWhichBeatsDotEnv(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	require.NoError(t, os.WriteFile(filepath.Join(sh.dir, ".env"), []byte("\uFEFFexport ANALYST_TIMEZONE=File\r\nANALYST_LEASE=\r\n"), 0o600))
	report, _ := sh.run(1, "doctor")
	assert.Contains(t, report, `"File"`)
	report, _ = sh.with("ANALYST_TIMEZONE=Environment").run(1, "doctor")
	assert.Contains(t, report, `"Environment"`)
	report, _ = sh.with("ANALYST_TIMEZONE=Environment").run(1, "doctor", "--timezone", "Flag")
	assert.Contains(t, report, `"Flag"`)
}
