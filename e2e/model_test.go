//go:build model

package e2e

import (
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/address"
	"analyst/internal/app"
	"analyst/internal/client"
	"analyst/internal/export"
	"analyst/internal/testing/stacktest"
	"analyst/worker"
)

// TestARealModelDrivesTheLoop checks the path, not the model's judgement: a tool call of its own must be run, and
// the result must go back to it. What it said is logged for a person to read.
func TestARealModelDrivesTheLoop(t *testing.T) {
	require.NotEmpty(t, os.Getenv("OPENAI_BASE_URL"), "set OPENAI_BASE_URL, and OPENAI_MODEL and OPENAI_API_KEY if the server wants them")
	sh := newShell(t)
	for _, name := range []string{
		"OPENAI_BASE_URL", "OPENAI_MODEL", "OPENAI_API_KEY", "ANALYST_MODEL_API", "ANALYST_HOSTED_TOOLS", "ANALYST_REASONING_EFFORT",
	} {
		sh = sh.with(name + "=" + os.Getenv(name))
	}
	me := stacktest.NewUser(t, client.Client{URL: sh.start("dev").await(`API +(\S+)`)})

	var inv analyst.Investigation
	drove := false
	for _, question := range []string{"How many customers does the shop have?", "Only include Enterprise customers.", demoQuestion} {
		inv = awaitAnswer(t, me, api.Submission{Question: question, SessionID: inv.SessionID})
		drove = drove || len(inv.Queries) > 0 && inv.Usage.ModelCalls > 1
	}
	assert.True(t, drove, "the model never ran a query")
}

// TestARealModelWrapsUp allows two calls, so the demand for an answer comes straight after a tool's result.
func TestARealModelWrapsUp(t *testing.T) {
	settings := app.ModelSettings{
		OpenaiBaseURL: os.Getenv("OPENAI_BASE_URL"), OpenaiModel: os.Getenv("OPENAI_MODEL"),
		OpenaiAPIKey: os.Getenv("OPENAI_API_KEY"), ModelAPI: os.Getenv("ANALYST_MODEL_API"),
	}
	require.NotEmpty(t, settings.OpenaiBaseURL)
	s := stacktest.Start(t, stacktest.Options{
		Warehouse: "CREATE TABLE customers (name text); INSERT INTO customers VALUES ('Ana'), ('Bo'), ('Cy'); ANALYZE",
		Worker: func(c *worker.Config) {
			c.Agent.Model = settings.Model(func(notice string) { t.Log(notice) })
			c.Agent.Limits.ModelCalls = 2
		},
	})
	inv := awaitAnswer(t, s.User, api.Submission{Question: "Count the rows of customers with query_warehouse."})
	assert.True(t, inv.Incomplete, "the model called no tool, so there was nothing to wrap up")
}

// awaitAnswer waits for as long as the model takes, and logs what it said.
func awaitAnswer(t *testing.T, me stacktest.User, submission api.Submission) analyst.Investigation {
	inv := me.Start(submission)
	for !inv.Status.Ended() {
		me.Call(http.MethodGet, address.Investigation(inv.ID)+"?wait=10", nil, &inv)
		require.Empty(t, inv.WaitingFor)
	}
	t.Logf("%s (%+v, incomplete: %t)", submission.Question, inv.Usage, inv.Incomplete)
	require.NoError(t, export.Report(t.Output(), inv, nil, nil))
	assert.Nil(t, inv.Error)
	return inv
}
