package eval

import (
	"cmp"
	"context"
	"fmt"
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

// Ask makes a trial of a question. It scores 1 if a query returns what a gold query does, and the answer says so.
func Ask(a *agent.Agent, source Source, q Question) Trial {
	return func(ctx context.Context) (Result, error) {
		result := Result{ID: q.ID, Question: q.Question, GoldSQL: q.Gold}
		var golds []gold
		for _, sql := range q.Gold {
			query, err := source.Query(ctx, sql)
			switch {
			case err != nil:
				return result, err
			case query.Error != nil:
				result.Unscored = "its gold SQL fails: " + query.Error.Message
			case query.Truncated:
				result.Unscored = fmt.Sprintf("its gold SQL returns %s, too many to compare", query.CountRows())
			default:
				golds = append(golds, gold{Query: query, ordered: q.Ordered})
			}
		}
		if len(golds) == 0 {
			return result, nil
		}
		result.Unscored = ""

		question := strings.TrimSpace(strings.Join([]string{q.Question, q.Instructions, source.Hint}, "\n"))
		inv, err := investigate(ctx, a, agent.Job{Summary: analyst.Summary{Question: question}, Warehouse: source, Library: source})
		result.record(inv)
		if err != nil {
			return result, err
		}
		v, err := judgeWithTies(ctx, source, golds, inv, question)
		result.Reason, result.Forgiven = v.fault, v.forgiven
		if v.fault == "" {
			result.Score = 1
		}
		return result, cmp.Or(err, ctx.Err())
	}
}

// judgeWithTies asks the warehouse which rows tie only if no query has the gold's rows as they are.
func judgeWithTies(
	ctx context.Context, source Source, golds []gold, inv analyst.Investigation, question string,
) (v verdict, err error) {
	v = judge(ctx, golds, inv, question)
	if v.fault == "" || v.matched {
		return v, nil
	}
	for i := range golds {
		if golds[i].ranking, err = rank(ctx, source, golds[i].Query); err != nil {
			return v, err
		}
	}
	return judge(ctx, golds, inv, question), nil
}
