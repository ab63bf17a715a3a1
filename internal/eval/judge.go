package eval

import (
	"cmp"
	"context"
	"slices"

	"analyst"
)

// verdict is right unless it has a fault.
type verdict struct {
	fault    string
	forgiven []string
	// matched says that a query had the gold's rows, so that any fault is in the answer's words.
	matched bool
}

// judge finds an answer right if one of its queries has a gold's rows, and it says what that query found.
func judge(ctx context.Context, golds []gold, inv analyst.Investigation, question string) verdict {
	if inv.Error != nil {
		return verdict{fault: "the investigation failed: " + inv.Error.Message}
	}
	a, asked := readAnswer(inv.Outcome, question), newPassage(question, 0, nil)
	fault := ""
	for _, g := range golds {
		for _, query := range slices.Backward(inv.Queries) {
			m, found := findMatch(ctx, g, query, a)
			if !found {
				continue
			}
			departure := claims{m, a, asked, inv}.fault(ctx)
			if departure == "" {
				return verdict{forgiven: m.forgiven, matched: true}
			}
			fault = cmp.Or(fault, departure)
		}
	}

	switch {
	case fault != "":
		return verdict{fault: fault, matched: true}
	case slices.ContainsFunc(golds, func(g gold) bool { return leadsWithGold(g, a, asked) }):
		return verdict{forgiven: []string{forgivenNoOwnRows}}
	}
	return verdict{fault: describeMismatch(ctx, golds[0], inv)}
}

// leadsWithGold holds for a gold of one number, where the answer's first figure is that number, and is a count of
// rows or is derived from cells.
func leadsWithGold(g gold, a answer, asked passage) bool {
	if g.RowCount != 1 || len(g.Columns) != 1 {
		return false
	}
	want := cellOf(g.Kept[0][0])
	for _, figure := range a.lead.figures {
		isItself := func(n number) bool { return isFigureOf(figure, n) }
		i := slices.IndexFunc(a.lead.numbers, isItself)
		if i < 0 || figure.Status == analyst.FigureGiven || slices.ContainsFunc(asked.numbers, isItself) {
			continue
		}
		isRowCount := figure.Status == analyst.FigureTraced && figure.Row == nil
		return want.numeric && want.value >= 0 && (isRowCount || figure.Status == analyst.FigureDerived) &&
			a.lead.numbers[i].is(want.value)
	}
	return false
}
