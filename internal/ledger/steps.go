package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/budget"
)

// storedStep is a step that has been listed. One that would make the list large comes without its body.
type storedStep struct {
	InvestigationID string
	Number          int
	Bytes           int64
	Body            *string
}

// sizedSteps is the steps' table, with the size of each body.
const sizedSteps = `(SELECT *, octet_length(body::text) AS bytes FROM analyst.steps) steps`

// storedColumns is for a query that has a window, so_far, over the steps up to each one.
const storedColumns = `investigation_id, number, bytes, CASE WHEN sum(bytes) OVER so_far <= 262144 THEN body::text END`

const stepsAfter = `SELECT ` + storedColumns + ` FROM ` + sizedSteps + `
	WHERE investigation_id = $1 AND number > $2 WINDOW so_far AS (ORDER BY number) ORDER BY number`

func intoStoredSteps(stored *[]storedStep) func(pgx.Rows) error {
	return func(rows pgx.Rows) (err error) {
		*stored, err = pgx.CollectRows(rows, pgx.RowToStructByPos[storedStep])
		return err
	}
}

const (
	// copiesToRead counts a value in the connection's buffer, as a string, and with its escapes undone.
	copiesToRead = 3
	// abridgedStepBytes is about the most that a step with a query takes once it is abridged.
	abridgedStepBytes = 512 << 10
)

// readSteps decodes listed steps, with their queries abridged, until they take maxBytes of memory. It fetches the
// large ones one at a time.
func (l *Ledger) readSteps(ctx context.Context, stored []storedStep, maxBytes int64) (steps []analyst.Step, err error) {
	hold, err := budget.Work(ctx, roomToRead(stored))
	if err != nil {
		return nil, err
	}
	defer hold.Release()

	for _, s := range stored {
		if s.Body == nil {
			row := l.pool.QueryRow(ctx, `SELECT body::text FROM analyst.steps WHERE investigation_id = $1 AND number = $2`,
				s.InvestigationID, s.Number)
			if err := row.Scan(&s.Body); err != nil {
				return nil, unlessDeleted(err)
			}
		}
		step, rows, err := decodeStep(*s.Body)
		if err != nil {
			return nil, err
		}
		if step.Query != nil {
			step.Query.Rows = slices.AppendSeq(step.Query.Rows, rows.all)
			step.Query.Abridge()
		}
		steps = append(steps, step)
		if maxBytes -= budget.SizeOf(step); maxBytes < 0 {
			break
		}
	}
	return steps, nil
}

func roomToRead(stored []storedStep) int64 {
	var largest, abridged int64
	for _, s := range stored {
		if s.Body == nil {
			largest = max(largest, s.Bytes)
			abridged += min(s.Bytes, abridgedStepBytes)
		}
	}
	return copiesToRead*largest + abridged
}

func unlessDeleted(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrNotFound
	}
	return fmt.Errorf("read a step: %w", err)
}

// decodeStep leaves a query's rows encoded, in which form they are several times smaller.
func decodeStep(body string) (step analyst.Step, rows encodedRows, err error) {
	if found := gjson.Get(body, "query.rows"); found.IsArray() {
		rows = encodedRows(found.Raw)
		body = body[:found.Index] + "[]" + body[found.Index+len(found.Raw):]
	}
	if err := json.Unmarshal([]byte(body), &step); err != nil {
		return step, "", fmt.Errorf("decode a step: %w", err)
	}
	upgrade(&step)
	return step, rows, nil
}

// encodedRows is a JSON array of rows.
type encodedRows string

func (e encodedRows) all(yield func(analyst.Row) bool) {
	for _, encoded := range gjson.Parse(string(e)).ForEach {
		row := analyst.Row{}
		for _, cell := range encoded.ForEach {
			if cell.Type == gjson.Null {
				row = append(row, nil)
			} else {
				row = append(row, new(cell.Str))
			}
		}
		if !yield(row) {
			return
		}
	}
}

// Steps returns those that earlier attempts have saved, with their transcripts.
func (l *Ledger) Steps(ctx context.Context, a *Attempt) ([]analyst.Step, error) {
	if a.Number == 1 {
		return nil, nil
	}
	var stored []storedStep
	rows, _ := l.pool.Query(ctx, stepsAfter, a.ID, -1)
	if err := intoStoredSteps(&stored)(rows); err != nil {
		return nil, fmt.Errorf("list the saved steps: %w", err)
	}
	steps, err := l.readSteps(ctx, stored, math.MaxInt64)
	if err != nil {
		return nil, err
	}

	rows, _ = l.pool.Query(ctx, `SELECT transcript FROM analyst.steps WHERE investigation_id = $1 ORDER BY number`, a.ID)
	transcripts, err := pgx.CollectRows(rows, pgx.RowTo[[]byte])
	if err != nil {
		return nil, fmt.Errorf("read the transcripts: %w", err)
	}
	if len(transcripts) != len(steps) {
		return nil, ErrLost // The session has been deleted, or another attempt has gone on.
	}
	for i := range steps {
		steps[i].Transcript = transcripts[i]
	}
	return steps, nil
}
