package ledger

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgerrcode"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/files"
	"analyst/internal/policy"
	"analyst/internal/schedule"
	"analyst/internal/store"
)

const (
	maxIdempotencyKeyBytes = 255
	titleBytes             = 120
)

var errNoSessionToFollow = analyst.Errorf(analyst.CodeNotFound, "there is no such session; leave out session_id to start one")

// Submission is a request for an investigation.
type Submission struct {
	Owner         analyst.Identity
	Question, SQL string
	analyst.Computation
	SessionID string // Empty starts a session.
	// MayStartSession lets a SessionID that does not exist yet start a session of that id.
	MayStartSession bool
	IdempotencyKey  string
	TraceParent     string
	// FileIDs are attached to the session. Scratch sends SQL to those and to its results.
	FileIDs []string
	Scratch bool
	// Run, if it has a ScheduleID, makes it a run of one of the owner's schedules.
	Run schedule.Start
}

func (s Submission) title() string {
	return analyst.Clip(analyst.OneLine(s.Question+s.SQL+s.InWords()), titleBytes)
}

func (s Submission) validate() error {
	if s.IdempotencyKey != "" {
		if err := analyst.ValidateText("Idempotency-Key", s.IdempotencyKey, maxIdempotencyKeyBytes); err != nil {
			return err
		}
	}
	switch {
	case s.SessionID != "" && !store.IsID(s.SessionID):
		return errNoSessionToFollow
	case s.Question != "" && s.SQL != "", s.Question+s.SQL != "" && s.IsSet():
		return analyst.Errorf(analyst.CodeInvalid, "give only one of question, sql, metric_query and scan")
	case s.Scratch && s.SQL == "":
		return analyst.Errorf(analyst.CodeInvalid, "scratch goes with sql; a question can read the files without it")
	case s.IsSet():
		return s.Validate()
	case s.SQL != "":
		return analyst.ValidateText("sql", s.SQL, analyst.MaxSQLBytes)
	}
	return analyst.ValidateText("question", s.Question, analyst.MaxQuestionBytes)
}

func (s Submission) hash() []byte {
	body := s.SessionID + "\x00" + s.Question + "\x00" + s.SQL
	if s.Scratch || len(s.FileIDs) > 0 {
		body += fmt.Sprint("\x00", s.Scratch, s.FileIDs)
	}
	if s.IsSet() {
		body += "\x00" + s.computation()
	}
	sum := sha256.Sum256([]byte(s.Run.ScheduleID + body))
	return sum[:]
}

func (s Submission) computation() string {
	encoded, _ := json.Marshal(s.Computation) // It has been validated.
	return string(encoded)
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
	if err := files.New(l.pool).CheckAttaching(ctx, s.Owner, s.SessionID, s.FileIDs); err != nil {
		return analyst.Investigation{}, nil, err
	}
	summary, jobs, err := l.insert(ctx, s, maxQueued)
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == pgerrcode.UniqueViolation {
		winner, err := l.replay(ctx, s)
		return winner, nil, err
	}
	return Assemble(summary, nil), jobs, err
}

// replay returns pgx.ErrNoRows if the submission is new.
func (l *Ledger) replay(ctx context.Context, s Submission) (analyst.Investigation, error) {
	if s.IdempotencyKey == "" {
		return analyst.Investigation{}, pgx.ErrNoRows
	}
	var id string
	var hash []byte
	err := l.pool.QueryRow(ctx, `
		SELECT id, request_hash FROM analyst.investigations WHERE idempotency_key = @key AND `+policy.Owns,
		store.Args(s.Owner, pgx.NamedArgs{"key": s.IdempotencyKey})).Scan(&id, &hash)
	if err != nil {
		return analyst.Investigation{}, fmt.Errorf("look up the idempotency key: %w", err)
	}
	if !bytes.Equal(hash, s.hash()) {
		return analyst.Investigation{}, analyst.Errorf(analyst.CodeIdempotencyConflict,
			"this Idempotency-Key was already used with a different body")
	}
	return budget.Load(ctx, func() (analyst.Investigation, error) { return l.Get(ctx, s.Owner, id) })
}

