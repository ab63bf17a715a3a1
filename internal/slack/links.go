package slack

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

var memberID = regexp.MustCompile(`^[UW][A-Z0-9]{2,30}$`)

// Link says whom a member of the workspace asks as. Only an operator makes one.
type Link struct {
	Member string `json:"member"`
	analyst.Identity
	// Active is false while the link is stopped.
	Active    bool      `json:"active"`
	CreatedAt time.Time `json:"created_at"`
}

// Links keeps them in PostgreSQL.
type Links struct{ pool *pgxpool.Pool }

// NewLinks returns those in a migrated database.
func NewLinks(pool *pgxpool.Pool) *Links { return &Links{pool} }

// Set makes or replaces a member's link.
func (l *Links) Set(ctx context.Context, member string, who analyst.Identity) error {
	if !memberID.MatchString(member) {
		return analyst.Errorf(analyst.CodeInvalid,
			"give a member's id, such as U0123456789; their profile in Slack has \"Copy member ID\"")
	}
	if err := who.Validate(); err != nil {
		return err
	}
	_, err := l.pool.Exec(ctx, `
		INSERT INTO analyst.slack_links (member, team, user_name, warehouse) VALUES (@member, @team, @user, @warehouse)
		ON CONFLICT (member) DO UPDATE SET team = @team, user_name = @user, warehouse = @warehouse, created_at = now()`,
		store.Args(who, pgx.NamedArgs{"member": member}))
	return err
}

// Delete removes a member's link. Their email may still match a sign-in.
func (l *Links) Delete(ctx context.Context, member string) error {
	tag, err := l.pool.Exec(ctx, `DELETE FROM analyst.slack_links WHERE member = $1`, analyst.Storable(member))
	if err == nil && tag.RowsAffected() == 0 {
		return analyst.Errorf(analyst.CodeNotFound, "there is no such link; `analyst slack links` shows them")
	}
	return err
}

// All returns every link, oldest first.
func (l *Links) All(ctx context.Context) ([]Link, error) {
	rows, _ := l.pool.Query(ctx, `
		SELECT member, team, user_name, warehouse, `+policy.IsActive("slack_links")+`, created_at
		FROM analyst.slack_links ORDER BY created_at`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Link])
}

// candidates returns a member's link or, if they have none, those who signed in with their email. Case is ignored
// only in ASCII, since beyond it two people's addresses could be taken for one.
func (l *Links) candidates(ctx context.Context, member, email string) ([]analyst.Identity, error) {
	rows, _ := l.pool.Query(ctx, `
		WITH linked AS (SELECT team, user_name, warehouse FROM analyst.slack_links WHERE member = $1)
		SELECT * FROM linked
		UNION ALL
		SELECT team, user_name, warehouse FROM analyst.people
		WHERE email <> '' AND lower(email COLLATE "C") = lower($2::text COLLATE "C")
		  AND NOT EXISTS (SELECT FROM linked)`,
		member, analyst.Storable(email))
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[analyst.Identity])
	if err != nil {
		return nil, fmt.Errorf("find a Slack member's identity: %w", err)
	}
	return found, nil
}
