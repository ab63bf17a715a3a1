package gym

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/check/figures"
)

// figureFirst matches what leads from a figure to its name, as in "$500 for Tents".
var figureFirst = regexp.MustCompile(`(?i)^ (for|from|by|in) \W*$`)

// rightFigures returns those of the text that are in some rows of the truth.
func (r reading) rightFigures(rows []analyst.Row) []analyst.Figure {
	r.truth.Rows = rows
	return slices.DeleteFunc(figures.Check(context.Background(), r.text, figures.Evidence{Queries: []analyst.Query{r.truth}}), func(f analyst.Figure) bool { return f.Row == nil })
}

// start is a figure's place in bytes.
func (r reading) start(f analyst.Figure) int { return r.starts[f.Offset] }

// hasFigure reports whether what is said of a candidate, from the episode's own results, answers the question.
func (r reading) hasFigure(row int, all []mention) bool {
	said := slices.DeleteFunc(slices.Clone(r.earned), func(f analyst.Figure) bool { return r.owner(f, all) != row })
	if len(said) == 0 && r.finding.count == 1 {
		said = r.earned // As in "Tents, well ahead of Boots, at 17%".
	}
	right := slices.DeleteFunc(r.rightFigures(r.truth.Rows[row:row+1]), func(f analyst.Figure) bool {
		return !slices.ContainsFunc(said, func(own analyst.Figure) bool { return own.Offset == f.Offset })
	})
	columns := map[int]bool{}
	for _, f := range right {
		if columns[*f.Column] = true; *f.Column <= r.finding.asked {
			return true
		}
	}
	return len(columns) >= 2 && len(right) == len(said)
}

// owner returns the row of the candidate that a figure is said of, or -1.
func (r reading) owner(f analyst.Figure, all []mention) int {
	start := r.start(f)
	lineStart := strings.LastIndexByte(r.text[:start], '\n') + 1
	line, _, _ := strings.Cut(r.text[lineStart:], "\n")
	isOnLine := func(place int) bool { return lineStart <= place && place < lineStart+len(line) }
	named := slices.DeleteFunc(slices.Clone(all), func(m mention) bool { return !isOnLine(m.start) })
	if len(r.earned) <= mostFigures && strings.Contains(line, "respectively") {
		listed := slices.DeleteFunc(slices.Clone(r.earned), func(other analyst.Figure) bool { return !isOnLine(r.start(other)) })
		if len(listed) == len(named) {
			return named[slices.IndexFunc(listed, func(other analyst.Figure) bool { return other.Offset == f.Offset })].row
		}
	}
	owner := -1
	if len(named) > 0 {
		all, owner = named, named[0].row
	}
	for _, m := range all {
		if end := start + len(f.Text); m.start < start || end <= m.start && figureFirst.MatchString(r.text[end:m.start]) {
			owner = m.row
		}
	}
	return owner
}
