//go:build browser

package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"analyst"
	"analyst/internal/app"
	"analyst/internal/testing/modeltest"
	"analyst/internal/testing/stacktest"
)

const revenueByAccount = `SELECT "Display Name" AS account, sum(total) AS revenue
FROM "Sales"."order" JOIN "Sales"."CustomerAccount" ON account_id = "AccountId"
GROUP BY 1`

var byAccount = stacktest.Options{
	Prices: app.PriceSettings{InputPrice: 125, OutputPrice: 1000},
	Script: func(r modeltest.Request) modeltest.Response {
		if len(r.Results) == 0 && r.Question == "Which accounts bring the most revenue?" {
			return modeltest.Query(revenueByAccount + " ORDER BY 2 DESC")
		}
		return modeltest.Say("**Müller & Söhne** leads, with $350.50{{q1.revenue[1]}}.\n\n" +
			`{{chart q1 bar x=account y=revenue title="Revenue by account"}}` + "\n\n## Assumptions\n- All time.")
	},
}

func TestSharingAnAnswerAndCarryingOnFromIt(t *testing.T) {
	t.Parallel()
	p := signedIn(t, byAccount, "404")
	p.ask("Which accounts bring the most revenue?")
	p.ask("And the first of them?")
	p.click(".turn:nth-of-type(2) button", "Share")
	p.click("dialog button", "Create a link")
	p.see("dialog", "From earlier questions it includes q1")
	p.look("share-dialog")
	link, session := p.evaluate(`document.querySelector("dialog input").value`), p.evaluate("location.pathname")

	p.signIn(p.URL, p.As("sales", "bo", "default").Key)
	p.do(chromedp.Navigate(link))
	p.until(`document.querySelector(".chart img")?.naturalWidth > 0`)
	p.click("summary", "q1")
	p.see("td", "49.50")
	assert.NotRegexp(t, "Which accounts|Edit and run", p.evaluate("document.body.innerText"))
	p.look("shared-answer")
	p.lookAtReport(p.downloaded("Download report"))
	p.do(chromedp.Navigate(link))
	p.click("button", "Ask a follow-up")
	p.see(".turn", "A copy of the answer that ana shared")
	p.ask("Say it again")
	p.see(".turn:nth-of-type(2) .figure.traced", "$350.50")

	p.signIn(p.URL, p.Key)
	p.visit(session)
	p.click("button", "Shared")
	p.click("dialog button", "Revoke the link")
	p.see("dialog button", "Create a link")
	p.do(chromedp.Navigate(link))
	p.see("[role=alert]", "revoked or deleted")
}

func TestAnAdminMendsAnAnswerThatWasMarkedWrong(t *testing.T) {
	t.Parallel()
	p := signedIn(t, byAccount)
	p.Remember("Revenue includes orders placed in April.", analyst.ScopeTeam)
	p.ask("Which accounts bring the most revenue?")
	p.click("button", "Wrong")
	p.see(".feedback", "to this warehouse's admins")
	p.typeInto(".feedback textarea", "April is not closed yet, so it should be left out.")
	p.look("feedback")
	assert.Zero(t, p.Count("SELECT count(*) FROM analyst.feedback"), "nothing is shown before the user has been told")
	p.click("button", "Mark as wrong")
	p.see("[aria-pressed=true]", "Marked wrong")
	p.do(chromedp.Reload())
	p.see("[aria-pressed=true]", "Marked wrong")

	p.signIn(p.URL, p.Admin("data", "cy", "default").Key)
	p.click(".sidebar a", "Review")
	p.click("summary", "April is not closed yet")
	p.hasValue(".keep textarea", revenueByAccount+" ORDER BY 2 DESC")
	p.typeInto(".keep textarea", " LIMIT 1")
	p.click(".keep button", "Run")
	p.see(".keep td", "350.50")
	p.typeInto(".keep input", "Which account leads?\r")
	p.see(".review summary", "resolved")
	p.typeInto(".remember input", "Revenue leaves out orders placed in April.\r")
	p.see(".similar .memory", "Remembered for team growth by ana")
	p.look("review")
	p.click(".similar .memory button", "")
	p.look("confirm-delete")
	p.click("dialog button", "Delete")
	p.until(`!document.querySelector(".similar")`)
	assert.Equal(t, analyst.ScopeWarehouse, p.Memories()[0].Scope)
	assert.True(t, p.Ask("Which account leads?").Verified)

	p.click(".tabs button", "Kept queries")
	p.click("summary", "Which account leads?")
	p.look("kept-queries")
	p.click(".review button", "Delete")
	p.click("dialog button", "Delete")
	p.until(`!document.querySelector(".review")`)
	p.click(".tabs button", "To mend")
	p.see(".empty", "No wrong answer is waiting")
}

func TestUsageAndASpentBudget(t *testing.T) {
	t.Parallel()
	options := byAccount
	options.DailyTokens = 1
	p := signedIn(t, options, "429")
	p.As("sales", "bo", "default").Ask("Hello")
	p.ask("Which accounts bring the most revenue?")
	p.see(".markdown", "leads")
	p.typeInto(questionBox, "More?\r")
	p.see(".composer [role=alert]", "daily budget")
	p.hasValue(questionBox, "More?")
	p.click(".sidebar a", "Usage")
	p.see(".notice", "SQL still runs")
	p.see(".usage th", "Cost (USD)")
	p.look("usage-spent")

	p.signIn(p.URL, p.Admin("data", "cy", "default").Key)
	p.click(".sidebar a", "Usage")
	for by, name := range map[string]string{"By team": "sales", "By user": "ana · growth"} {
		p.click(".tabs button", by)
		p.see(".usage td", name)
		assert.Equal(t, 2, p.count(".usage tbody tr"))
	}
	p.look("usage")
}
