//go:build browser

package web_test

import (
	"fmt"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/client"
	"analyst/internal/gym"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

// column returns a column's cells as they are shown, between bars.
func (p tab) column(number int) string {
	return p.evaluate(fmt.Sprintf(
		`[...document.querySelectorAll(".rows td:nth-child(%d)")].map((cell) => cell.textContent).join("|")`, number))
}

func TestSortingTakesEveryKeptRowByItsValue(t *testing.T) {
	t.Parallel()
	p := signedIn(t, stacktest.Options{})
	p.visit("/sessions/" + p.Run("SELECT n * 1.5 AS amount FROM generate_series(1, 4841) n").SessionID)
	p.click("th button", "amount")
	p.see("[aria-sort=ascending]", "amount")
	p.click("th button", "amount")
	p.see("tbody tr:first-child", "7261.5")
	p.see(".rows + p", "The first 100 of 4,841 rows, all sorted")

	p.visit("/sessions/" + p.Run(`
		SELECT place, paid::money, took::interval, id::numeric, at::timestamp FROM (VALUES
			(3, '1000', '1 day', '9007199254740993', '2025-01-01 00:00:00.5'),
			(1, '-20', '-1 day 02:00:00', '-10', '-infinity'),
			(5, NULL, NULL, NULL, NULL),
			(4, '12000.5', '1 mon', 'NaN', '2025-01-02'),
			(2, '999.99', '23:00:00', '9007199254740992', '2025-01-01 00:00:00.25'))
		v (place, paid, took, id, at)`).SessionID)
	for _, name := range []string{"paid", "took", "id", "at"} {
		p.click("th button", "place")
		p.see("[aria-sort]", "place")
		p.evaluate(`[...document.querySelectorAll("th button")].find((b) => b.textContent === "` + name + `").click()`)
		p.until(`document.querySelector("[aria-sort]").textContent === "` + name + `"`)
		assert.Equal(t, "1|2|3|4|5", p.column(1), name)
	}
}

// downloaded presses a button, and returns the file that the page would save.
func (p tab) downloaded(button string) string {
	p.t.Helper()
	// A chart that is drawn again makes an address too, so only the file of the clicked link counts.
	p.evaluate(`(() => {
		const files = new Map(), create = URL.createObjectURL;
		window.saved = "";
		URL.createObjectURL = (file) => {
			const url = create(file);
			files.set(url, file);
			return url;
		};
		HTMLAnchorElement.prototype.click = async function () { window.saved = await files.get(this.href).text() };
	})()`)
	p.click(".turn:last-of-type button", button)
	p.until("window.saved")
	return p.evaluate("window.saved")
}

func TestEveryTurnHasAReportWithAllThatItRestsOn(t *testing.T) {
	t.Parallel()
	const few = "SELECT 'Shop ' || n AS shop, n FROM generate_series(1, 3) n"
	const many = "SELECT generate_series(1, 250) AS n"
	p := signedIn(t, stacktest.Options{Script: modeltest.Steps(modeltest.Say("Here.\n\n{{chart q1 pie x=shop y=n}}"))})
	pie := p.FollowUp(p.Run(few), "As a pie")
	p.visit("/sessions/" + pie.SessionID)
	p.until(`document.querySelector(".chart img")?.naturalWidth > 0`)
	for _, button := range []string{"Download report", "Markdown"} {
		assert.Regexp(t, `(?s)generate_series\(1, 3\).*Shop 2`, p.downloaded(button))
	}

	p.click("button", "Edit and run")
	p.retype(".editor textarea", many)
	p.click(".editor button", "Run")
	p.see(".turn:last-of-type summary", "250 rows")
	report := p.downloaded("Download report")
	assert.Contains(t, report, many)
	assert.Contains(t, report, "The first 100 of 250 rows. The others are in the CSV of q2")
}

func TestTableSearchGivesMatchesCountedMarkedAndPaged(t *testing.T) {
	t.Parallel()
	p := signedIn(t, stacktest.Options{Warehouse: `
		CREATE TABLE author (id int PRIMARY KEY, nickname text); INSERT INTO author VALUES (1); ANALYZE author;
		DO $$ BEGIN FOR n IN 101..292 LOOP
			EXECUTE format('CREATE TABLE part_%s (writer int REFERENCES author, created_on date)', n);
		END LOOP; END $$`})
	const search = `[aria-label="Search tables"]`
	p.click(".sidebar a", "Tables")
	p.typeInto(search, "nicknames")
	p.see("[role=status]", "1 of 193 tables matches")
	p.see(".table mark", "nicknam")
	assert.Equal(t, 1, p.count(".table"))
	assert.Contains(t, p.evaluate(`document.querySelector(".table").innerText`), "author\nabout 1 row")

	p.retype(search, "created")
	p.see("[role=status]", "192 of 193 tables match")
	p.look("tables")
	for first := 1; first < 181; first += 20 {
		p.see(".choices", fmt.Sprintf("%d to %d of 192", first, first+19))
		p.click("button", "Next")
	}
	p.see(".choices", "181 to 192 of 192")
	p.see(".table:last-child", "part_292")
}

func TestMemoriesNameTheirAuthorsWithNoWorkerAndAreNotDuplicated(t *testing.T) {
	t.Parallel()
	p := signedIn(t, stacktest.Options{NoWorker: true, Script: modeltest.Steps(
		modeltest.Use("save_memory", `{"note": "Totals are net.", "scope": "team"}`),
		modeltest.Say("Proposed."))}, "503")
	p.As("growth", "bo", "default").Remember("Totals are net.", analyst.ScopeTeam)
	p.click(".sidebar a", "Memories")
	p.see(".memory", "Remembered for your team by bo · ")
	assert.Zero(t, p.count(".memory button"))

	p.StartWorker()
	p.visit("/")
	p.ask("Keep in mind for everyone that totals are net")
	p.click("summary", "This answer was given 1 memory")
	p.see(".remembered li", "by bo")
	p.click(".memory button", "Confirm")
	p.see(".memory", "Remembered for your team by bo")
	assert.Len(t, p.Memories(), 1)
}

func TestALongCellATinyRateAndAFigureFromAnUnloadedTurnAreReadable(t *testing.T) {
	t.Parallel()
	const rates = `SELECT * FROM (VALUES ('before', 'a', 20, 1e6), ('after', 'a', 50, 1e6))
		v (period, shop, value, base)`
	p := signedIn(t, byQuestion(map[string]modeltest.Script{
		"Why?": modeltest.Steps(modeltest.Use("explain_change", map[string]string{"sql": rates}),
			modeltest.Say("It rose.")),
		"It?": modeltest.Steps(modeltest.Say("It is 400.00{{q1.n[1]}}.")),
	}))
	first := p.Run(`SELECT sum(total) AS n, repeat('word ', 60) || 'end' AS long FROM "Sales"."order"`)
	p.visit("/sessions/" + first.SessionID)
	p.see("td.long", "end")
	assert.Equal(t, "true",
		p.evaluate(`[...document.querySelectorAll(".rows, td")].every((e) => e.scrollWidth <= e.clientWidth)`))

	p.FollowUp(first, "It?")
	p.FollowUp(first, "Why?")
	for range 23 {
		p.Wait(p.Start(api.Submission{SQL: "SELECT 1", SessionID: first.SessionID}).ID)
	}
	p.do(chromedp.Reload())
	p.see("button", "Show earlier questions")
	p.see(".drivers .level", "Before0.002%")
	p.click(".figure.traced", "400.00")
	p.see("dialog mark", "400.00")
}

func TestSQLInTheQuestionBoxRunsWithNoModel(t *testing.T) {
	t.Parallel()
	p := signedIn(t, stacktest.Options{})
	p.see(".notice", "No model is set")
	for want, sql := range []string{"select 100 AS n", "/* Two */ WITH t AS (SELECT 101) TABLE t", "(VALUES (102))"} {
		p.ask(sql)
		p.see(".turn:last-of-type td", fmt.Sprint(100+want))
	}
	p.ask("With refunds, what was revenue?")
	p.see("[role=alert]", "No model is configured")
}

func TestTheGymsPageScoresAsItsAPIDoes(t *testing.T) {
	t.Parallel()
	g, err := gym.New()
	require.NoError(t, err)
	t.Cleanup(g.Close)
	server := httptest.NewServer(g.Handler("test"))
	t.Cleanup(server.Close)
	const topFive = `SELECT name, round(total(quantity * i.unit_price * (1 - discount)), 2) FROM order_items i ` +
		`JOIN orders USING (order_id) JOIN products USING (product_id) WHERE status = 'Completed' ` +
		`AND order_date >= '2025-10-01' GROUP BY 1 ORDER BY 2 DESC LIMIT 5`

	var move struct {
		Reward      float64
		Observation struct {
			Result string `json:"query_result"`
		}
	}
	type object = map[string]any
	direct := stacktest.NewUser(t, client.Client{URL: server.URL})
	direct.Call("POST", "/reset", object{"seed": 42, "episode_id": "direct"}, &move)
	direct.Call("POST", "/step", object{"episode_id": "direct", "action": object{"sql": topFive}}, &move)
	lines := regexp.MustCompile(`(?m)^.*\| [\d.]+$`).FindAllString(move.Observation.Result, -1)
	require.Len(t, lines, 5)
	answer := strings.Join(lines, "\n")
	direct.Call("POST", "/step", object{"episode_id": "direct", "action": object{"answer": answer}}, &move)
	require.Greater(t, move.Reward, 0.9, answer)

	p := open(t, stacktest.Options{NoWorker: true})
	p.do(chromedp.Navigate(server.URL + "/web"))
	p.click("button", "Start an episode")
	p.retype("textarea.code", topFive)
	p.click("button", "Run SQL")
	p.hasValue("textarea.code", "")
	p.retype("textarea.code", answer)
	p.click("button:enabled", "Submit as the answer")
	p.see(".result", fmt.Sprintf("Score %.3f", move.Reward))
}
