package store

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"analyst"
)

// Page asks for up to Limit rows after Cursor, which is empty for the first page.
type Page struct {
	Cursor string
	Limit  int
}

// Position is a row's place in a list ordered by time and then id.
type Position struct {
	At time.Time
	ID string
}

// Before returns the position that the rows of a newest-first page come before.
func (p Page) Before() (Position, error) {
	if p.Cursor == "" {
		return Position{At: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC), ID: uuid.Max.String()}, nil
	}
	at, id, _ := strings.Cut(p.Cursor, "_")
	micros, err := strconv.ParseUint(at, 10, 58)
	if err != nil || !IsID(id) {
		return Position{}, analyst.Errorf(analyst.CodeInvalid, "the cursor is not one that this list returned")
	}
	return Position{At: time.UnixMicro(int64(micros)), ID: id}, nil
}

// Cut takes up to Limit+1 rows, and returns the page with the cursor of the next one, if there is one.
func Cut[T any](page Page, rows []T, position func(T) Position) (kept []T, next string) {
	if len(rows) <= page.Limit {
		return rows, ""
	}
	last := position(rows[page.Limit-1])
	return rows[:page.Limit], fmt.Sprintf("%d_%s", last.At.UnixMicro(), last.ID)
}

// NewID returns a UUID that sorts by time, so that indexes grow at one end.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// IsID reports whether a user's text can be compared with a uuid column.
func IsID(id string) bool { return len(id) == 36 && uuid.Validate(id) == nil }
