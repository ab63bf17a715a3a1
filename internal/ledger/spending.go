package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
)

const (
	today = `(now() AT TIME ZONE 'UTC')::date`

	spendingColumns = `day, team, user_name, warehouse, connection,
		model_calls, input_tokens, cached_tokens, output_tokens, cost`
	orAddToSpending = `
		ON CONFLICT (day, team, user_name, warehouse, connection) DO UPDATE SET
			model_calls = spending.model_calls + excluded.model_calls,
			input_tokens = spending.input_tokens + excluded.input_tokens,
			cached_tokens = spending.cached_tokens + excluded.cached_tokens,
			output_tokens = spending.output_tokens + excluded.output_tokens,
			cost = spending.cost + excluded.cost, updated_at = now()`

	// spend ends the statement that saves a reply, so a reply is counted exactly once, and with no round trip.
	spend = `
		INSERT INTO analyst.spending (` + spendingColumns + `)
		SELECT ` + today + `, @team, @user, @warehouse, pg_backend_pid(),
			@calls, @input, @cached, @output, @cost::float8
		FROM saved` + orAddToSpending
)

// spendArgs adds those of spend.
func (a *Attempt) spendArgs(usage analyst.Usage, args pgx.NamedArgs) {
	args["team"], args["user"], args["warehouse"] = a.Owner.Team, a.Owner.User, a.Owner.Warehouse
	args["calls"], args["cost"] = usage.ModelCalls, a.prices.Of(usage)
	args["input"], args["cached"] = max(0, usage.InputTokens), max(0, usage.CachedTokens)
	args["output"] = max(0, usage.OutputTokens)
}

// FoldSpending keeps a user's rows of one day few, by adding up those of connections that have gone idle.
func (l *Ledger) FoldSpending(ctx context.Context, idle time.Duration) error {
	_, err := l.pool.Exec(ctx, `
		WITH folded AS (
			DELETE FROM analyst.spending WHERE ctid = ANY (ARRAY(
				SELECT ctid FROM analyst.spending WHERE connection <> 0 AND updated_at <= now() - $1::interval
				FOR UPDATE SKIP LOCKED))
			RETURNING *
		)
		INSERT INTO analyst.spending (`+spendingColumns+`)
		SELECT day, team, user_name, warehouse, 0,
			sum(model_calls), sum(input_tokens), sum(cached_tokens), sum(output_tokens), sum(cost)
		FROM folded GROUP BY 1, 2, 3, 4 ORDER BY 1, 2, 3, 4`+orAddToSpending, idle)
	return err
}

// Spending returns what who may see of the days from first to last, by day and user, the latest first.
func (l *Ledger) Spending(ctx context.Context, who analyst.Caller, first, last time.Time) ([]analyst.Spending, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT to_char(day, 'YYYY-MM-DD'), team, user_name, sum(model_calls)::bigint,
			sum(input_tokens)::bigint, sum(cached_tokens)::bigint, sum(output_tokens)::bigint, sum(cost)::float8
		FROM analyst.spending WHERE day BETWEEN @first AND @last AND `+policy.SeesUsage+`
		GROUP BY day, team, user_name ORDER BY day DESC, team, user_name`,
		policy.Args(who, pgx.NamedArgs{"first": first, "last": last}))
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[analyst.Spending])
	if err != nil {
		return nil, fmt.Errorf("read the spending: %w", err)
	}
	return found, nil
}
