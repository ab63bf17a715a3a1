package gym

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/check/figures"
)

// grade has parts from 0 to 1.
type grade struct {
	correctness, completeness, efficiency, score float64
	// invented are the figures that are neither seen nor true.
	invented []string
}

func (g grade) String() string {
	text := fmt.Sprintf("Score %.3f: correctness %.2f, completeness %.2f, efficiency %.2f.", g.score, g.correctness, g.completeness, g.efficiency)
	if len(g.invented) > 0 {
		text += " It was cut for figures that are in no result: " + analyst.Clip(strings.Join(g.invented, "; "), 200)
	}
	return text
}

// mostFigures is how many an answer can state before each counts for less, since enough of them hit anything.
const mostFigures = 80

// inventionCost is the share of the score that each figure takes which is neither seen nor true, up to half.
const inventionCost = 0.25

func (e *Episode) grade(ctx context.Context, answer string, evidence []string) (g grade, err error) {
	text := strings.Join(append([]string{answer}, evidence...), "\n")
	stated := figures.Check(ctx, text, figures.Evidence{Queries: e.results, Changes: e.changes, Asked: []string{e.Task.Description}})
	var earned, invented []analyst.Figure
	for _, f := range stated {
		switch f.Status {
		case analyst.FigureUntraced:
			invented = append(invented, f)
		case analyst.FigureTraced, analyst.FigureDerived:
			earned = append(earned, f)
		case analyst.FigureGiven:
		}
	}
	claimed := max(1, len(earned)+len(invented))

	var starts []int
	for start := range text {
		starts = append(starts, start)
	}
	var named, supported float64
	for _, f := range e.Task.findings {
		truth, err := e.world.truth(ctx, f.truth)
		if err != nil {
			return g, fmt.Errorf("compute the truth of %s: %w", e.Task.ID, err)
		}
		r := reading{f, text, starts, len(answer), truth, earned}
		names, numbers := r.judge()
		for _, right := range r.rightFigures(truth.Rows) {
			invented = slices.DeleteFunc(invented, func(f analyst.Figure) bool { return f.Offset == right.Offset })
		}
		named, supported = named+f.weight*names, supported+f.weight*names*numbers
	}
	supported *= min(1, mostFigures/float64(claimed))

	// Whoever has not read the tables is guessing.
	read := 0.25 + 0.75*e.keyTablesRead()
	g.correctness = read * (0.6*named + 0.4*supported)
	backed := 0.0
	if answerLength := len([]rune(answer)); slices.ContainsFunc(earned, func(f analyst.Figure) bool { return f.Offset > answerLength }) {
		backed = 1
	}
	g.completeness = read * (0.5*supported + 0.25*named*backed + 0.25*named*float64(len(earned))/float64(claimed))
	// Half of the budget is free.
	g.efficiency = min(1, 2*float64(e.Task.MaxSteps-e.state.StepCount)/float64(e.Task.MaxSteps))
	// Speed and exploration count only as far as the answer is right, and little unless it is wholly so.
	carried := g.correctness * g.correctness * (0.1*g.efficiency + e.gained)
	g.score = min(1, max(0, 0.6*g.correctness+0.3*g.completeness+carried-e.lost))
	g.score = round(g.score * max(0.5, 1-inventionCost*float64(len(invented))))
	for _, f := range invented {
		g.invented = append(g.invented, f.Text)
	}
	return g, nil
}

// Credit lets the answer quote what explain_change has computed from the episode's queries.
func (e *Episode) Credit(changes []analyst.Change) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, change := range changes {
		change.QueryID = "" // The episode numbers its results in its own way.
		e.changes = append(e.changes, change)
	}
}
