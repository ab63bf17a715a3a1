// Package markdown keeps text from being read as Markdown, and marks figures in an answer.
package markdown

import (
	"slices"
	"strings"
	"unicode/utf8"

	"analyst"
)

var signs = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`,
	"<", `\<`, ">", `\>`, "|", `\|`, "~", `\~`, "&", `\&`, "#", `\#`)

// Escape makes text read as itself within one line of Markdown.
func Escape(text string) string { return signs.Replace(analyst.OneLine(text)) }

// markOf is what follows a figure wherever an answer is shown as plain text. One that has been checked has none.
func markOf(figure analyst.Figure) string {
	if figure.Status == analyst.FigureUntraced || figure.Status == analyst.FigureGiven && !figure.Condition {
		return " [" + string(figure.Status) + "]"
	}
	return ""
}

// MarkedAnswer is the answer with its unchecked figures marked.
func MarkedAnswer(outcome analyst.Outcome) string {
	characters := []rune(outcome.Answer)
	var marked strings.Builder
	done := 0
	for _, figure := range outcome.Figures {
		end := figure.Offset + utf8.RuneCountInString(figure.Text)
		if markOf(figure) == "" || end < done || end > len(characters) {
			continue
		}
		marked.WriteString(string(characters[done:end]) + markOf(figure))
		done = end
	}
	return marked.String() + string(characters[done:])
}

// Legend explains the marks of an answer, a sentence each, and says if it is verified.
func Legend(outcome analyst.Outcome) (sentences []string) {
	has := func(status analyst.FigureStatus) bool {
		return slices.ContainsFunc(outcome.Figures, func(f analyst.Figure) bool { return f.Status == status && markOf(f) != "" })
	}
	if has(analyst.FigureUntraced) {
		sentences = append(sentences, "No result bears out an untraced figure.")
	}
	if has(analyst.FigureGiven) {
		sentences = append(sentences, "A given figure is yours or the team's, and has not been checked.")
	}
	if outcome.Verified {
		sentences = append(sentences, "Verified: this answer rests on the team's reviewed query for the question.")
	}
	return sentences
}