func (l *Ledger) insert(ctx context.Context, s Submission, maxQueued int) (summary analyst.Summary, jobs Jobs, err error) {
	args := store.Args(s.Owner, pgx.NamedArgs{
		"id": store.NewID(), "session": cmp.Or(s.SessionID, store.NewID()), "question": s.Question, "sql": s.SQL,
		"key": s.IdempotencyKey, "hash": s.hash(), "trace": s.TraceParent, "may_start": s.SessionID == "" || s.MayStartSession,
		"title": s.title(), "max_queued": maxQueued, "scheduled": s.Run.ScheduleID != "",
		"budget": l.budgetFor(s), "computation": s.computation(), "scratch": s.Scratch,
	})
	batch := &pgx.Batch{}
	if s.SessionID != "" {
		// Statements of their own, so that the next sees every ending and every turn that held a lock before it. The
		// first is for a session that does not exist yet.
		batch.Queue(`SELECT pg_advisory_xact_lock(hashtext('analyst.sessions'), hashtext(@session::text))`, args)
		batch.Queue(`SELECT FROM analyst.sessions WHERE id = @session AND `+policy.OwnsByID+` FOR NO KEY UPDATE`, args)
	}
	var announced bool
	batch.Queue(`
		WITH backlog AS (
			SELECT count(*) AS queued FROM analyst.investigations WHERE team = @team AND user_name = @user AND status = 'queued'
		), session AS (
			INSERT INTO analyst.sessions (id, team, user_name, warehouse, title, turns)
			SELECT @session, @team, @user, @warehouse, @title, 1 FROM backlog
			WHERE queued < @max_queued AND (@may_start OR EXISTS (SELECT FROM analyst.sessions WHERE id = @session))
			  AND `+maySubmit+`
			ON CONFLICT (id) DO UPDATE SET turns = sessions.turns + 1, updated_at = now()
			WHERE (sessions.team, sessions.user_name, sessions.warehouse) = (@team, @user, @warehouse)
			RETURNING turns, turns > 1 AND EXISTS (SELECT FROM analyst.investigations WHERE session_id = @session AND ended_at IS NULL) AS blocked
		)
		INSERT INTO analyst.investigations (id, session_id, turn, team, user_name, warehouse, question, sql, computation,
			idempotency_key, request_hash, trace_parent, blocked, announced, created_at, scratch, scheduled)
		SELECT @id, @session, turns, @team, @user, @warehouse, @question, @sql, @computation::text::json,
			nullif(@key, ''), @hash, @trace, blocked, NOT blocked AND queued < `+windowSize+`, clock_timestamp(), @scratch, @scheduled
		FROM session, backlog
		RETURNING `+summaryColumns+`, announced`, args).QueryRow(intoSummary(&summary, &announced))
	files.QueueAttaching(batch, s.Owner, args["id"], s.FileIDs)
	if s.Run.ScheduleID != "" {
		schedule.QueueRunByHand(batch, s.Run, args["id"])
	}
	switch err := l.writes.Send(ctx, batch); {
	case err != nil:
		return summary, nil, fmt.Errorf("submit: %w", err)
	case summary.ID == "":
		return summary, nil, l.whyNotAccepted(ctx, s, args, maxQueued)
	case announced:
		return summary, Jobs{summary.ID}, nil
	}
	return summary, l.Due(ctx, summary.ID), nil
}

func (l *Ledger) whyNotAccepted(ctx context.Context, s Submission, args pgx.NamedArgs, maxQueued int) error {
	found, err := l.pool.Exec(ctx, `SELECT FROM analyst.sessions WHERE id = @session AND `+policy.OwnsByID, args)
	if err != nil || found.RowsAffected() == 0 && s.SessionID != "" && !s.MayStartSession {
		return cmp.Or[error](err, errNoSessionToFollow)
	}
	if err := l.checkBudget(ctx, s); err != nil {
		return err
	}
	return analyst.Errorf(analyst.CodeTooManyQueued,
		"you have reached the limit of %d queued investigations; wait for some to start, or cancel some", maxQueued)
}
