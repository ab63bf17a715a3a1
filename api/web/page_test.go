//go:build browser

package web_test

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/app"
	"analyst/internal/auth"
	"analyst/internal/gym"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

const orders = `SELECT 'Order ' || id AS name, total FROM "Sales"."order" ORDER BY total DESC`

func byQuestion(scripts map[string]modeltest.Script) stacktest.Options {
	return stacktest.Options{Script: func(r modeltest.Request) modeltest.Response { return scripts[r.Question](r) }}
}

func TestAskTraceChartEditAndRun(t *testing.T) {
	t.Parallel()
	p := signedIn(t, byQuestion(map[string]modeltest.Script{
		"Totals?": modeltest.Steps(modeltest.Query(orders), modeltest.Say("🙂 Together **$400**, or 98,765.\n\n## Assumptions\n- All time.")),
		"As bars": modeltest.Steps(
			modeltest.Use("render_chart", `{"query_id": "q1", "kind": "bar", "x": "name", "y": ["total"], "title": "Totals"}`), modeltest.Say("It has 3 bars.")),
		"The largest?": func(modeltest.Request) modeltest.Response { return modeltest.Say("It is 250.50.") },
	}))
	p.ask("Totals?")
	p.see(".figure.untraced", "98,765")
	p.see(".assumptions", "All time.")
	p.see(".sidebar [aria-current]", "Totals?")
	p.click("strong .figure.derived", "$400")
	p.see("dialog", "sum(q1.total)")
	p.do(chromedp.KeyEvent("\u001b"))

	p.until(`!document.querySelector("dialog")`)
	p.ask("As bars")
	p.until(`document.querySelector(".chart img")?.naturalWidth > 700`)
	p.ask("The largest?")
	p.click(".figure.traced", "250.50")
	p.see("dialog mark", "250.50")
	p.see("dialog .sql .hljs-keyword", "SELECT")
	p.click(`dialog [aria-label="Close"]`, "")

	p.click("summary", "3 rows from Sales.order")
	p.click(".rows th button", "total")
	p.see(".rows tbody tr:last-child", "250.50")
	p.click("button", "Edit and run")
	p.typeInto(".editor textarea", " LIMIT 1")
	p.click(".editor button", "Run")
	p.see(".turn:last-of-type details[open]", "1 row from Sales.order")
}

func TestAGivenFigureIsNotShownAsChecked(t *testing.T) {
	t.Parallel()
	p := signedIn(t, stacktest.Options{Script: modeltest.Steps(modeltest.Query(orders),
		modeltest.Say("Not $2,500.\n\n{{table q1 | name=Name | total=Total:$1,234.56}}\n\n{{chart q1 bar x=name y=total}}"))})
	p.ask("Was it $2,500?")
	p.until(`document.querySelector(".chart img")?.naturalWidth > 700`)
	p.see("td .figure.traced", "$250.50")
	p.click(".figure.given", "$2,500")
	p.see("dialog", "Nothing has checked it")
}

func TestConfirmingAndManagingMemories(t *testing.T) {
	t.Parallel()
	p := signedIn(t, stacktest.Options{Script: modeltest.Steps(
		modeltest.Use("save_memory", `{"note": "Totals are net.", "scope": "team"}`), modeltest.Say("Proposed."))})
	p.ask("Keep in mind for everyone that totals are net")
	p.click(".memory button", "Confirm")
	p.see(".memory", "Remembered for your team")
	assert.Equal(t, analyst.MemoryActive, p.Memories()[0].Status)

	p.click(".sidebar a", "Memories")
	p.typeInto(`[aria-label="Correction"]`, "Weeks start on Sunday.\r")
	p.see(".memory", "Weeks start on Sunday.")
	p.click(".memory:last-child button", "")
	p.click("dialog button", "Delete")
	p.until(`document.querySelectorAll(".memory").length === 1`)
	assert.Equal(t, "Weeks start on Sunday.", p.Memories()[0].Note)
}

// pausing runs a query, and answers once it is let go.
func pausing(proceed <-chan struct{}) stacktest.Options {
	return stacktest.Options{Script: func(r modeltest.Request) modeltest.Response {
		if len(r.Results) == 0 {
			return modeltest.Query(orders)
		}
		select {
		case <-proceed:
		case <-r.Context.Done():
		}
		return modeltest.Say("Finished.")
	}}
}

func TestStopping(t *testing.T) {
	t.Parallel()
	p := signedIn(t, pausing(nil))
	p.ask("Slow")
	p.see(".steps", "3 rows")
	testenv.Await(t, "the second model call", func() bool { return len(p.Model.Requests()) == 2 })
	p.click("button", "Stop")
	p.see(".turn", "Stopped.")
	testenv.Receive(t, "the model call to end", p.Model.Requests()[1].Context.Done())
}

func TestAReloadOrADroppedConnectionPicksUpWhereItWas(t *testing.T) {
	t.Parallel()
	proceed := make(chan struct{})
	p := open(t, pausing(proceed), "net::ERR_")
	api, err := url.Parse(p.URL)
	require.NoError(t, err)
	var resumed atomic.Bool
	proxy := httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(api)
		r.Out.Header.Set("Authorization", "Bearer "+p.Key)
		resumed.CompareAndSwap(false, r.In.Header.Get("Last-Event-ID") == "2")
	}})
	t.Cleanup(func() { proxy.CloseClientConnections(); proxy.Close() })
	p.do(chromedp.Navigate(proxy.URL))
	p.ask("Slow")
	p.see(".steps", "3 rows")
	p.do(chromedp.Reload())
	p.see(".steps", "3 rows")

	proxy.CloseClientConnections()
	testenv.Await(t, "the page to resume", resumed.Load)
	p.see(".steps .now", "Working")
	assert.Equal(t, "4", p.evaluate(`document.querySelectorAll(".steps li").length`), "no step is shown twice")
	close(proceed)
	p.see(".markdown", "Finished.")
}

