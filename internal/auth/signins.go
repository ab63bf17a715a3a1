package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/store"
)

// DefaultLifetime is a working day. A sign-in keeps the groups that it began with, so it should not last much longer.
const DefaultLifetime = 12 * time.Hour

// keyLifetime can be long, since the key is looked at again on every request.
const keyLifetime = 30 * 24 * time.Hour

var errSignedOut = analyst.Errorf(analyst.CodeUnauthorized, "your sign-in has ended; sign in again")

// SignIn is a browser's standing as a caller.
type SignIn struct {
	analyst.Caller
	ExpiresAt time.Time
	// keyID is set if a key was exchanged for it.
	keyID string
}

// SignIns keeps those of all browsers, by the hashes of their cookies. Nothing is cached, so a sign-out holds on
// every replica at once.
type SignIns struct {
	pool   *pgxpool.Pool
	people *People
}

// NewSignIns returns those in a migrated database.
func NewSignIns(pool *pgxpool.Pool) *SignIns { return &SignIns{pool, NewPeople(pool)} }

func hashOf(cookie string) []byte {
	sum := sha256.Sum256([]byte(cookie))
	return sum[:]
}

// CSRFToken is what a page shows beside its cookie. Another site cannot read it, and a tab that was opened under an
// earlier cookie has another.
func CSRFToken(cookie string) string { return hex.EncodeToString(hashOf("csrf " + cookie)) }

// Create returns the cookie of a new sign-in, and clears away those that have expired.
func (s *SignIns) Create(ctx context.Context, in SignIn) (cookie string, err error) {
	// A key vouches for its holder only while it is live. A recorded sign-in would go on doing so once it is revoked.
	if in.keyID == "" {
		if err := s.people.SignedIn(ctx, in.Caller, true); err != nil {
			return "", err
		}
	}
	cookie = rand.Text()
	_, err = s.pool.Exec(ctx, `
		WITH expired AS (
			DELETE FROM analyst.sign_ins WHERE hash = ANY (ARRAY(
				SELECT hash FROM analyst.sign_ins WHERE expires_at < now() LIMIT 100 FOR UPDATE SKIP LOCKED))
		)
		INSERT INTO analyst.sign_ins (hash, team, user_name, warehouse, role, email, key_id, expires_at)
		VALUES (@hash, @team, @user, @warehouse, @role, @email, nullif(@key, ''), @expires)`,
		store.Args(in.Identity, pgx.NamedArgs{
			"hash": hashOf(cookie), "role": string(in.Role), "email": in.Email,
			"key": in.keyID, "expires": in.ExpiresAt,
		}))
	if err != nil {
		return "", fmt.Errorf("sign in: %w", err)
	}
	return cookie, nil
}

// Find returns the sign-in of a cookie that is in force.
func (s *SignIns) Find(ctx context.Context, cookie string) (in SignIn, err error) {
	err = s.pool.QueryRow(ctx, `
		SELECT team, user_name, warehouse, role, email, expires_at FROM analyst.sign_ins
		WHERE hash = $1 AND expires_at > now()
		  AND NOT EXISTS (SELECT FROM analyst.keys WHERE id = key_id AND revoked_at IS NOT NULL)`, hashOf(cookie),
	).Scan(&in.Team, &in.User, &in.Warehouse, &in.Role, &in.Email, &in.ExpiresAt)
	if errors.Is(err, pgx.ErrNoRows) {
		return in, errSignedOut
	}
	if err != nil {
		return in, fmt.Errorf("look up the sign-in: %w", err)
	}
	return in, nil
}

// End makes a cookie worthless.
func (s *SignIns) End(ctx context.Context, cookie string) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM analyst.sign_ins WHERE hash = $1`, hashOf(cookie))
	return err
}
