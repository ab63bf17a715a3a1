package slack

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/slack/webapi"
	"analyst/internal/store"
)

const (
	// lease is how long a question waits for a process that died in the middle of a step.
	lease = stepTimeout + 5*time.Second
	// rememberFor outlasts the day for which Slack may repeat an event.
	rememberFor = 7 * 24 * time.Hour
)

type state string

const (
	received state = "received"
	asked    state = "asked"
	done     state = "done"
)

// question is a message to the app, and how far its answer has come.
type question struct {
	Channel, Timestamp string
	// Thread is the question's own timestamp, unless it is a reply.
	Thread   string
	Member   string
	IsDirect bool
	// Text is dropped once the investigation has it.
	Text     string
	HasFiles bool

	State state
	// InvestigationID and Owner are empty before it is asked, and after its session is deleted.
	InvestigationID string
	Owner           analyst.Identity
	// Reply is the app's one message, which shows Progress and then becomes the answer.
	Reply    webapi.Place
	Progress string

	Claims, Failures int
	Age              time.Duration
}

// inbox keeps questions in PostgreSQL, so that any process can carry on with any of them.
type inbox struct{ pool *pgxpool.Pool }

// add ignores a message that it already has, under whichever event that came.
func (in inbox) add(ctx context.Context, q question) error {
	_, err := in.pool.Exec(ctx, `
		INSERT INTO analyst.slack_questions (channel, ts, thread, member, is_direct, text, has_files)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
		q.Channel, q.Timestamp, q.Thread, q.Member, q.IsDirect, analyst.Storable(q.Text), q.HasFiles)
	return err
}

// claim leases the question that has been due the longest. One that follows another in a session waits until that
// has been asked.
func (in inbox) claim(ctx context.Context) (q question, found bool, err error) {
	err = in.pool.QueryRow(ctx, `
		WITH claimed AS (
			UPDATE analyst.slack_questions SET next_at = now() + $1::interval, claims = claims + 1
			WHERE (channel, ts) = (
				SELECT channel, ts FROM analyst.slack_questions q
				WHERE state <> 'done' AND next_at <= now() AND NOT (state = 'received' AND EXISTS (
					SELECT FROM analyst.slack_questions earlier
					WHERE (earlier.member, earlier.channel, earlier.thread) = (q.member, q.channel, q.thread)
					  AND earlier.state = 'received' AND earlier.created_at < q.created_at))
				ORDER BY next_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED)
			RETURNING *
		)
		SELECT channel, ts, thread, member, is_direct, text, has_files, state, coalesce(i.id::text, ''),
			coalesce(team, ''), coalesce(user_name, ''), coalesce(warehouse, ''),
			reply_channel, reply_thread, reply_ts, progress, claims, failures, now() - claimed.created_at
		FROM claimed LEFT JOIN analyst.investigations i ON i.id = investigation_id`, lease).Scan(
		&q.Channel, &q.Timestamp, &q.Thread, &q.Member, &q.IsDirect, &q.Text, &q.HasFiles, &q.State, &q.InvestigationID,
		&q.Owner.Team, &q.Owner.User, &q.Owner.Warehouse,
		&q.Reply.Channel, &q.Reply.Thread, &q.Reply.Message, &q.Progress, &q.Claims, &q.Failures, &q.Age)
	if errors.Is(err, pgx.ErrNoRows) {
		return q, false, nil
	}
	return q, err == nil, err
}

// release saves a claimed question, unless another process has claimed it since, and makes it due after a wait.
func (in inbox) release(ctx context.Context, q question, wait time.Duration) error {
	_, err := in.pool.Exec(ctx, `
		UPDATE analyst.slack_questions
		SET state = @state::text, text = CASE WHEN @state = 'received' THEN text ELSE '' END,
			investigation_id = (SELECT id FROM analyst.investigations WHERE id = nullif(@id, '')::uuid FOR KEY SHARE),
			reply_channel = @reply_channel, reply_thread = @reply_thread, reply_ts = @reply_ts,
			progress = @progress, failures = @failures, next_at = now() + @wait::interval
		WHERE channel = @channel AND ts = @ts AND claims = @claims`,
		pgx.NamedArgs{
			"channel": q.Channel, "ts": q.Timestamp, "claims": q.Claims,
			"state": string(q.State), "id": q.InvestigationID,
			"reply_channel": q.Reply.Channel, "reply_thread": q.Reply.Thread, "reply_ts": q.Reply.Message,
			"progress": q.Progress, "failures": q.Failures, "wait": wait,
		})
	return err
}

// session returns the one that the member has in the question's thread, or nothing. A thread under a private answer
// carries on that answer's.
func (in inbox) session(ctx context.Context, q question, who analyst.Identity) (id string, err error) {
	err = in.pool.QueryRow(ctx, `
		SELECT session_id FROM analyst.slack_questions q JOIN analyst.investigations i ON i.id = investigation_id
		WHERE member = @member AND `+policy.OwnsByID+`
		  AND (channel = @channel AND thread = @thread OR reply_channel = @channel AND reply_ts = @thread)
		ORDER BY q.created_at DESC LIMIT 1`,
		store.Args(who, pgx.NamedArgs{"member": q.Member, "channel": q.Channel, "thread": q.Thread})).Scan(&id)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return "", fmt.Errorf("find a thread's session: %w", err)
	}
	return id, nil
}

// forget removes the old questions that tie no thread to a session.
func (in inbox) forget(ctx context.Context) error {
	_, err := in.pool.Exec(ctx, `
		DELETE FROM analyst.slack_questions
		WHERE state = 'done' AND investigation_id IS NULL AND created_at < now() - $1::interval`, rememberFor)
	return err
}
