package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/agent"
	"analyst/internal/check/figures"
)

// Source is a warehouse, with what is known about it.
type Source struct {
	agent.Warehouse
	agent.Library
	// Hint is added to a question, to say where its data is.
	Hint string
}

// Ask makes a trial of a question. It scores 1 if a query that the answer rests on returns what a gold query does.
func Ask(a *agent.Agent, source Source, q Question) Trial {
	return func(ctx context.Context) (Result, error) {
		result := Result{ID: q.ID, Question: q.Question, GoldSQL: q.Gold}
		var golds []analyst.Query
		for _, sql := range q.Gold {
			gold, err := source.Query(ctx, sql)
			switch {
			case err != nil:
				return result, err
			case gold.Error != nil:
				result.Unscored = "its gold SQL fails: " + gold.Error.Message
			case gold.Truncated:
				result.Unscored = fmt.Sprintf("its gold SQL returns %s, too many to compare", gold.CountRows())
			default:
				golds = append(golds, gold)
			}
		}
		if len(golds) == 0 {
			return result, nil
		}
		result.Unscored = ""

		question := strings.TrimSpace(strings.Join([]string{q.Question, q.Instructions, source.Hint}, "\n"))
		inv, err := investigate(ctx, a, agent.Job{Summary: analyst.Summary{Question: question}, Warehouse: source, Library: source})
		result.record(inv)
		for _, got := range restsOn(ctx, inv) {
			if slices.ContainsFunc(golds, func(gold analyst.Query) bool { return SameResult(gold, got, q.Ordered) }) {
				result.Score = 1
			}
		}
		return result, err
	}
}

// restsOn returns the queries that the answer quotes a figure or a label from. An answer that quotes nothing, as
// "There are none" does, rests on all of them, unless it states a figure of its own.
func restsOn(ctx context.Context, inv analyst.Investigation) []analyst.Query {
	isUntraced := func(f analyst.Figure) bool { return f.Status == analyst.FigureUntraced }
	hasOwnFigure := slices.ContainsFunc(inv.Figures, isUntraced)
	if inv.Error != nil || hasOwnFigure && !slices.ContainsFunc(inv.Figures, func(f analyst.Figure) bool { return !isUntraced(f) }) {
		return nil
	}
	quoted := slices.DeleteFunc(slices.Clone(inv.Queries), func(query analyst.Query) bool {
		for _, row := range query.Rows {
			for i, cell := range row {
				if cell != nil && *cell != "" && !query.Columns[i].IsNumeric() && strings.Contains(inv.Answer, strings.TrimSpace(*cell)) {
					return false
				}
			}
		}
		return !slices.ContainsFunc(figures.Check(ctx, inv.Answer, figures.Evidence{Queries: []analyst.Query{query}}),
			func(f analyst.Figure) bool {
				return f.QueryID == query.ID && (f.Row != nil || f.Formula != "" || query.RowCount != 1)
			})
	})
	if len(quoted) == 0 && !hasOwnFigure {
		return inv.Queries
	}
	return quoted
}
