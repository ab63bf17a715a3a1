// Package blocks lays an answer out as one Slack message.
//
// Whatever came from rows, a model or a user goes into rich text or raw cells, where Slack reads no notation. Its
// mrkdwn and its markdown block are never used, since in those such text could mention people or make links.
package blocks

import (
	"regexp"
	"strings"

	"github.com/slack-go/slack"

	"analyst"
)

// Limits on text are counted in bytes, which are never fewer than the characters that Slack counts.
const (
	// messageBytes is for all of a message's text. Slack documents no such limit, but refuses about 13,000 characters.
	messageBytes = 11_000
	headingBytes = 500
	previewBytes = 300
	// MaxCharts keeps a message to a few screens.
	MaxCharts = 4
)

// The ids of an answer's buttons. Those of the verdicts carry the investigation's id as their value.
const (
	ActionRight = string(analyst.VerdictRight)
	ActionWrong = string(analyst.VerdictWrong)
	actionOpen  = "open"
)

// Message is ready to be posted.
type Message struct {
	// Preview is what a notification shows.
	Preview string
	Blocks  []slack.Block
}

// Notice is a message of plain text, under a heading and over a link if they are given.
func Notice(heading, text, url string) Message {
	var page page
	page.heading(heading)
	page.line(run{text: analyst.Clip(text, messageBytes/2)})
	page.buttons("", url)
	return Message{Preview: preview(text), Blocks: page.finish()}
}

// Slack reads notation in a preview, and finds addresses in it.
var (
	notation      = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	partOfAddress = regexp.MustCompile(`[.:@#][\pL/]`)
)

const wordJoiner = "\u2060"

func preview(text string) string {
	text = wholeSentences(analyst.OneLine(text), previewBytes)
	if text == "" {
		return "A message from analyst"
	}
	return notation.Replace(partOfAddress.ReplaceAllStringFunc(text, func(found string) string {
		return found[:1] + wordJoiner + found[1:]
	}))
}

// wholeSentences shortens text only where a sentence ends, which never parts a figure from the mark that follows it.
func wholeSentences(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	start := text[:max(0, maxBytes)]
	return start[:max(strings.LastIndex(start, ". "), strings.LastIndex(start, "\n"))+1]
}
