package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/client"
	"analyst/internal/local/localpg"
	"analyst/internal/markdown"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// Each folder of testdata holds what a released version stored, and what it served from that.
const format1 = "testdata/format1/"

type served struct {
	Key, Stopped, Charted string
	RevokedKey            string `json:"revoked_key"`
	// Responses are by path. That of a file is a string.
	Responses map[string]any
}

func readFixture(t *testing.T, folder string) (dump string, then served) {
	require.NoError(t, json.Unmarshal(must(os.ReadFile(folder+"served.json")), &then))
	return string(must(os.ReadFile(folder + "state.sql"))), then
}

// assertHas allows fields to have been added, and nothing else to differ.
func assertHas(t *testing.T, then, now any, place string) {
	t.Helper()
	switch then := then.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range then {
			if assert.Contains(t, fields, name, place) {
				assertHas(t, value, fields[name], place+"."+name)
			}
		}
	case []any:
		items, _ := now.([]any)
		require.Len(t, items, len(then), place)
		for i := range then {
			assertHas(t, then[i], items[i], fmt.Sprint(place, ".", i))
		}
	default:
		assert.Equal(t, then, now, place)
	}
}

func assertWhole(t *testing.T, then served, me stacktest.User) {
	fetch := func(path string) []byte {
		response := must(me.Open(t.Context(), "GET", path, nil, nil))
		defer response.Body.Close()
		return must(io.ReadAll(response.Body))
	}
	for path, want := range then.Responses {
		var now any = string(fetch(path))
		if _, isFile := want.(string); !isFile {
			require.NoError(t, json.Unmarshal(fetch(path), &now))
		}
		assertHas(t, want, now, path)
	}
	charted := me.Get(then.Charted)
	assert.Equal(t, analyst.Column{Name: "accounts", Type: "int8", Kind: analyst.KindNumber, Whole: true}, charted.Queries[1].Columns[1])
	assert.Equal(t, analyst.ChecksSkipped, charted.Queries[1].Checks)
	assert.Contains(t, charted.Queries[1].ChecksReason, "an earlier version")
	assert.Contains(t, string(fetch(charted.Charts[0].SVGURL)), ">EMEA</text>")
	assert.Contains(t, string(fetch(address.Investigation(charted.ID)+"/report")), "| --- | ---: |")
}

// finishing goes on from the two queries of the stopped investigation, and redraws an old result in a follow-up.
func finishing(r modeltest.Request) modeltest.Response {
	if r.Question == "As a pie" {
		pie := modeltest.Use("render_chart", `{"query_id": "q2", "kind": "pie", "x": "region", "y": ["accounts"], "title": "Pie"}`)
		return modeltest.Steps(pie, modeltest.Say("Here."))(r)
	}
	return modeltest.Say(r.Cell(1, 0, 0) + " are paid, and orders come to " + r.Cell(0, 0, 0) + ".")
}

func assertGoesOn(t *testing.T, then served, me stacktest.User) {
	finished := me.Wait(then.Stopped)
	assert.Equal(t, "2 are paid, and orders come to 400.00.", markdown.MarkedAnswer(finished.Outcome))
	assert.Equal(t, 3, finished.Usage.ModelCalls, "its two saved replies were not asked for again")
	assert.Len(t, me.FollowUp(me.Get(then.Charted), "As a pie").Charts, 1)
}

func TestStateOfFormat1OpensWhole(t *testing.T) {
	t.Parallel()
	dump, then := readFixture(t, format1)
	sh, _, _ := newDeployment(t, modeltest.Serve(t, finishing))
	export := must(filepath.Abs(format1 + "memories.json"))
	sh.run(0, "memories", "import", export)
	imported, _ := sh.run(0, "memories", "export")

	database := testenv.Database(t)
	testenv.Exec(t, database, dump)
	sh = sh.with("DATABASE_URL="+database, "ANALYST_LEASE=3s", "ANALYST_MODEL_API=responses")
	sh.run(0, "migrate")
	migrated, _ := sh.run(0, "memories", "export")
	for _, now := range []string{imported, migrated} {
		assertHas(t, gjson.ParseBytes(must(os.ReadFile(export))).Value(), gjson.Parse(now).Value(), "memories")
	}

	_, url := sh.startAPI()
	me := stacktest.NewUser(t, client.Client{URL: url, Key: then.Key})
	revoked := stacktest.NewUser(t, client.Client{URL: url, Key: then.RevokedKey})
	assert.Equal(t, analyst.CodeUnauthorized, revoked.Refused("GET", "/v1/sessions", nil).Code)
	assertWhole(t, then, me)
	sh.startWorker()
	assertGoesOn(t, then, me)
}

// A data folder belongs to one version of PostgreSQL, so the test lays it out as format 1 did, around the dump.
func TestDevsFolderOfFormat1Opens(t *testing.T) {
	t.Parallel()
	dump, then := readFixture(t, format1)
	reader, _ := testenv.Warehouse(t, testenv.Awkward)
	sh := newShell(t, "ANALYST_LEASE=3s")
	folder := filepath.Join(sh.dir, "data")
	server := must(localpg.Start(t.Context(), localpg.Options{
		Dir: filepath.Join(folder, "postgres"), BinDir: os.Getenv("ANALYST_POSTGRES_BIN"), Progress: io.Discard,
	}))
	for _, statement := range []string{"CREATE DATABASE analyst", "CREATE DATABASE demo", "CREATE ROLE demo_reader LOGIN"} {
		testenv.Exec(t, server.URL("postgres"), statement)
	}
	testenv.Exec(t, server.URL("analyst"), dump+"; TRUNCATE analyst.deployment")
	testenv.Exec(t, server.URL("demo"), `
		CREATE SCHEMA analytics; COMMENT ON SCHEMA analytics IS 'Demo data, edition 1, for 2026-01-01 +0000';
		GRANT USAGE ON SCHEMA analytics TO demo_reader; CREATE TABLE analytics.signups ()`)
	server.Stop()
	require.FileExists(t, filepath.Join(folder, "postgres", "password"))
	require.FileExists(t, filepath.Join(folder, "postgres", "data", "PG_VERSION"))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "dev.json"), []byte(`{"url": "http://127.0.0.1:1"}`), 0o600))

	dev := sh.with("WAREHOUSE_URL="+reader, "OPENAI_BASE_URL="+modeltest.Serve(t, finishing)).start("dev")
	me := stacktest.NewUser(t, client.Client{URL: dev.await(`API +(\S+)`), Key: dev.await(`#key=(\S+)`)})
	assertWhole(t, then, me)
	assertGoesOn(t, then, me)
	dev.stop(syscall.SIGINT)
	sh.run(0, "ask", "Why did paid conversions drop last week?")
}
