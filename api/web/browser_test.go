//go:build browser

package web_test

import (
	"context"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// tab is a page in Chromium. Its test fails on any error or warning in the console.
type tab struct {
	*stacktest.Stack
	t   *testing.T
	ctx context.Context
	// expected are parts of the console errors that the test provokes.
	expected []string
}

// open starts a service and a browser.
func open(t *testing.T, options stacktest.Options, expected ...string) tab {
	s := stacktest.Start(t, options)
	path, err := exec.LookPath("chromium")
	require.NoError(t, err, "these tests need chromium on PATH")
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"))...)
	t.Cleanup(closeBrowser)
	return tab{s, t, ctx, expected}.newTab()
}

func (p tab) newTab() tab {
	t, expected := p.t, p.expected
	ctx, closeTab := chromedp.NewContext(p.ctx)
	p.ctx = ctx
	p.do(chromedp.EmulateViewport(deskWidth, deskHeight))

	var reading sync.WaitGroup
	messages := chromedp.Console(ctx)
	reading.Go(func() {
		for message, err := range messages {
			wanted := err != nil || message.Type == chromedp.ConsoleDebug || message.Type == "verbose"
			for _, part := range expected {
				wanted = wanted || strings.Contains(message.Text, part)
			}
			assert.True(t, wanted, "the console says of %s: %s", message.URL, message)
		}
	})
	t.Cleanup(func() { closeTab(); reading.Wait() })
	return p
}

// signedIn opens the first page with a key already stored.
func signedIn(t *testing.T, options stacktest.Options, expected ...string) tab {
	p := open(t, options, expected...)
	p.signIn(p.URL, p.Key)
	return p
}

// signIn stores a key as version 0.1.0 did, which the page exchanges for a cookie.
func (p tab) signIn(url, key string) {
	p.t.Helper()
	p.do(chromedp.Navigate(url + "/assets/icon.svg"))
	p.evaluate(fmt.Sprintf(`localStorage.setItem("analyst.key", %q) ?? ""`, key))
	p.do(chromedp.Navigate(url))
	p.see(".composer", "")
}

func (p tab) visit(path string) {
	p.t.Helper()
	p.do(chromedp.Navigate(p.URL + path))
}

// another opens a path in a further tab of the same browser.
func (p tab) another(path string) tab {
	other := p.newTab()
	other.visit(path)
	return other
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, actions...))
}

func (p tab) evaluate(expression string) string {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	require.NoError(p.t, err)
	return value
}

func (p tab) until(condition string) {
	p.t.Helper()
	testenv.Await(p.t, condition, func() bool {
		holds, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")) // A reload interrupts it.
		return holds
	})
}

func element(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].findLast((e) => e.checkVisibility() && e.textContent.includes(%s))`, selector, strconv.Quote(text))
}

func (p tab) see(selector, text string) {
	p.t.Helper()
	p.until(element(selector, text))
}

func (p tab) click(selector, text string) {
	p.t.Helper()
	p.see(selector, text)
	p.evaluate(element(selector, text) + ".click()")
}

func (p tab) typeInto(selector, keys string) {
	p.t.Helper()
	p.see(selector, "")
	p.do(chromedp.SendKeys(chromedp.CSS(selector), keys))
}

func (p tab) ask(question string) {
	p.t.Helper()
	p.see(`[aria-label="Send"]`, "")
	p.typeInto(".composer textarea", question+"\r")
	p.see(".question", question)
}

func (p tab) count(selector string) int {
	p.t.Helper()
	count, err := strconv.Atoi(p.evaluate(fmt.Sprintf("document.querySelectorAll(%q).length", selector)))
	require.NoError(p.t, err)
	return count
}

// hasValue passes over the line break that chromedp types after an Enter which the page has taken.
func (p tab) hasValue(selector, value string) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.querySelector(%q).value.trimEnd() === %q", selector, value))
}

// seeInView waits until an element could be clicked without scrolling.
func (p tab) seeInView(selector, text string) {
	p.t.Helper()
	p.until(`((e, box = e.getBoundingClientRect()) =>
		e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2)))(` +
		element(selector, text) + `)`)
}

func (p tab) centreOf(selector string) (x, y float64) {
	p.t.Helper()
	p.seeInView(selector, "")
	box, err := chromedp.Run(p.ctx, chromedp.Evaluate[struct{ X, Y, Width, Height float64 }](
		element(selector, "")+".getBoundingClientRect().toJSON()"))
	require.NoError(p.t, err)
	return box.X + box.Width/2, box.Y + box.Height/2
}

// doubleClick makes its second click at the same place, once between has seen the first one's effect.
func (p tab) doubleClick(selector string, between func()) {
	p.t.Helper()
	x, y := p.centreOf(selector)
	p.do(chromedp.MouseClickXY(x, y))
	between()
	p.do(chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
}

// retype replaces a field's text in one edit, as pasting over it does.
func (p tab) retype(selector, text string) {
	p.t.Helper()
	p.see(selector, "")
	p.evaluate(fmt.Sprintf(`Object.assign(%s, {value: %q}).dispatchEvent(new Event("input"))`,
		element(selector, ""), text))
}
