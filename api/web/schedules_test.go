//go:build browser

package web_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/notify"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

// recentSales run up to yesterday. One region failed for two days, ten days ago.
var recentSales = stacktest.Options{
	Warehouse: `CREATE TABLE sales AS SELECT current_date - ago AS day, 'r' || n % 3 AS region,
		CASE WHEN ago IN (9, 10) AND n % 3 = 1 THEN 1 ELSE 100 + (n + ago * 7) % 11 END AS amount
		FROM generate_series(1, 200) ago, generate_series(1, 60) n`,
	Context: `metrics: [{name: revenue, table: sales, measure: sum(amount), time: day}]`,
	Script:  modeltest.Steps(modeltest.Query("SELECT count(*) AS n FROM sales"), modeltest.Say("There are 12,000.")),
}

func (p tab) onlySchedule() analyst.Schedule {
	p.see("h2", "Runs")
	var list api.ScheduleList
	p.Call(http.MethodGet, "/v1/schedules", nil, &list)
	require.Len(p.t, list.Schedules, 1)
	return list.Schedules[0]
}

func TestRepeatingAnAnswerRunningItAndPausingIt(t *testing.T) {
	p := signedIn(t, recentSales)
	hook := p.Webhook("ops")
	p.Webhook("old").RespondWith(http.StatusGone)
	p.Destination("finance", notify.Email, "finance@example.com")
	p.ask("How many sales are there?")
	p.click("button", "Repeat this")
	p.setField("Weekday", "5", "change")
	p.setField("Time", "17:30", "input")
	p.setField("Time zone", "Europe/Berlin", "change")
	p.click("label", "ops")
	p.see("small", "Whoever reads there")
	p.click("label", "old")
	p.retype(`[aria-label="Name"]`, "<b>Sales</b> of the week")
	p.look("repeat")
	p.click("button.primary", "Save")

	p.see(".plan", "Every Friday at 17:30")
	saved := p.onlySchedule()
	assert.Equal(t, []string{"30 17 * * 5", "Europe/Berlin", "How many sales are there?"},
		[]string{saved.Cron, saved.Timezone, saved.Ask.Question})
	p.click("button", "Run now")
	p.see(".runs li", "Sent to ops")
	p.see(".runs .trouble", "Not sent to old: the webhook answered 410")
	assert.Equal(t, "There are 12,000.", hook.Await(1).Body.Get("answer").Str)
	p.look("schedule")

	p.click("button", "Pause")
	p.see("button", "Resume")
	assert.True(t, p.onlySchedule().Paused)
	p.click("button", "Edit")
	p.setField("How often", "weekdays", "change")
	p.click("button.primary", "Save")
	p.see(".plan", "Monday to Friday at 17:30")
	p.click("button", "Resume")
	p.see(".plan", "next on")

	p.visit("/schedules/" + saved.ID)
	p.see(".session", "How many")
	assert.Equal(t, 1, p.count(".session"), "the run stays out of the sidebar")
	p.click(".runs a", "")
	p.see(".markdown", "12,000")
	p.click("a", "Schedules")
	p.click(".schedule a", "<b>Sales</b>")
	p.click(".inline button", "Delete")
	p.click("button.danger", "Delete")
	p.see(".empty", "Nothing is scheduled")
}

func TestARepeatedMetricQueryMovesItsDatesOn(t *testing.T) {
	p := signedIn(t, recentSales)
	query := &analyst.MetricQuery{Metrics: []string{"revenue"}, Start: "2025-02-01", End: "2025-02-28"}
	inv := p.Wait(p.Start(api.Submission{Computation: analyst.Computation{MetricQuery: query}}).ID)
	p.visit("/sessions/" + inv.SessionID)
	p.click("button", "Repeat this")
	p.hasValue(`[aria-label="Unit"]`, "month")
	p.look("repeat-metric")
	p.click("button.primary", "Save")

	p.see(".asked", "revenue for the last complete month")
	p.see(".plan", "On day 1 of every month")
	assert.NotNil(t, p.RunNow(p.onlySchedule().ID).Queries[0].Rows[0][0], "February 2025 has no sales")
}

func TestAMonitorShowsWhenItWouldHaveFiredBeforeItIsSaved(t *testing.T) {
	p := signedIn(t, recentSales)
	p.Webhook("ops")
	p.click("a", "Schedules")
	p.click("button", "Watch a metric")
	p.see("button.primary:disabled", "Save")
	p.setField("Metric", "revenue", "change")
	p.see(".preview", "In the last 90 days it would have fired once")
	p.see(".preview li", "It stood out for 2 days")
	p.until(`document.querySelector(".preview img")?.naturalWidth > 0`)
	p.look("monitor")
	p.click("label", "ops")
	p.click("button.primary", "Save")

	assert.Equal(t, &analyst.Scan{Metric: "revenue", Grain: "day"}, p.onlySchedule().Ask.Scan)
	testenv.Await(t, "the preview to be deleted", func() bool {
		return p.Count("SELECT count(*) FROM analyst.sessions") == 0
	})
	p.click("button", "Run now")
	p.see(".runs li", "1 new finding")
	p.click("button:enabled", "Run now")
	p.see(".runs li", "Nothing new")
}

func TestAPausedScheduleSaysWhyAndAnAdminDisablesItsOwner(t *testing.T) {
	p := open(t, recentSales)
	admin := p.Admin("data", "cy", "default")
	admin.Schedule(analyst.Ask{Computation: analyst.Computation{Scan: &analyst.Scan{Metric: "revenue"}}})
	broken := admin.Schedule(analyst.Ask{SQL: "SELECT * FROM dropped"})
	for range 3 {
		admin.RunNow(broken.ID)
	}
	own := p.Schedule(analyst.Ask{Question: "Private"})

	p.signIn(p.URL, admin.Key)
	p.see(".sidebar a", "1 paused")
	p.click("a", "Schedules")
	p.see(".schedule .trouble", "3 runs in a row have failed")
	p.click("summary", "People")
	p.see(".people li", "growth · 1 running schedule")
	p.look("schedules")
	p.evaluate(element(".people li", "ana") + `.querySelector("button").click()`)
	p.see(".people li", "disabled")
	assert.Equal(t, 403, p.Refused(http.MethodPost, "/v1/schedules/"+own.ID+"/run", nil).Status)
}
