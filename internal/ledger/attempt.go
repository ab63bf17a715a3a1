package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/plainjson"
	"analyst/internal/store"
)

// held is the fence. Every write of an attempt locks its row under this condition, so a worker that lost its
// lease, or whose investigation was cancelled, writes nothing.
const held = "id = @id AND attempt = @attempt AND status = 'running'"

// suspect is the condition that an investigation may be killing its workers.
const suspect = "lost_leases >= 2"

var (
	// ErrLost means that the attempt no longer holds its investigation.
	ErrLost = errors.New("the attempt no longer holds its investigation")
	// ErrNotRunnable means that a job's investigation is not there to be claimed.
	ErrNotRunnable = errors.New("the investigation is not runnable")
	// ErrSuspect means that the investigation could be claimed by a worker with room for a suspect.
	ErrSuspect = errors.New("the investigation is a suspect")
)

// Attempt is one worker's hold on an investigation.
type Attempt struct {
	analyst.Summary
	Number      int
	Lease       time.Duration
	TraceParent string
	// Interrupted is what earlier attempts gave to NoteInterrupted.
	Interrupted []string
	// ReviewedEdition counts the changes that admins had made to the warehouse's reviewed queries when it began.
	ReviewedEdition int64
	// HasFiles is set if any are attached to its session.
	HasFiles bool
	// Scheduled is set if it is a schedule's run.
	Scheduled bool
	// ReportsFrom is for its worker to set before Finish, from schedule.ReportsFrom.
	ReportsFrom string

	claimed time.Time
	prices  analyst.Prices
}

func (a *Attempt) args(args pgx.NamedArgs) pgx.NamedArgs {
	args["id"], args["attempt"], args["lease"] = a.ID, a.Number, a.Lease
	return args
}

// SaveStep records a step. Repeating it after a lost acknowledgement does no harm.
func (l *Ledger) SaveStep(ctx context.Context, a *Attempt, step analyst.Step) error {
	hold, err := budget.Work(ctx, roomToSave(step))
	if err != nil {
		return err
	}
	defer hold.Release()
	return unlessRepeated(saveStep(a, step, func(batch *pgx.Batch) error { return l.writes.Send(ctx, batch) }))
}

// roomToSave is for a result's rows as JSON: in the encoder's buffer, which doubles, and in two of the driver's.
func roomToSave(step analyst.Step) int64 {
	const copies = 4
	if step.Query == nil {
		return 0
	}
	bytes := encodedSize(step.Query.Rows)
	if len(step.Query.Kept) > len(step.Query.Rows) {
		bytes += encodedSize(step.Query.Kept)
	}
	return copies * bytes
}

func encodedSize(rows []analyst.Row) (bytes int64) {
	for _, row := range rows {
		for _, cell := range row {
			bytes += int64(len(`null,`))
			if cell != nil {
				bytes += plainjson.Length(*cell)
			}
		}
	}
	return bytes
}

// unlessRepeated forgives a step that is there already. Only this attempt can have put it behind the fence.
func unlessRepeated(err error) error {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.ConstraintName == "steps_pkey" {
		return nil
	}
	return err
}

// SaveStepWith records the step that write returns, together with what write itself wrote, or neither.
func (l *Ledger) SaveStepWith(ctx context.Context, a *Attempt, write func(pgx.Tx) (analyst.Step, error)) error {
	return unlessRepeated(store.Transact(ctx, l.pool, func(tx pgx.Tx) error {
		if err := expectRow(tx.Exec(ctx,
			`SELECT FROM analyst.investigations WHERE `+held+` FOR NO KEY UPDATE`, a.args(pgx.NamedArgs{}))); err != nil {
			return err
		}
		step, err := write(tx)
		if err != nil {
			return err
		}
		return saveStep(a, step, func(batch *pgx.Batch) error { return tx.SendBatch(ctx, batch).Close() })
	}))
}

func saveStep(a *Attempt, step analyst.Step, send func(*pgx.Batch) error) error {
	body, err := plainjson.Marshal(step)
	if err != nil {
		return fmt.Errorf("encode step %d: %w", step.Number, err)
	}
	var queryID *string
	var kept []byte
	if query := step.Query; query != nil {
		queryID = &query.ID
		if len(query.Kept) > len(query.Rows) {
			if kept, err = plainjson.Marshal(query.Kept); err != nil {
				return fmt.Errorf("encode the rows of %s: %w", query.ID, err)
			}
		}
	}
	args := a.args(pgx.NamedArgs{
		"number": step.Number, "body": body, "transcript": step.Transcript,
		"query_id": queryID, "has_rows": step.Query != nil && step.Query.Error == nil, "kept": kept,
	})
	spends := step.Usage != analyst.Usage{}
	if spends {
		a.spendArgs(step.Usage, args)
	}
	renews := a.Number > 1 || time.Since(a.claimed) > a.Lease/4

	var fenced pgconn.CommandTag
	batch := &pgx.Batch{}
	batch.Queue(saveStatement(renews, spends), args).
		Exec(func(tag pgconn.CommandTag) error { fenced = tag; return nil })
	err = send(batch)
	return expectRow(fenced, err)
}

