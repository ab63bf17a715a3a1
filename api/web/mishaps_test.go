//go:build browser

package web_test

import (
	"fmt"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/api"
	"analyst/internal/auth"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

const (
	questionBox    = ".composer textarea"
	noteBox        = `[aria-label="Correction"]`
	submits        = "POST /v1/investigations$"
	investigations = "SELECT count(*) FROM analyst.investigations"
)

var answering = stacktest.Options{Script: modeltest.Steps(
	modeltest.Query(orders), modeltest.Say("Done.\n\n{{chart q1 bar x=name y=total}}"))}

func TestADoubleClickDeletesNothingAndCancelsNothing(t *testing.T) {
	t.Parallel()
	proceed := make(chan struct{})
	p := signedIn(t, pausing(proceed))
	p.Remember("First.", analyst.ScopePersonal)
	p.Remember("Second.", analyst.ScopePersonal)
	p.click(".sidebar a", "Memories")
	p.doubleClick(`.memory [aria-label="Delete this memory"]`, func() { p.see("dialog", "First.") })
	assert.Len(t, p.Memories(), 2)
	p.click("dialog button", "Delete")
	p.until(`document.querySelectorAll(".memory").length === 1`)
	assert.Equal(t, "Second.", p.Memories()[0].Note)

	p.visit("/sessions/" + p.Run("SELECT 1").SessionID)
	p.typeInto(questionBox, "Slow")
	p.doubleClick(`[aria-label="Send"]:enabled`, func() { p.see("button", "Stop") })
	close(proceed)
	p.see(".markdown", "Finished.")
	assert.Equal(t, 1, p.Count(investigations+" WHERE question = 'Slow'"))
}

func TestSendingAgainAfterALostReplyAsksOnce(t *testing.T) {
	t.Parallel()
	p := open(t, answering, "502")
	n := p.behindNetwork()
	for i, question := range []string{"First", "Again", "Again"} {
		n.loseReplies(submits)
		p.typeInto(questionBox, question+"\r")
		p.see(".composer [role=alert]", "cannot be reached")
		n.mend()
		p.typeInto(questionBox, "\r")
		p.until(fmt.Sprintf(`document.querySelectorAll(".turn .markdown").length === %d`, i+1))
		assert.Equal(t, i+1, p.Count(investigations), "the same words, asked anew, are another question")
	}
}

func TestWhatIsTypedIsKept(t *testing.T) {
	t.Parallel()
	p := open(t, answering, "401")
	n := p.behindNetwork()
	for _, question := range []string{"First", " question"} {
		p.during(n, submits,
			func() { p.typeInto(questionBox, question+"\r") },
			func() { p.typeInto(questionBox, "Next") })
		p.see(".question", question)
		p.hasValue(questionBox, "Next")
	}

	p.see(".turn:nth-of-type(2) summary", "q2")
	p.click("summary", "q1")
	p.click("button", "Edit and run")
	p.typeInto(".editor textarea", " LIMIT 2")
	p.click("summary", "q1")
	p.until(`!document.querySelector(".editor")`)
	p.click("summary", "q1")
	p.hasValue(".editor textarea", orders+" LIMIT 2")

	require.NoError(t, auth.NewKeys(p.Pool).Revoke(t.Context(), p.Key))
	p.typeInto(questionBox, " one\r")
	p.typeInto("#key", p.As("growth", "ana", "default").Key+"\r")
	p.hasValue(questionBox, "Next one")
	p.hasValue(".editor textarea", orders+" LIMIT 2")

	p.click(".sidebar a", "Memories")
	p.during(n, "POST /v1/memories", func() { p.typeInto(noteBox, "One.\r") }, func() { p.typeInto(noteBox, "Two.") })
	p.see(".memory", "One.")
	p.hasValue(noteBox, "Two.")
}

// retry wants a failure in view within an element, and has it tried again once the network is mended.
func (p tab) retry(n *network, within string) {
	p.t.Helper()
	p.seeInView(within+" [role=alert] button", "Try again")
	n.mend()
	p.evaluate(element(within+" [role=alert] button", "Try again") + "?.click()")
	p.until(`!document.querySelector("[role=alert]")`)
}

// manySessions makes them directly, a day apart, each with one ended question.
func (p tab) manySessions(count int) {
	_, err := p.Pool.Exec(p.t.Context(), `
		WITH made AS (
			INSERT INTO analyst.sessions (id, team, user_name, warehouse, title, turns, updated_at)
			SELECT gen_random_uuid(), 'growth', 'ana', 'default', 'Topic ' || n, 1, now() - n * interval '1 day'
			FROM generate_series(0, $1 - 1) n RETURNING *)
		INSERT INTO analyst.investigations (id, session_id, turn, team, user_name, warehouse, question, sql,
			status, blocked, published, ended_at)
		SELECT gen_random_uuid(), id, 1, team, user_name, warehouse, title, '', 'cancelled', false, true, now()
		FROM made`,
		count)
	require.NoError(p.t, err)
}

func TestAFailureIsInViewAndCanBeTriedAgain(t *testing.T) {
	t.Parallel()
	p := open(t, answering, "502")
	p.manySessions(60)
	n := p.behindNetwork()

	n.refuse("DELETE /v1/sessions")
	p.see(".session", "Topic 0")
	p.evaluate(`document.querySelector('[aria-label="Delete Topic 0"]').click()`)
	p.click("dialog button", "Delete")
	p.retry(n, "dialog")
	p.until("!" + element(".session", "Topic 0"))

	n.refuse(`cursor=\d`)
	p.click("button", "Show older")
	p.retry(n, ".sidebar")
	p.see(".session", "Topic 59")

	n.refuse("/charts/")
	p.ask("Totals?")
	p.retry(n, ".chart")
	p.until(`document.querySelector(".chart img")?.naturalWidth > 0`)
}

func TestStopWhileTheServerIsDownTakesEffectOnceItIsBack(t *testing.T) {
	t.Parallel()
	p := open(t, pausing(nil), "502", "net::ERR_")
	n := p.behindNetwork()
	p.ask("Slow")
	p.see(".steps", "3 rows")
	n.refuse(".")
	n.CloseClientConnections()
	p.click("button", "Stop")
	p.seeInView(".composer [role=alert] button", "Try again")
	n.mend()
	p.see(".turn", "Stopped.")
	p.until(`!document.querySelector("[role=alert]")`)
}

func TestStopWorksWithManyTabsAndASessionDeletedElsewhereEnds(t *testing.T) {
	t.Parallel()
	p := signedIn(t, pausing(nil), "404")
	p.see("footer", "ana")
	var tabs []tab
	var running []analyst.Investigation
	for i := range 7 {
		running = append(running, p.Start(api.Submission{Question: fmt.Sprint("Slow ", i)}))
		tabs = append(tabs, p.another("/sessions/"+running[i].SessionID))
		tabs[i].see(".steps", "3 rows")
	}
	tabs[6].click("button", "Stop")
	tabs[6].see(".turn", "Stopped.")
	p.Call("POST", "/v1/investigations/"+running[0].ID+"/cancel", nil, nil)
	tabs[0].see(".turn", "Stopped.")

	tabs[1].typeInto(questionBox, "Unsent")
	p.Call("DELETE", "/v1/sessions/"+running[1].SessionID, nil, nil)
	tabs[1].click("[role=alert] a", "Ask a new question")
	tabs[1].hasValue(questionBox, "Unsent")
	testenv.Await(t, "the list to lose it", func() bool { return tabs[1].count(".session") == 6 })
}

func TestOnAPhoneDeleteIsVisible(t *testing.T) {
	t.Parallel()
	p := open(t, stacktest.Options{})
	p.manySessions(3)
	p.do(chromedp.EmulateViewport(phoneWidth, phoneHeight, chromedp.EmulateMobile, chromedp.EmulateTouch))
	p.signIn(p.URL, p.Key)
	p.click(`[aria-label="Menu"]`, "")
	p.see(".session", "Topic 2")
	assert.Equal(t, "3", p.evaluate(`[...document.querySelectorAll(".session button")]
		.filter((b) => b.checkVisibility({opacityProperty: true, visibilityProperty: true})).length`))
	if *gallery != "" {
		p.keep("menu.png", chromedp.CaptureScreenshot())
	}
	p.do(chromedp.TapXY(p.centreOf(".session button")))
	p.see("dialog", "Topic 2")
	assert.Equal(t, 3, p.Count("SELECT count(*) FROM analyst.sessions"))
}

func TestManySessionsHaveDatesASearchAndOneTabStop(t *testing.T) {
	t.Parallel()
	p := open(t, stacktest.Options{})
	p.manySessions(150)
	p.signIn(p.URL, p.Key)
	p.see(".sessions h2", "Yesterday")
	for shown := 50; shown < 150; shown += 50 {
		p.until(fmt.Sprintf(`document.querySelectorAll(".session").length === %d`, shown))
		p.click("button", "Show older")
	}
	p.see(".session", "Topic 149")

	const search = `[aria-label="Search sessions"]`
	p.typeInto(search, "\t\t\t\t")
	assert.Equal(t, "true", p.evaluate(`document.activeElement.matches("main *")`), "past a session, its bin, Sign out")

	p.typeInto(search, "14 TOPIC")
	p.until(`document.querySelectorAll(".session").length === 12`)
	p.do(chromedp.KeyEvent(kb.ArrowDown + kb.ArrowDown + "\r"))
	p.see(".question", "Topic 114")
	p.typeInto(search, " %")
	p.see(".sessions", "No question has those words")
}
