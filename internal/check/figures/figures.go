// Package figures finds the numbers in an answer, and says where each one comes from.
//
// A figure with a citation is compared with what it cites. One without is held to its own words: it is traced to a
// cell of the row and column that they name, or derived by the formula that they call for.
package figures

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/check/prose"
	"analyst/internal/check/results"
	"analyst/internal/effort"
)

// Evidence is all that an answer may draw on.
type Evidence struct {
	// Queries are oldest first.
	Queries []analyst.Query
	Changes []analyst.Change
	// Anomalies are what scans have found.
	Anomalies []analyst.Anomaly
	// Asked is the user's own text, and Briefing the team's. Their numbers are given, not checked.
	Asked    []string
	Briefing string
	// Year is the present one, which an answer may name though nothing else does.
	Year int
}

// explains reports whether a query was the input of explain_change.
func (e Evidence) explains(queryID string) bool {
	return slices.ContainsFunc(e.Changes, func(change analyst.Change) bool { return change.QueryID == queryID })
}

// Checked is a figure, with the reason why it is untraced if it is.
type Checked struct {
	analyst.Figure
	Why string
}

// Listed returns the figures as an outcome has them.
func Listed(checked []Checked) []analyst.Figure {
	listed := make([]analyst.Figure, len(checked))
	for i, figure := range checked {
		listed[i] = figure.Figure
	}
	return listed
}

// Check is CheckCited for an answer with no citations.
func Check(ctx context.Context, answer string, evidence Evidence) []analyst.Figure {
	return Listed(CheckCited(ctx, cite.Answer{Text: answer}, evidence))
}

// CheckCited returns an answer's figures, in order. It gives up on a cancel, and its result then means nothing.
func CheckCited(ctx context.Context, answer cite.Answer, evidence Evidence) (checked []Checked) {
	if !strings.ContainsFunc(answer.Text, unicode.IsDigit) {
		return nil
	}
	c := newChecker(ctx, answer, evidence)
	// A figure may rest on a derived one that follows it, so deriving comes twice.
	for _, account := range []func(*figure){c.checkCitation, c.trace, c.derive, c.derive, c.repeatAnother} {
		open := where(c.figures, (*figure).isOpen)
		for _, f := range open {
			c.effort = effort.New(ctx, maxEffort/len(open))
			if c.effort.Spend(1) {
				account(f)
			}
		}
	}
	c.effort = effort.New(ctx, maxEffort)
	for _, f := range c.figures {
		if f.isKey && f.citation == nil && c.effort.Spend(len(c.figuresIn(f.sentence))) {
			c.doubtKey(f)
		}
		if f.isOpen() {
			f.refuse(cmp.Or(f.Why, "it is in no result, and its words call for no formula that gives it"))
		}
		checked = append(checked, f.Checked)
	}
	return checked
}

// maxEffort counts the cells that one pass over an answer looks at. Its open figures share it equally, so that a hard
// one starves no other. One that runs out stays untraced.
const maxEffort = 10_000_000

// checker is one answer beside its evidence.
type checker struct {
	*document
	evidence Evidence
	sheets   []*sheet
	figures  []*figure
	given    givenNumbers
	effort   *effort.Meter
}

func newChecker(ctx context.Context, answer cite.Answer, evidence Evidence) *checker {
	c := &checker{document: newDocument(answer), evidence: evidence, effort: effort.New(ctx, maxEffort)}
	c.given = givenIn(ctx, evidence)
	for _, result := range results.Of(evidence.Queries) {
		s := newSheet(result)
		s.isExplained = evidence.explains(s.ID)
		c.sheets = append(c.sheets, s)
	}

	numbers := prose.Scan(ctx, c.plain, c.blanked)
	numbers = c.withoutYears(numbers)
	c.periods = prose.PeriodsIn(c.words, c.plain, func(w prose.Word) bool { return !prose.IsWithin(numbers, w.Start) })
	for _, s := range c.sheets {
		s.mentions = c.mentionsOf(s, numbers)
	}
	for _, n := range numbers {
		if !c.isPartOfName(n) {
			c.figures = append(c.figures, c.newFigure(n))
		}
	}
	c.linkNeighbours()
	c.attachCitations()
	return c
}
