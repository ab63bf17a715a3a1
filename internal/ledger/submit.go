package ledger

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"analyst"
	"analyst/internal/store"
)

const (
	maxIdempotencyKeyBytes = 255
	titleBytes             = 120
)

var errNoSession = analyst.Errorf(analyst.CodeNotFound, "there is no such session; leave out session_id to start one")

// Submission is a request for an investigation.
type Submission struct {
	Owner         analyst.Identity
	Question, SQL string
	SessionID     string // Empty starts a session.
	// MayStartSession lets a SessionID that does not exist yet start a session of that id.
	MayStartSession bool
	IdempotencyKey  string
}

func (s Submission) validate() error {
	if s.IdempotencyKey != "" {
		if err := analyst.ValidateText("Idempotency-Key", s.IdempotencyKey, maxIdempotencyKeyBytes); err != nil {
			return err
		}
	}
	switch {
	case s.SessionID != "" && !store.IsID(s.SessionID):
		return errNoSession
	case s.Question != "" && s.SQL != "":
		return analyst.Errorf(analyst.CodeInvalid, "give a question or sql, not both")
	case s.SQL != "":
		return analyst.ValidateText("sql", s.SQL, analyst.MaxSQLBytes)
	}
	return analyst.ValidateText("question", s.Question, analyst.MaxQuestionBytes)
}

func (s Submission) hash() []byte {
	sum := sha256.Sum256([]byte(s.SessionID + "\x00" + s.Question + "\x00" + s.SQL))
	return sum[:]
}

// Submit commits a queued investigation, or returns the one that the same idempotency key already made.
// Submissions in flight together can pass maxQueued by their own number.
func (l *Ledger) Submit(ctx context.Context, s Submission, maxQueued int) (analyst.Investigation, Jobs, error) {
	if err := s.validate(); err != nil {
		return analyst.Investigation{}, nil, err
	}
	if earlier, err := l.replay(ctx, s); !errors.Is(err, pgx.ErrNoRows) {
		return earlier, nil, err
	}
	if err := l.checkBacklog(ctx, s.Owner, maxQueued); err != nil {
		return analyst.Investigation{}, nil, err
	}
	summary, jobs, err := l.insert(ctx, s)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.UniqueViolation {
		winner, err := l.replay(ctx, s)
		return winner, nil, err
	}
	return analyst.NewInvestigation(summary, nil), jobs, err
}

// replay returns pgx.ErrNoRows if the submission is new.
func (l *Ledger) replay(ctx context.Context, s Submission) (analyst.Investigation, error) {
	if s.IdempotencyKey == "" {
		return analyst.Investigation{}, pgx.ErrNoRows
	}
	var id string
	var hash []byte
	err := l.pool.QueryRow(ctx, `
		SELECT id, request_hash FROM analyst.investigations WHERE idempotency_key = @key AND `+store.Owned,
		store.Args(s.Owner, pgx.NamedArgs{"key": s.IdempotencyKey})).Scan(&id, &hash)
	if err != nil {
		return analyst.Investigation{}, fmt.Errorf("look up the idempotency key: %w", err)
	}
	if !bytes.Equal(hash, s.hash()) {
		return analyst.Investigation{}, analyst.Errorf(analyst.CodeIdempotencyConflict,
			"this Idempotency-Key was already used with a different body")
	}
	return l.Get(ctx, s.Owner, id)
}

func (l *Ledger) checkBacklog(ctx context.Context, who analyst.Identity, maxQueued int) error {
	var queued int
	err := l.pool.QueryRow(ctx, `
		SELECT count(*) FROM analyst.investigations WHERE team = $1 AND user_name = $2 AND status = 'queued'`,
		who.Team, who.User).Scan(&queued)
	if err != nil {
		return fmt.Errorf("count queued investigations: %w", err)
	}
	if queued >= maxQueued {
		return analyst.Errorf(analyst.CodeTooManyQueued,
			"you have reached the limit of %d queued investigations; wait for some to start, or cancel some", maxQueued)
	}
	return nil
}

func (l *Ledger) insert(ctx context.Context, s Submission) (summary analyst.Summary, jobs Jobs, err error) {
	id := store.NewID()
	args := store.Args(s.Owner, pgx.NamedArgs{
		"id": id, "session": cmp.Or(s.SessionID, store.NewID()), "question": s.Question, "sql": s.SQL,
		"key": s.IdempotencyKey, "hash": s.hash(),
		"title": analyst.Clip(analyst.OneLine(s.Question+s.SQL), titleBytes),
	})
	batch := &pgx.Batch{}
	if s.SessionID == "" || s.MayStartSession {
		batch.Queue(`
			INSERT INTO analyst.sessions (id, team, user_name, warehouse, title, turns)
			VALUES (@session, @team, @user, @warehouse, @title, 1)
			ON CONFLICT (id) DO UPDATE SET turns = sessions.turns + 1, updated_at = now()
			WHERE (sessions.team, sessions.user_name, sessions.warehouse) = (@team, @user, @warehouse)`, args)
	} else {
		batch.Queue(`
			UPDATE analyst.sessions SET turns = turns + 1, updated_at = now() WHERE id = @session AND `+store.Owned, args)
	}
	// A statement of its own, so that it sees every ending that held the session's lock before it.
	batch.Queue(`
		INSERT INTO analyst.investigations
			(id, session_id, turn, team, user_name, warehouse, question, sql, idempotency_key, request_hash, blocked, created_at)
		SELECT @id, id, turns, team, user_name, warehouse, @question, @sql, nullif(@key, ''), @hash,
			EXISTS (SELECT FROM analyst.investigations WHERE session_id = @session AND ended_at IS NULL), clock_timestamp()
		FROM analyst.sessions WHERE id = @session AND `+store.Owned+`
		RETURNING `+summaryColumns, args).QueryRow(intoSummary(&summary))
	queueAnnouncement(batch, id, &jobs)
	if err := l.pool.SendBatch(ctx, batch).Close(); err != nil {
		return summary, nil, fmt.Errorf("submit: %w", err)
	}
	if summary.ID == "" {
		return summary, nil, errNoSession
	}
	return summary, jobs, nil
}
