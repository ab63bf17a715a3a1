package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// describeMismatch says why no query has the gold's rows, by the one that the answer most likely rests on.
func describeMismatch(ctx context.Context, g gold, inv analyst.Investigation) string {
	if len(inv.Queries) == 0 {
		return "no query was run"
	}
	ran := slices.DeleteFunc(slices.Clone(inv.Queries), func(query analyst.Query) bool { return query.Error != nil })
	if len(ran) == 0 {
		return "every query failed, the last with: " + inv.Queries[len(inv.Queries)-1].Error.Message
	}

	query := ran[len(ran)-1]
	for _, figure := range inv.Figures {
		if i := slices.IndexFunc(ran, func(q analyst.Query) bool { return q.ID == figure.QueryID }); i >= 0 {
			query = ran[i]
			break
		}
	}
	reason := query.ID + " " + difference(ctx, g, query)
	if dropsFractions(query) {
		reason += "; it divides whole numbers, which drops fractions"
	}
	return reason
}

func difference(ctx context.Context, g gold, query analyst.Query) string {
	want, have := columnsOf(g.Query), columnsOf(query)
	if query.Truncated || query.RowCount != g.RowCount {
		counts := fmt.Sprintf("returns %s, and the gold %s", query.CountRows(), g.CountRows())
		if query.RowCount > mostRowsForgiven || g.RowCount > mostRowsForgiven || query.RowCount == 0 || g.RowCount == 0 {
			return counts
		}
		return counts + oddRow(ctx, want, have)
	}
	if pairEqual(ctx, want, have, false) != nil {
		return "has the gold's rows in another order"
	}

	for i, column := range want {
		if pairEqual(ctx, want[i:i+1], have, false) == nil {
			return fmt.Sprintf("has no column like the gold's %s%s", g.Columns[i].Name, nearestMiss(column, have))
		}
	}
	if len(have) < len(want) {
		return "has fewer columns than the gold"
	}
	return "has the gold's values, but paired in other rows"
}

// oddRow gives an example, if one result has all the rows of the other.
func oddRow(ctx context.Context, want, have [][]cell) string {
	verb, fits := "adds", hasRows
	isShorter := len(have[0]) < len(want[0])
	if isShorter {
		verb, fits = "lacks", func(want, have [][]cell) bool { return hasRows(have, want) }
	}
	var odd [][]cell
	pairColumns(ctx, want, have, fits, func(picked [][]cell) bool {
		if isShorter {
			odd, _ = without(rowsOf(want), rowsOf(picked))
		} else {
			odd, _ = without(rowsOf(picked), rowsOf(want))
		}
		return true
	})
	if len(odd) == 0 {
		return ""
	}
	return fmt.Sprintf(": it %s such rows as %s", verb, describeCells(odd[0]))
}

// nearestMiss sets a value of the gold against one of the column that is most like it.
func nearestMiss(want []cell, have [][]cell) string {
	want = want[:min(len(want), analyst.MaxShownRows)]
	var missed, offered []cell
	for _, column := range have {
		if column[0].numeric != want[0].numeric {
			continue
		}
		isThere := func(c cell) bool { return slices.ContainsFunc(column, c.equals) }
		lacking := slices.DeleteFunc(slices.Clone(want), isThere)
		if offered == nil || len(lacking) < len(missed) {
			missed, offered = lacking, column
		}
	}
	if len(missed) == 0 {
		return ", which starts with " + want[0].String()
	}
	row := slices.IndexFunc(want, missed[0].equals)
	return fmt.Sprintf(": the gold has %s where it has %s", missed[0], offered[row])
}

func describeCells(cells []cell) string {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = c.String()
	}
	return "(" + strings.Join(texts, ", ") + ")"
}
