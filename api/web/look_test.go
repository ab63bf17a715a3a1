//go:build browser

package web_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/stacktest"
)

var gallery = flag.String("gallery", "", "a folder for screenshots of each screen, in both themes and at two widths")

const (
	deskWidth, deskHeight   = 1280, 900
	phoneWidth, phoneHeight = 390, 844
)

// look checks that the present screen fits a phone, and adds it to the gallery if there is one.
func (p tab) look(name string) {
	p.t.Helper()
	for _, width := range []int64{phoneWidth, deskWidth} {
		p.do(chromedp.EmulateViewport(width, deskHeight))
		assert.Empty(p.t, p.evaluate(`[...document.querySelectorAll("html, .scroll, dialog, .form")]
			.filter((e) => e.scrollWidth > e.clientWidth).map((e) => e.localName + "." + e.className)`),
			"%s scrolls sideways at %d pixels", name, width)
		if *gallery != "" {
			p.photograph(name, width)
		}
	}
}

func (p tab) photograph(name string, width int64) {
	for _, theme := range []string{"dark", "light"} {
		_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: theme}},
		})
		require.NoError(p.t, err)
		time.Sleep(time.Second) // Charts are drawn again.
		height, err := chromedp.Run(p.ctx, chromedp.Evaluate[int64](`[...document.querySelectorAll("html, .scroll")]
			.reduce((height, e) => height + e.scrollHeight - e.clientHeight, innerHeight)`))
		require.NoError(p.t, err)
		p.do(chromedp.EmulateViewport(width, height))
		p.keep(fmt.Sprintf("%s-%d-%s.png", name, width, theme), chromedp.CaptureScreenshot())
		p.do(chromedp.EmulateViewport(width, deskHeight))
	}
}

func (p tab) keep(name string, file chromedp.Action[[]byte]) {
	bytes, err := chromedp.Run(p.ctx, file)
	require.NoError(p.t, err)
	require.NoError(p.t, os.WriteFile(filepath.Join(*gallery, name), bytes, 0o600))
}

// lookAtReport opens a report as somebody who was sent the file does.
func (p tab) lookAtReport(html string) {
	p.do(chromedp.Navigate("file://" + stacktest.WriteFile(p.t, "report.html", html)))
	p.until(`document.querySelector("figure img").naturalWidth > 0`)
	p.look("report")
	if *gallery != "" {
		p.keep("report.pdf", chromedp.PrintToPDF())
	}
}