// saveStatement affects one row, unless the fence stops it. A saved step ends any outage, and renews the lease, since
// Renew passes over a locked row. While neither is needed, the lock alone is cheaper.
func saveStatement(renews, spends bool) string {
	const (
		insert = `INSERT INTO analyst.steps (investigation_id, number, body, transcript, query_id, has_rows, kept_rows)
			SELECT id, @number, @body, @transcript, @query_id, @has_rows, @kept`
		locking  = insert + ` FROM analyst.investigations WHERE ` + held + ` FOR NO KEY UPDATE`
		renewing = `
			WITH fenced AS (
				UPDATE analyst.investigations
				SET lease_until = clock_timestamp() + @lease::interval,
					waiting_for = '', retries = 0, outage_since = NULL
				WHERE ` + held + ` RETURNING id
			) `
	)
	switch {
	case renews && spends:
		return renewing + `, saved AS (` + insert + ` FROM fenced RETURNING true)` + spend
	case renews:
		return renewing + insert + ` FROM fenced`
	case spends:
		return `WITH saved AS (` + locking + ` RETURNING true)` + spend
	}
	return locking
}

func expectRow(tag pgconn.CommandTag, err error) error {
	if err == nil && tag.RowsAffected() == 0 {
		return ErrLost
	}
	return err
}

// HandBack returns an investigation to the queue, for another worker to go on with at once.
func (l *Ledger) HandBack(ctx context.Context, a *Attempt) (Jobs, error) {
	if _, err := l.pool.Exec(ctx, `UPDATE analyst.investigations SET status = 'queued', announced = false WHERE `+held, a.args(pgx.NamedArgs{})); err != nil {
		return nil, fmt.Errorf("hand back: %w", err)
	}
	return l.Due(ctx, a.ID), nil
}

// NoteInterrupted records that the warehouse's connection broke under the query with this digest.
func (l *Ledger) NoteInterrupted(ctx context.Context, a *Attempt, digest string) error {
	return expectRow(l.pool.Exec(ctx, `
		UPDATE analyst.investigations SET interrupted_queries = interrupted_queries || @digest::text WHERE `+held,
		a.args(pgx.NamedArgs{"digest": digest})))
}

// Trouble is how long an investigation has waited for an outage without making progress.
type Trouble struct {
	Retries int
	Lasted  time.Duration
}

// Trouble reports on the present outage of an attempt's investigation.
func (l *Ledger) Trouble(ctx context.Context, a *Attempt) (t Trouble, err error) {
	err = l.pool.QueryRow(ctx, `
		SELECT retries, coalesce(now() - outage_since, '0') FROM analyst.investigations WHERE `+held,
		a.args(pgx.NamedArgs{})).Scan(&t.Retries, &t.Lasted)
	if errors.Is(err, pgx.ErrNoRows) {
		return t, ErrLost
	}
	return t, err
}

// Postpone returns an investigation to the queue until an outage may have passed. A scheduled run is parked.
func (l *Ledger) Postpone(ctx context.Context, a *Attempt, cause string, delay time.Duration) error {
	return expectRow(l.pool.Exec(ctx, `
		UPDATE analyst.investigations
		SET status = 'queued', announced = false, not_before = now() + @delay::interval, waiting_for = @cause,
			retries = retries + 1, outage_since = coalesce(outage_since, now()), blocked = scheduled
		WHERE `+held, a.args(pgx.NamedArgs{"cause": analyst.Storable(cause), "delay": delay})))
}

// Park makes a scheduled run wait for something that is no outage.
func (l *Ledger) Park(ctx context.Context, a *Attempt, cause string, delay time.Duration) error {
	return expectRow(l.pool.Exec(ctx, `
		UPDATE analyst.investigations
		SET status = 'queued', announced = false, not_before = now() + @delay::interval, waiting_for = @cause,
			blocked = true
		WHERE `+held, a.args(pgx.NamedArgs{"cause": cause, "delay": delay})))
}