func TestMarkupStaysText(t *testing.T) {
	t.Parallel()
	elsewhere := httptest.NewUnstartedServer(http.NotFoundHandler())
	elsewhere.Config.ConnState = func(net.Conn, http.ConnState) { t.Error("the page reached another server") }
	elsewhere.Start()
	t.Cleanup(elsewhere.Close)
	markup := `<img src="` + elsewhere.URL + `" onerror="document.title = 1">`
	p := signedIn(t, stacktest.Options{Script: modeltest.Steps(
		modeltest.Query(`SELECT '`+markup+`' AS "<b>name"`),
		modeltest.Say("See "+markup+" ![leak]("+elsewhere.URL+") [link](javascript:alert)\n\n<script>document.title = 1</script>"))})
	p.ask("<i>Markup</i>")
	p.see(".markdown", markup+" leak link")
	p.click("summary", "q1")
	p.see("td", markup)
	p.see("th", "<b>name")
	assert.Equal(t, "0", p.evaluate(`document.querySelectorAll(".app :is(b, i, script), main img, a[href^=javascript]").length`))

	response, err := http.Get(p.URL)
	require.NoError(t, err)
	defer response.Body.Close()
	assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
}

func TestSigningInWithNoModel(t *testing.T) {
	t.Parallel()
	p := open(t, stacktest.Options{Context: `
tables: [{name: hr.salary, owner: People, freshness: Monthly}]
query_history:
  - description: Why?
    sql: VALUES (1)
  - description: Why did it fall?
    sql: SELECT * FROM (VALUES ('before', 'a', 90), ('after', 'a', 30), ('before', 'b', 50), ('after', 'b', 50)) v (period, shop, value)`}, "401")
	p.do(chromedp.Navigate(p.URL))
	p.typeInto("#key", "ak_wrong\r")
	p.see("[role=alert]", "does not accept that key")
	p.typeInto("#key", p.Key+"\r")
	p.see(".notice", "No model is set")
	p.click(".examples button", "Why did it fall?")
	p.see(".drivers .down", "shop = a−60")
	p.ask("Anything else")
	p.see("[role=alert]", "No model is configured")

	p.click(".sidebar a", "Tables")
	p.typeInto("main [type=search]", "salaries")
	p.see(".table:first-of-type", "Owner: People · Freshness: Monthly")
	p.click("summary", "hr.salary")
	p.see(".table td", "pay")
}

func TestMoversAndUnfinishedChecksAreShownAndARedoneChangeIsNot(t *testing.T) {
	t.Parallel()
	explain := func(times string) modeltest.Response {
		return modeltest.Use("explain_change", map[string]string{"sql": `SELECT period, shop, n * ` + times + ` AS value
			FROM (VALUES ('before', 'a', 400), ('after', 'a', 356), ('before', 'b', 300), ('after', 'b', 271),
				('before', 'c', 500), ('after', 'c', 547)) v (period, shop, n)`})
	}
	p := signedIn(t, stacktest.Options{Script: modeltest.Steps(explain("2"), explain("1"),
		modeltest.Query("SELECT count(*) FROM pg_catalog.pg_class"), modeltest.Say("It fell to 1,174."))})
	p.ask("Why?")
	p.see(".movers", "within noise")
	p.see(".movers li", "shop = c+47")
	p.see("p.faint", "does not rest on the drivers from q1")
	p.see(".notice", "q3 was only partly checked")
	assert.Equal(t, "1", p.evaluate(`document.querySelectorAll(".drivers").length`))
}

func TestPlayingTheGymByHand(t *testing.T) {
	t.Parallel()
	g, err := gym.New()
	require.NoError(t, err)
	t.Cleanup(g.Close)
	server := httptest.NewServer(g.Handler("test"))
	t.Cleanup(server.Close)
	p := open(t, stacktest.Options{NoWorker: true})
	p.do(chromedp.Navigate(server.URL + "/web"))
	p.click("button", "Start an episode")
	p.typeInto("textarea", "SELECT count(*) FROM products")
	p.click("button", "Run SQL")
	p.see(".result", "50")
	p.typeInto("textarea", "No idea.")
	p.click("button:enabled", "Submit as the answer")
	p.see(".result", "Score 0.000")
}

func TestTheLinkOfDevSignsInAndLeavesNoSecretInTheAddress(t *testing.T) {
	t.Parallel()
	secret := auth.NewSecret()
	p := open(t, stacktest.Options{API: func(config *api.Config) {
		config.Auth = auth.Authenticator{Laptop: &auth.Laptop{Owner: app.LocalAnalyst, Secret: secret}}
	}}, "401")
	p.do(chromedp.Navigate(p.URL))
	p.see("h1", "Sign in")

	// Pasted into the open tab, the link changes only the fragment.
	p.evaluate(`location.hash = "key=` + secret + `"`)
	p.see(".composer", "")
	assert.Equal(t, p.URL+"/", p.evaluate("location.href"))

	p.evaluate("localStorage.clear()")
	p.do(chromedp.Navigate(p.URL + "/memories#key=" + secret))
	p.see("h1", "Memories")
	assert.Equal(t, p.URL+"/memories", p.evaluate("location.href"))
	assert.Equal(t, secret, p.evaluate(`localStorage.getItem("analyst.key")`))
}
