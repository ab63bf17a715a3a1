package gym

import (
	"regexp"
	"slices"
	"strings"

	"analyst"
)

// reading is an answer and its evidence, set against the truth of one finding.
type reading struct {
	finding finding
	text    string
	// starts has the place, in bytes, of each of its code points.
	starts []int
	// answerBytes is the part of the text that is the answer. Only that can make a claim.
	answerBytes int
	truth       analyst.Query
	// earned are the figures that come from the episode's own results.
	earned []analyst.Figure
}

// mention is a place at which the text names the candidate in a row of the truth.
type mention struct{ row, start, end int }

var (
	// enumerating matches what stands between the items of a list.
	enumerating = regexp.MustCompile(`(?i)^[\s,;/&*"'-]*(and|or|\d+\.)?[\s*"']*$`)
	comparing   = regexp.MustCompile(`(?i)\b(than|ahead|versus|vs|against|compared|while|whereas|unlike|followed|others?)\b`)
	// deniedBefore and deniedAfter match what stands beside a name that is ruled out.
	deniedBefore = regexp.MustCompile(`(?i)(\bnot|n['’]t|\bneither|\bnor|\brather than|\binstead of|\bunlike)( (in|the|from))*[\s*"']*$`)
	deniedAfter  = regexp.MustCompile(`(?i)^[*"']*( segment| category| region)? (is|was|are|were)( not|n['’]t) (the|it)\b`)
)

// judge returns how well the answer names the candidates asked for, and the share of the right ones that have a right figure.
//
// The candidates named first, other than to rule them out, are the claim, with any that are listed in the same
// breath. A later one is free as a comparison, and otherwise costs as a hedge.
func (r reading) judge() (names, numbers float64) {
	const hedgeCost = 0.1
	all, count := r.mentions(), r.finding.count
	var firsts []mention
	for _, m := range all {
		if m.end <= r.answerBytes && !r.isDenied(m) && !slices.ContainsFunc(firsts, func(first mention) bool { return first.row == m.row }) {
			firsts = append(firsts, m)
		}
	}
	claimed := min(count, len(firsts))
	for claimed < len(firsts) && enumerating.MatchString(r.text[firsts[claimed-1].end:firsts[claimed].start]) {
		claimed++
	}
	var right, withFigure, hedges float64
	for i, m := range firsts {
		if i < claimed && m.row < count {
			if right++; r.hasFigure(m.row, all) {
				withFigure++
			}
		} else if i >= claimed && m.row >= count && !r.isComparison(m) {
			hedges++
		}
	}
	return right / float64(max(count, claimed)) * max(0, 1-hedges*hedgeCost), withFigure / max(1, right)
}

func (r reading) mentions() (all []mention) {
	for row := range r.truth.Rows {
		for _, at := range regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(*r.truth.Rows[row][0])+`\b`).FindAllStringIndex(r.text, -1) {
			all = append(all, mention{row, at[0], at[1]})
		}
	}
	slices.SortFunc(all, func(a, b mention) int { return a.start - b.start })
	return all
}

func (r reading) isDenied(m mention) bool {
	const reach = 40
	return deniedBefore.MatchString(r.text[max(0, m.start-reach):m.start]) || deniedAfter.MatchString(r.text[m.end:])
}

// isComparison holds if the mention's sentence says so, or gives a figure.
func (r reading) isComparison(m mention) bool {
	start, end := max(0, strings.LastIndex(r.text[:m.start], ". "), strings.LastIndexByte(r.text[:m.start], '\n')), len(r.text)
	for _, stop := range []string{". ", "\n"} {
		if i := strings.Index(r.text[m.end:], stop); i >= 0 {
			end = min(end, m.end+i)
		}
	}
	return comparing.MatchString(r.text[start:end]) || slices.ContainsFunc(r.earned, func(f analyst.Figure) bool { return start <= r.start(f) && r.start(f) < end })
}
