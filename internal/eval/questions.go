package eval

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/agent"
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
		for _, got := range restsOn(inv) {
			if slices.ContainsFunc(golds, func(gold analyst.Query) bool { return SameResult(gold, got, q.Ordered) }) {
				result.Score = 1
			}
		}
		return result, err
	}
}

// restsOn returns the queries that the answer's figures come from, or if it has no such figure, all of them.
func restsOn(inv analyst.Investigation) []analyst.Query {
	if inv.Error != nil {
		return nil
	}
	cited := slices.DeleteFunc(slices.Clone(inv.Queries), func(query analyst.Query) bool {
		return !slices.ContainsFunc(inv.Figures, func(f analyst.Figure) bool { return f.QueryID == query.ID })
	})
	if len(cited) == 0 {
		return inv.Queries
	}
	return cited
}
