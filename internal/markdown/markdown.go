// Package markdown keeps text from being read as Markdown, and marks figures in an answer.
package markdown

import (
	"strings"
	"unicode/utf8"

	"analyst"
)

var signs = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
	"<", `\<`, ">", `\>`, "|", `\|`, "~", `\~`, "&", `\&`, "#", `\#`)

// Escape makes text read as itself within one line of Markdown.
func Escape(text string) string { return signs.Replace(analyst.OneLine(text)) }

// UntracedMark follows an untraced figure wherever an answer is shown as plain text, and UntracedMeaning explains it.
const (
	UntracedMark    = " [untraced]"
	UntracedMeaning = "An untraced figure is in no result, and does not follow from any."
)

// MarkedAnswer is the answer with its untraced figures marked.
func MarkedAnswer(outcome analyst.Outcome) string {
	characters := []rune(outcome.Answer)
	var marked strings.Builder
	done := 0
	for _, figure := range outcome.Figures {
		end := figure.Offset + utf8.RuneCountInString(figure.Text)
		if figure.Status != analyst.FigureUntraced || end < done || end > len(characters) {
			continue
		}
		marked.WriteString(string(characters[done:end]) + UntracedMark)
		done = end
	}
	return marked.String() + string(characters[done:])
}
