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
}

// open starts a service and a browser. Expected are parts of console errors that the test provokes.
func open(t *testing.T, options stacktest.Options, expected ...string) tab {
	s := stacktest.Start(t, options)
	path, err := exec.LookPath("chromium")
	require.NoError(t, err, "these tests need chromium on PATH")
	ctx, closeBrowser := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	ctx, closeTab := chromedp.NewContext(ctx)
	p := tab{s, t, ctx}
	p.do(chromedp.EmulateViewport(1280, 900))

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
	t.Cleanup(func() { closeTab(); closeBrowser(); reading.Wait() })
	return p
}

// signedIn opens the first page with a key already stored.
func signedIn(t *testing.T, options stacktest.Options, expected ...string) tab {
	p := open(t, options, expected...)
	p.do(chromedp.Navigate(p.URL + "/assets/icon.svg"))
	p.evaluate(fmt.Sprintf(`localStorage.setItem("analyst.key", %q) ?? ""`, p.Key))
	p.do(chromedp.Navigate(p.URL))
	return p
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
