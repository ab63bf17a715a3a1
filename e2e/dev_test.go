package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/client"
	"analyst/internal/markdown"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

const demoQuestion = "Top 5 products by total revenue"

func postgresIsRunning(sh shell) bool {
	_, err := os.Stat(filepath.Join(sh.dir, "data", "postgres", "data", "postmaster.pid"))
	return err == nil
}

func TestDevNeedsNoSetUpAndKeepsItsState(t *testing.T) {
	t.Parallel()
	sh := newShell(t)
	dev := sh.start("dev")
	me := stacktest.NewUser(t, client.Client{URL: dev.await(`API +(\S+)`)})
	assert.Contains(t, dev.stdout.String(), "set OPENAI_API_KEY")

	inv := me.Ask(demoQuestion)
	assert.Equal(t, 5, inv.Queries[0].RowCount)
	stacktest.AwaitPublished(t, stacktest.JetStream(t, dev.await(`nats://\S+`)), inv.ResultSubject)
	assert.Equal(t, analyst.CodeModelNotConfigured, me.Ask("Anything else?").Error.Code)
	assert.Equal(t, "analytics.subscriptions", me.Tables("subscription")[0].QualifiedName())
	for _, question := range []string{
		demoQuestion, "Monthly sales trend for 2024 — line chart", "Revenue breakdown by region - pie chart", "Which customers placed the most orders?",
		"Compare completed vs cancelled orders by month", "Average order value by product category", "How many new customers joined each quarter?",
	} {
		answered := me.Ask(question)
		assert.Len(t, answered.Charts, 1, question)
		assert.Empty(t, answered.Queries[0].Notes, question)
		assert.Equal(t, answered.Answer, markdown.MarkedAnswer(answered.Outcome))
	}
	assert.Contains(t, me.Ask("Why did paid conversions drop last week?").Answer, "platform = mobile")
	_, progress := sh.run(0, "ask", demoQuestion)
	assert.NotContains(t, progress, "Starting")
	assert.Contains(t, progress, "open "+me.URL+"/sessions/")
	sh.run(0, "memories", "import", stacktest.WriteFile(t, "m.json", `[{"note": "Mine.", "scope": "personal", "user_id": "analyst"}]`))
	assert.Len(t, me.Memories(), 1)
	_, complaint := sh.with("WAREHOUSE_URL=sqlite:///other.db").run(1, "ask", demoQuestion)
	assert.Contains(t, complaint, "has another WAREHOUSE_URL")
	_, complaint = sh.run(1, "dev")
	assert.Contains(t, complaint, "already running at "+me.URL)

	dev.stop(syscall.SIGKILL)
	testenv.Await(t, "PostgreSQL to die with dev", func() bool { return !postgresIsRunning(sh) })

	followUp, progress := sh.run(0, "ask", "--json", "--session", inv.SessionID, "--sql", "SELECT count(*) FROM customers")
	assert.Contains(t, progress, "Starting for this one question")
	assert.Equal(t, `[2,"q2","500"]`, gjson.Get(followUp, "[turn,queries.0.id,queries.0.rows.0.0]").Raw)
	assert.False(t, postgresIsRunning(sh))

	nowhere := testenv.FreeAddress(t)
	_, complaint = sh.with("OPENAI_BASE_URL=http://"+nowhere).run(1, "ask", "Q")
	assert.Contains(t, complaint, "cannot be reached (connection refused); check OPENAI_BASE_URL")
	_, complaint = sh.with("WAREHOUSE_URL=postgres://me@"+nowhere+"/db").run(1, "ask", "Q")
	assert.Contains(t, complaint, `warehouse "default" is unavailable: connection refused`)

	dev = sh.with("OPENAI_BASE_URL=http://" + nowhere).start("dev")
	me.URL, me.Key = dev.await(`API +(\S+)`), dev.await(`#key=(\S+)`) // The folder has met a real warehouse.
	assert.Contains(t, dev.stdout.String(), "cannot be reached")
	assert.Equal(t, inv, me.Get(inv.ID))
	assert.Zero(t, dev.stop(syscall.SIGINT))
	assert.False(t, postgresIsRunning(sh))
}

func TestALaptopKeepsOutOfADeployment(t *testing.T) {
	t.Parallel()
	sh, _, _ := newDeployment(t, "")
	sh.startAPI()
	for _, unset := range []string{"NATS_URL=", "WAREHOUSE_URL="} {
		_, complaint := sh.with(unset).run(1, "ask", demoQuestion)
		assert.Contains(t, complaint, "DATABASE_URL belongs to a deployment")
	}
}
