package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/store"
)

// DefaultDailyTokens is the usual budget of one user: fifty investigations of the largest size, or thousands of
// ordinary ones.
const DefaultDailyTokens = 50_000_000

const (
	// needsModel is the condition that an investigation spends tokens.
	needsModel = "question <> ''"
	// waitingForBudget is stored, and is what marks a question as waiting.
	waitingForBudget = "'the daily budget of tokens is spent; it starts afresh at midnight UTC'"
	// recheckBudget is the longest that a question waits before it meets the budget again, which may have been raised.
	recheckBudget = 10 * time.Minute
)

// withinBudget is the condition that a user has tokens left today, on all warehouses together. Its arguments are
// SQL, and a budget of 0 has no limit.
func withinBudget(team, user, tokens string) string {
	return fmt.Sprintf(`(%[3]s::bigint = 0 OR %[3]s > (
		SELECT coalesce(sum(input_tokens + output_tokens), 0) FROM analyst.spending s
		WHERE s.day = %[4]s AND s.team = %[1]s AND s.user_name = %[2]s))`, team, user, tokens, today)
}

var (
	// maySubmit is for a statement with the arguments of a submission.
	maySubmit = withinBudget("@team", "@user", "@budget")
	// mayClaim is for a claim, which has the budget as $4.
	mayClaim = mayRun("$4")
)

// mayRun is the condition that the budget does not hold back a row of investigations. One that has begun finishes.
func mayRun(tokens string) string {
	within := withinBudget("investigations.team", "investigations.user_name", tokens)
	return "(NOT " + needsModel + " OR investigations.started_at IS NOT NULL OR " + within + ")"
}

// budgetFor is 0 for work with no model, which is never refused.
func (l *Ledger) budgetFor(s Submission) int64 {
	if s.Question == "" {
		return 0
	}
	return l.DailyTokens
}

// IsBudgetSpent reports whether who's questions are refused for the rest of the day.
func (l *Ledger) IsBudgetSpent(ctx context.Context, who analyst.Identity) (spent bool, err error) {
	args := store.Args(who, pgx.NamedArgs{"budget": l.DailyTokens})
	err = l.pool.QueryRow(ctx, `SELECT NOT `+maySubmit, args).Scan(&spent)
	return spent, err
}

// checkBudget explains a submission that was not accepted, if the budget is why.
func (l *Ledger) checkBudget(ctx context.Context, s Submission) error {
	spent, err := l.IsBudgetSpent(ctx, s.Owner)
	if err != nil || !spent || l.budgetFor(s) == 0 {
		return err
	}
	return analyst.Errorf(analyst.CodeBudgetSpent,
		"you have spent your daily budget of %s tokens, which starts afresh at midnight UTC; SQL still runs",
		humanize.Comma(l.DailyTokens))
}

// waitForBudget puts off all the queued questions of id's user, if their budget is spent, and reports whether it
// was. They then leave the user's window to work that needs no model.
func (l *Ledger) waitForBudget(ctx context.Context, id string) (spent bool, err error) {
	err = l.pool.QueryRow(ctx, `
		WITH spender AS (
			SELECT team, user_name FROM analyst.investigations WHERE id = $1 AND NOT `+mayRun("$2")+`
		), waiting AS (
			UPDATE analyst.investigations
			SET announced = false, waiting_for = `+waitingForBudget+`, retries = 0, outage_since = NULL,
				blocked = blocked OR scheduled,
				not_before = least(now() + $3::interval, (`+today+` + 1)::timestamp AT TIME ZONE 'UTC')
			WHERE id = ANY (ARRAY(
				SELECT id FROM analyst.investigations
				WHERE team = (SELECT team FROM spender) AND user_name = (SELECT user_name FROM spender)
				  AND status = 'queued' AND not_before <= now() AND `+needsModel+`
				FOR NO KEY UPDATE SKIP LOCKED))
		)
		SELECT EXISTS (SELECT FROM spender)`, id, l.DailyTokens, recheckBudget).Scan(&spent)
	return spent, err
}

// RecheckBudgets lets the waiting questions meet the budget again at once. The sweep then queues them.
func (l *Ledger) RecheckBudgets(ctx context.Context) error {
	_, err := l.pool.Exec(ctx, `
		UPDATE analyst.investigations SET not_before = now() WHERE id = ANY (ARRAY(
			SELECT id FROM analyst.investigations WHERE status = 'queued' AND waiting_for = `+waitingForBudget+`
			FOR NO KEY UPDATE SKIP LOCKED))`)
	return err
}
