package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

var errNoShare = analyst.Errorf(analyst.CodeNotFound,
	"there is no such shared answer: it was revoked or deleted, or it is for people on another warehouse")

const sharedAnswers = `analyst.shares JOIN analyst.investigations i ON i.id = investigation_id`

// Share returns the id of the link to one of who's answers, which is the same until it is revoked.
func (l *Ledger) Share(ctx context.Context, who analyst.Identity, id string) (shareID string, err error) {
	if err := l.mustHaveEnded(ctx, who, id); err != nil {
		return "", err
	}
	err = l.pool.QueryRow(ctx, `
		INSERT INTO analyst.shares (id, investigation_id) SELECT @share, id `+ownInvestigation+`
		ON CONFLICT (investigation_id) DO UPDATE SET id = shares.id RETURNING id`,
		store.Args(who, pgx.NamedArgs{"id": id, "share": strings.ToLower(rand.Text())})).Scan(&shareID)
	if errors.Is(err, pgx.ErrNoRows) {
		return "", ErrNotFound
	}
	return shareID, err
}

// Shared returns the answer behind a link.
func (l *Ledger) Shared(ctx context.Context, who analyst.Identity, shareID string) (Excerpt, error) {
	return l.excerpt(ctx, sharedAnswers+` WHERE shares.id = @share AND `+policy.ReadsShare,
		store.Args(who, pgx.NamedArgs{"share": analyst.Storable(shareID)}), errNoShare)
}

// Revoke ends one of who's links for good. Sharing the answer again makes another.
func (l *Ledger) Revoke(ctx context.Context, who analyst.Identity, shareID string) error {
	var isOwn bool
	err := l.pool.QueryRow(ctx, `
		WITH found AS (
			SELECT shares.id, `+policy.Owns+` AS own FROM `+sharedAnswers+`
			WHERE shares.id = @share AND `+policy.ReadsShare+`
		), revoked AS (
			DELETE FROM analyst.shares WHERE id = (SELECT id FROM found WHERE own)
		)
		SELECT own FROM found`, store.Args(who, pgx.NamedArgs{"share": analyst.Storable(shareID)})).Scan(&isOwn)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return errNoShare
	case err != nil:
		return fmt.Errorf("revoke a share: %w", err)
	case !isOwn:
		return analyst.Errorf(analyst.CodeForbidden, "only who shared an answer can revoke its link")
	}
	return nil
}

// Openings are the ways in which a session's answers are open to others, by the ids of their investigations.
type Openings struct {
	Shares   map[string]string           `json:"shares" doc:"The id of each turn's share, by the turn's id."`
	Feedback map[string]analyst.Feedback `json:"feedback" doc:"Each turn's feedback, by the turn's id."`
}

// Openings returns those of one of who's sessions.
func (l *Ledger) Openings(ctx context.Context, who analyst.Identity, sessionID string) (o Openings, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT coalesce(json_object_agg(i.id, s.id) FILTER (WHERE s.id IS NOT NULL), '{}'),
			coalesce(json_object_agg(i.id, f) FILTER (WHERE verdict IS NOT NULL), '{}')
		FROM analyst.investigations i
		LEFT JOIN analyst.shares s ON s.investigation_id = i.id
		LEFT JOIN analyst.feedback f ON f.investigation_id = i.id
		WHERE session_id = @session AND `+policy.OwnsByID,
		store.Args(who, pgx.NamedArgs{"session": sessionID})).Scan(&o.Shares, &o.Feedback)
	return o, err
}
