package gym

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/figures"
)

// grade has parts from 0 to 1.
type grade struct {
	correctness, completeness, efficiency, score float64
}

func (g grade) String() string {
	return fmt.Sprintf("Score %.3f: correctness %.2f, completeness %.2f, efficiency %.2f.", g.score, g.correctness, g.completeness, g.efficiency)
}

// mostFigures is how many an answer can state before each counts for less, since enough of them hit anything.
const mostFigures = 80

func (e *Episode) grade(ctx context.Context, answer string, evidence []string) (g grade, err error) {
	text := strings.Join(append([]string{answer}, evidence...), "\n")
	stated := figures.Check(text, figures.Evidence{Queries: e.results, Asked: []string{e.Task.Description}})
	earned := slices.DeleteFunc(slices.Clone(stated), func(f analyst.Figure) bool { return f.Status == analyst.FigureUntraced })

	var named, supported float64
	for _, f := range e.Task.findings {
		truth, err := e.world.truth(ctx, f.truth)
		if err != nil {
			return g, fmt.Errorf("compute the truth of %s: %w", e.Task.ID, err)
		}
		names, numbers := f.judge(text, truth, earned)
		named, supported = named+f.weight*names, supported+f.weight*names*numbers
	}
	supported *= min(1, mostFigures/float64(max(1, len(stated))))

	// Whoever has not read the tables is guessing.
	read := 0.25 + 0.75*e.keyTablesRead()
	g.correctness = read * (0.6*named + 0.4*supported)
	backed := 0.0
	if answerLength := len([]rune(answer)); slices.ContainsFunc(earned, func(f analyst.Figure) bool { return f.Offset > answerLength }) {
		backed = 1
	}
	g.completeness = read * (0.5*supported + 0.25*named*backed + 0.25*named*float64(len(earned))/float64(max(1, len(stated))))
	// Half of the budget is free.
	g.efficiency = min(1, 2*float64(e.Task.MaxSteps-e.state.StepCount)/float64(e.Task.MaxSteps))
	// Speed and exploration count only as far as the answer is right, and little unless it is wholly so.
	carried := g.correctness * g.correctness * (0.1*g.efficiency + e.gained)
	g.score = round(min(1, max(0, 0.6*g.correctness+0.3*g.completeness+carried-e.lost)))
	return g, nil
}

// mention is the first place at which an answer names the candidate in a row of the truth.
type mention struct{ row, start, end int }

// enumerating matches what stands between the items of a list.
var enumerating = regexp.MustCompile(`(?i)^[\s,;/&*"'-]*(and|or|\d+\.)?[\s*"']*$`)

// judge returns how well the answer names a finding, and the share of the right candidates that have a right figure.
//
// The candidates named first are the claim, with any that are listed in the same breath. A later one is a
// comparison: free if it comes with a right figure of its own, and a hedge if not.
func (f finding) judge(text string, truth analyst.Query, earned []analyst.Figure) (names, numbers float64) {
	const hedgeCost = 0.1
	hasFigure := func(row int) bool {
		only := truth
		only.Rows = truth.Rows[row : row+1]
		return slices.ContainsFunc(figures.Check(text, figures.Evidence{Queries: []analyst.Query{only}}), func(right analyst.Figure) bool {
			return right.Row != nil && slices.ContainsFunc(earned, func(own analyst.Figure) bool { return own.Offset == right.Offset })
		})
	}
	mentions := findMentions(text, truth)
	claimed := min(f.count, len(mentions))
	for claimed < len(mentions) && enumerating.MatchString(text[min(mentions[claimed-1].end, mentions[claimed].start):mentions[claimed].start]) {
		claimed++
	}
	var right, withFigure, hedges float64
	for i, m := range mentions {
		switch {
		case i < claimed && m.row < f.count:
			if right++; hasFigure(m.row) {
				withFigure++
			}
		case i >= claimed && m.row >= f.count && (hedges*hedgeCost >= 1 || !hasFigure(m.row)):
			hedges++
		}
	}
	return right / float64(max(f.count, claimed)) * max(0, 1-hedges*hedgeCost), withFigure / max(1, right)
}

func findMentions(text string, truth analyst.Query) (mentions []mention) {
	for row := range truth.Rows {
		if at := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(*truth.Rows[row][0]) + `\b`).FindStringIndex(text); at != nil {
			mentions = append(mentions, mention{row, at[0], at[1]})
		}
	}
	slices.SortFunc(mentions, func(a, b mention) int { return a.start - b.start })
	return mentions
}
