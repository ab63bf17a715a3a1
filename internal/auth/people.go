package auth

import (
	"context"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

// noteTokensEvery keeps a caller who sends a token with each request from causing a write with each.
const noteTokensEvery = time.Hour

// Person is what is known of an identity from its sign-ins.
type Person struct {
	// Email is empty unless the issuer had verified it when it last vouched for them.
	Email      string
	SignedInAt time.Time
}

// People records when each identity last signed in or showed a token.
type People struct {
	pool  *pgxpool.Pool
	noted *lru.Cache[analyst.Caller, time.Time]
}

// NewPeople returns those in a migrated database.
func NewPeople(pool *pgxpool.Pool) *People {
	noted, _ := lru.New[analyst.Caller, time.Time](cacheSize) // Fails only for a size below 1.
	return &People{pool, noted}
}

// SignedIn records a sign-in. The email that was known stays, unless hasEmail says that who's is news of it.
func (p *People) SignedIn(ctx context.Context, who analyst.Caller, hasEmail bool) error {
	_, err := p.pool.Exec(ctx, `
		INSERT INTO analyst.people (team, user_name, warehouse, email) VALUES (@team, @user, @warehouse, @email)
		ON CONFLICT (team, user_name, warehouse) DO UPDATE
		SET signed_in_at = now(), email = CASE WHEN @has_email THEN excluded.email ELSE people.email END`,
		store.Args(who.Identity, pgx.NamedArgs{"email": who.Email, "has_email": hasEmail}))
	if err != nil {
		return fmt.Errorf("record the sign-in: %w", err)
	}
	return nil
}

// showedToken leaves a failure to the next request. An access token often has no email, which is no news of it.
func (p *People) showedToken(ctx context.Context, who analyst.Caller) {
	if at, ok := p.noted.Get(who); ok && time.Since(at) < noteTokensEvery {
		return
	}
	if p.SignedIn(ctx, who, who.Email != "") == nil {
		p.noted.Add(who, time.Now())
	}
}

// Find returns the zero Person for an identity that has only ever sent keys.
func (p *People) Find(ctx context.Context, who analyst.Identity) (found Person, err error) {
	err = p.pool.QueryRow(ctx, `SELECT email, signed_in_at FROM analyst.people WHERE `+policy.Owns,
		store.Args(who, pgx.NamedArgs{})).Scan(&found.Email, &found.SignedInAt)
	if errors.Is(err, pgx.ErrNoRows) {
		return found, nil
	}
	return found, err
}

// Emails returns the verified ones of those who have one. Many issuers name a user by a number that no colleague
// would know.
func (p *People) Emails(ctx context.Context, of []analyst.Identity) (map[analyst.Identity]string, error) {
	var teams, users, warehouses []string
	for _, who := range of {
		teams, users, warehouses = append(teams, who.Team), append(users, who.User), append(warehouses, who.Warehouse)
	}
	rows, _ := p.pool.Query(ctx, `
		SELECT team, user_name, warehouse, email FROM analyst.people
		WHERE (team, user_name, warehouse) IN (SELECT * FROM unnest($1::text[], $2::text[], $3::text[]))`,
		teams, users, warehouses)
	emails := map[analyst.Identity]string{}
	var who analyst.Identity
	var email string
	_, err := pgx.ForEachRow(rows, []any{&who.Team, &who.User, &who.Warehouse, &email}, func() error {
		emails[who] = email
		return nil
	})
	return emails, err
}
