package e2e

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

func TestAskingAboutAFile(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, modeltest.Steps(
		modeltest.Query("SELECT region, sum(revenue) AS revenue FROM sales GROUP BY ALL ORDER BY revenue DESC"),
		modeltest.Say("North, with 1,534.50{{q1.revenue[1]}}."),
	))
	sh := newShell(t, "OPENAI_BASE_URL="+model.URL)
	sales := stacktest.WriteFile(t, "Sales.csv", "region;revenue\nNorth;1.234,50\nSouth;99,9\nNorth;300\nTotal;1.634,40\n")
	answer, progress := sh.run(0, "ask", "--json", "--data", sales, "Which region sold most?")
	assert.Equal(t, `["North, with 1,534.50.","traced","done"]`, gjson.Get(answer, "[answer,figures.0.status,queries.0.checks]").Raw)
	assert.Contains(t, progress, "Sales.csv is the table sales: 3 rows, 2 columns")
	assert.Contains(t, model.Requests()[0].Briefing, "Left out as totals of the other rows: line 5")

	dev := sh.start("dev", "--data", sales)
	dev.await("Warehouse +the data in")
	targets := stacktest.WriteFile(t, "targets.csv", "region,target\nNorth,1500\n")
	answer, progress = sh.run(0, "ask", "--json", "--session", gjson.Get(answer, "session_id").Str, "--file", targets,
		"--scratch", "--sql", "SELECT revenue - target FROM targets JOIN q1 USING (region)")
	assert.Equal(t, "34.5", gjson.Get(answer, "queries.0.rows.0.0").Str)
	assert.Contains(t, progress, "Attached the table targets")
	answer, progress = sh.run(0, "ask", "--data", targets, "--sql", "FROM targets")
	assert.Contains(t, answer, "1500", "other data can be asked about beside a running dev")
	assert.Contains(t, progress, "To follow up: analyst ask --data '"+targets+"' --session")
	assert.Zero(t, dev.stop(syscall.SIGTERM))
}
