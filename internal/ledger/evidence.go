package ledger

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
)

// WithSources is Get, with the queries of earlier turns that the answer cites or draws before its own.
func (l *Ledger) WithSources(ctx context.Context, who analyst.Identity, id string) (analyst.Investigation, error) {
	inv, err := l.Get(ctx, who, id)
	sources := inv.EarlierSources()
	if err != nil || len(sources) == 0 {
		return inv, err
	}

	var stored []storedStep
	rows, _ := l.pool.Query(ctx, `
		SELECT `+storedColumns+` FROM analyst.investigations JOIN `+sizedSteps+` ON investigation_id = id
		WHERE session_id = $1 AND turn < $2 AND query_id = ANY ($3) AND has_rows
		WINDOW so_far AS (ORDER BY turn, number) ORDER BY turn, number`, inv.SessionID, inv.Turn, sources)
	if err := intoStoredSteps(&stored)(rows); err != nil {
		return inv, fmt.Errorf("find an answer's earlier queries: %w", err)
	}
	steps, err := l.readSteps(ctx, stored, math.MaxInt64)
	for _, step := range slices.Backward(steps) {
		inv.Queries = slices.Insert(inv.Queries, 0, *step.Query)
		isQuoted := func(figure analyst.Figure) bool { return figure.QueryID == step.Query.ID }
		if step.Change != nil && slices.ContainsFunc(inv.Figures, isQuoted) {
			inv.Changes = slices.Insert(inv.Changes, 0, *step.Change)
		}
	}
	return inv, err
}

// Excerpt is an answer that a rule has opened to somebody other than its owner.
type Excerpt struct {
	analyst.Excerpt
	// Of finds the rows of its queries. It is not for showing.
	Of analyst.Summary
}

// excerpt reads the investigation that a FROM clause picks, or returns missing.
func (l *Ledger) excerpt(ctx context.Context, from string, args pgx.NamedArgs, missing error) (Excerpt, error) {
	var id string
	var owner analyst.Identity
	err := l.pool.QueryRow(ctx, `SELECT investigation_id, team, user_name, warehouse FROM `+from, args).
		Scan(&id, &owner.Team, &owner.User, &owner.Warehouse)
	if errors.Is(err, pgx.ErrNoRows) {
		return Excerpt{}, missing
	}
	if err != nil {
		return Excerpt{}, fmt.Errorf("find the answer: %w", err)
	}
	inv, err := l.WithSources(ctx, owner, id)
	return Excerpt{inv.Excerpt(), inv.Summary}, err
}

// mustHaveEnded is the check before an answer is opened to others. Until its end, its owner cannot know what it shows.
func (l *Ledger) mustHaveEnded(ctx context.Context, who analyst.Identity, id string) error {
	summary, err := l.Summary(ctx, who, id)
	if err == nil && !summary.Status.Ended() {
		return analyst.Errorf(analyst.CodeInvalid, "the investigation has no answer yet: it is %s", summary.Status)
	}
	return err
}

// ownInvestigation selects investigation @id if it is the caller's, and keeps it from being deleted meanwhile.
var ownInvestigation = `FROM analyst.investigations WHERE id = @id AND ` + policy.OwnsByID + ` FOR KEY SHARE`
