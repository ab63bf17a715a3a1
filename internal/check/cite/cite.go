// Package cite reads the notation by which a reply says where its numbers come from, and turns it into plain Markdown.
//
//	$529,776{{q1.revenue[1]}}                       a figure and its cell
//	12.3%{{q1.revenue[1]/sum(q1.revenue)}}          a figure and its formula
//	{{table q1[1:5] | name=Customer | revenue=Revenue:$1,234}}
//	{{chart q1 bar x=name y=revenue title="Top customers"}}
//
// A citation follows its figure, so a reply reads well while it streams.
package cite

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"analyst"
	"analyst/internal/check/results"
	"analyst/internal/effort"
)

// Answer is a reply without its notation.
type Answer struct {
	Text      string
	Citations []Citation
	Charts    []analyst.ChartSpec
	// Faults say which tables, charts and values could not be written, and why.
	Faults []string
}

// Citation binds the text from Start to End, in bytes, which code wrote, to a value. If the two are equal, the value
// is claimed for the figure that the model wrote before them.
type Citation struct {
	Start, End int
	Value
	// Fault says why there is no value.
	Fault string
}

// IsWritten reports whether code wrote the text.
func (c Citation) IsWritten() bool { return c.End > c.Start }

// Expand reads a whole reply.
func Expand(ctx context.Context, reply string, set results.Set) Answer {
	expander := NewExpander(ctx, set)
	expander.Add(reply)
	expander.End()
	return expander.Answer()
}

const (
	opening = "{{"
	// longestNotation is in bytes. Braces that stay open for longer are text.
	longestNotation = 2000
	// maxEffort counts the rows that one reply's formulas look at.
	maxEffort = 3_000_000
)

// Expander reads a reply piece by piece. However the reply is cut up, the text is the same.
type Expander struct {
	scope  scope
	answer Answer
	text   strings.Builder
	// held is what has arrived and cannot be judged yet, and space the white space before it.
	held, space string
	after       block
	tableCells  int
}

// block is what was placed last, if nothing has followed it.
type block int

const (
	afterText block = iota
	afterTable
	afterChart
)

// NewExpander returns one for a reply that may draw on a set of results.
func NewExpander(ctx context.Context, set results.Set) *Expander {
	return &Expander{scope: scope{set: set, effort: effort.New(ctx, maxEffort)}}
}

// Add takes the next piece of the reply, and returns the text that is now settled.
func (x *Expander) Add(piece string) string {
	settled := x.text.Len()
	x.held += piece
	x.settle(false)
	return x.text.String()[settled:]
}

// End returns the rest of the text.
func (x *Expander) End() string {
	settled := x.text.Len()
	x.settle(true)
	if x.after == afterText {
		x.text.WriteString(x.space)
	}
	x.space = ""
	return x.text.String()[settled:]
}

// Answer is the reply so far.
func (x *Expander) Answer() Answer {
	x.answer.Text = x.text.String()
	return x.answer
}

func (x *Expander) settle(isLast bool) {
	for x.held != "" {
		start := strings.Index(x.held, opening)
		if start < 0 {
			start = len(x.held)
			if !isLast && strings.HasSuffix(x.held, "{") {
				start--
			}
		}
		x.writeText(x.held[:start])
		x.held = x.held[start:]
		if !strings.HasPrefix(x.held, opening) || !x.takeNotation(isLast) {
			return
		}
	}
}

// ours tells notation from other braces, such as those of a dbt model.
var ours = regexp.MustCompile(`^\s*(?:(?:table|chart):?\s+[qQ]\d|[^'"]*\b[qQ]\d+\s*[.\[)]|[qQ]\d+\s*$)`)

// takeNotation reads what follows an opening. It reports false if more must arrive first.
func (x *Expander) takeNotation(isLast bool) bool {
	window := x.held[:min(len(x.held), longestNotation)]
	isAll := isLast || len(window) == longestNotation
	inside, length := notationAt(window)
	awaitsSecondBrace := length == len(window) && !strings.HasSuffix(window, "}}")
	switch {
	case !isAll && (length == 0 || awaitsSecondBrace):
		return false
	case length > 0 && (ours.MatchString(inside) || x.touchesFigure()):
		x.place(strings.TrimSpace(inside))
		x.held = x.held[length:]
	case length == 0 && len(window) < longestNotation && ours.MatchString(window[len(opening):]):
		// The reply was cut within it, or never closed it.
		line, _, _ := strings.Cut(window, "\n")
		x.held = x.held[len(line):]
	default:
		x.writeText("{")
		x.held = x.held[1:]
	}
	return true
}

// notationAt returns what is between the braces that text starts with, and its length with them, or 0 if they do not
// close. It forgives a missing second brace.
func notationAt(text string) (inside string, length int) {
	end := strings.IndexByte(text, '}')
	if end < 0 {
		return "", 0
	}
	inside, length = text[len(opening):end], end+1
	if strings.HasPrefix(text[length:], "}") {
		length++
	}
	if strings.HasPrefix(inside, "{") {
		return "", length // The first of three braces is text.
	}
	return inside, length
}

var placing = regexp.MustCompile(`^(?:table|chart):?\s`)

func (x *Expander) place(notation string) {
	var err error
	switch kind := strings.TrimRight(placing.FindString(notation), ": \t\r\n"); kind {
	case "table":
		err = x.placeTable(strings.TrimLeft(notation[len(kind):], ":"))
	case "chart":
		err = x.placeChart(strings.TrimLeft(notation[len(kind):], ":"))
		x.leaveOut()
	default:
		err = x.placeCitation(notation)
	}
	if err != nil {
		x.answer.Faults = append(x.answer.Faults, fmt.Sprintf("{{%s}}: %v", analyst.Clip(notation, 80), err))
	}
}
