package ledger

import (
	"cmp"
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/plainjson"
	"analyst/internal/store"
)

// CarryOn starts a session for the reader of a shared answer, whose first turn is a copy of what the link shows.
// The queries keep their ids, by which the answer's figures and charts name them.
func (l *Ledger) CarryOn(ctx context.Context, who analyst.Identity, shared Excerpt) (analyst.Session, error) {
	var largest int64
	err := l.pool.QueryRow(ctx, `
		SELECT coalesce(max(bytes), 0) FROM analyst.investigations JOIN `+sizedSteps+` ON investigation_id = id
		WHERE session_id = $1 AND query_id = ANY ($2)`, shared.Of.SessionID, queryIDs(shared.Queries)).Scan(&largest)
	if err != nil {
		return analyst.Session{}, fmt.Errorf("measure the shared results: %w", err)
	}
	hold, err := budget.Work(ctx, 2*copiesToRead*largest) // Each is read, and written again.
	if err != nil {
		return analyst.Session{}, err
	}
	defer hold.Release()

	c := turnCopy{from: shared, session: store.NewID(), id: store.NewID()}
	if err := store.Transact(ctx, l.pool, func(tx pgx.Tx) error { return c.write(ctx, tx, who) }); err != nil {
		return analyst.Session{}, err
	}
	return l.Session(ctx, who, c.session)
}

func queryIDs(queries []analyst.Query) (ids []string) {
	for _, query := range queries {
		ids = append(ids, query.ID)
	}
	return ids
}

// turnCopy is an ended investigation in the making.
type turnCopy struct {
	from        Excerpt
	session, id string
}

func (c turnCopy) write(ctx context.Context, tx pgx.Tx, who analyst.Identity) error {
	outcome := c.from.Outcome
	outcome.SharedBy = cmp.Or(outcome.SharedBy, c.from.Author)
	// It counts as published, since no work of the reader's has ended.
	_, err := tx.Exec(ctx, `
		WITH session AS (
			INSERT INTO analyst.sessions (id, team, user_name, warehouse, title, turns)
			VALUES (@session, @team, @user, @warehouse, @title, 1)
		)
		INSERT INTO analyst.investigations (id, session_id, turn, team, user_name, warehouse, question, sql, computation,
			status, blocked, outcome, published, started_at, ended_at, scratch)
		VALUES (@id, @session, 1, @team, @user, @warehouse, @question, @sql, @computation,
			@status, false, @outcome, true, now(), now(), @scratch)`,
		store.Args(who, pgx.NamedArgs{
			"id": c.id, "session": c.session, "question": c.from.Question, "sql": c.from.SQL,
			"title":  analyst.Clip(analyst.OneLine(cmp.Or(c.from.Question, c.from.SQL, c.from.InWords(), "A shared answer")), titleBytes),
			"status": string(c.from.Status), "outcome": outcome, "computation": c.from.Computation, "scratch": c.from.Of.Scratch,
		}))
	if err != nil {
		return fmt.Errorf("start the reader's session: %w", err)
	}

	for number, query := range c.from.Queries {
		if err := c.writeQuery(ctx, tx, number, query.ID); err != nil {
			return err
		}
	}
	for i, chart := range c.from.Charts {
		step := analyst.Step{Number: len(c.from.Queries) + i, Kind: analyst.StepTool, Chart: &chart.ChartSpec}
		if _, err := tx.Exec(ctx, `
			INSERT INTO analyst.steps (investigation_id, number, body, has_rows) VALUES ($1, $2, $3, false)`,
			c.id, step.Number, step); err != nil {
			return fmt.Errorf("copy a chart: %w", err)
		}
	}
	return nil
}

// writeQuery copies a result, but neither the call that asked for it nor what the model was told.
func (c turnCopy) writeQuery(ctx context.Context, tx pgx.Tx, number int, queryID string) error {
	const original = `FROM analyst.investigations JOIN analyst.steps ON investigation_id = id
		WHERE session_id = @session AND query_id = @query`
	args := pgx.NamedArgs{"session": c.from.Of.SessionID, "query": queryID, "id": c.id, "number": number}
	var body string
	if err := tx.QueryRow(ctx, `SELECT body::text `+original, args).Scan(&body); err != nil {
		return unlessDeleted(err)
	}

	step := analyst.Step{Number: number, Kind: analyst.StepTool}
	for _, change := range c.from.Changes {
		if change.QueryID == queryID {
			change.Superseded = false // It is worked out on reading.
			step.Change = &change
		}
	}
	rest, err := plainjson.Marshal(step)
	if err != nil {
		return err
	}
	args["body"] = `{"query":` + gjson.Get(body, "query").Raw + "," + string(rest[len("{"):])
	copied, err := tx.Exec(ctx, `
		INSERT INTO analyst.steps (investigation_id, number, body, query_id, has_rows, kept_rows)
		SELECT @id, @number, @body, query_id, has_rows, kept_rows `+original, args)
	if err == nil && copied.RowsAffected() == 0 {
		return ErrNotFound
	}
	return err
}
