package schedule

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst/internal/policy"
)

// parked is the condition that a run waits: for an outage, a budget or the end of a day. Many stop waiting at one
// moment, so none returns to the queue by itself. Resume lets them back as there is room.
const parked = "scheduled AND blocked AND status = 'queued'"

// Resume returns to the queue at most room of the runs whose wait is over, and gives their ids.
func (s *Store) Resume(ctx context.Context, room int) ([]string, error) {
	rows, _ := s.pool.Query(ctx, `
		WITH `+busyUsers+`, due AS (
			SELECT id, team, user_name, not_before FROM analyst.investigations
			WHERE `+parked+` AND not_before <= now() AND `+userHasRoom+`
			ORDER BY not_before LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED
		), placed AS (
			SELECT id, coalesce(runs, 0) + row_number() OVER (PARTITION BY team, user_name ORDER BY not_before) AS place
			FROM due LEFT JOIN busy USING (team, user_name)
		)
		UPDATE analyst.investigations SET blocked = false
		WHERE id = ANY (ARRAY(SELECT id FROM placed WHERE place <= $1)) RETURNING id`,
		maxRunsOfUser, min(room, dueBatch))
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// TooEarly says that a day which a run is about is not over in the service's zone.
type TooEarly struct {
	Wait time.Duration

	lastDay time.Time
	zone    *time.Location
}

func (e *TooEarly) Error() string {
	return fmt.Sprintf("%s is not over in %s, the service's time zone", e.lastDay.Format(time.DateOnly), e.zone)
}

// MayRun is asked before each attempt at a run, with the time in the service's zone. It refuses with
// policy.ErrInactive or a *TooEarly.
func (s *Store) MayRun(ctx context.Context, investigationID string, now time.Time) (refusal, err error) {
	var isActive bool
	var needed *time.Time
	err = s.pool.QueryRow(ctx, `
		SELECT `+policy.IsActive("i")+`, (SELECT needs_day FROM analyst.runs WHERE investigation_id = i.id)
		FROM analyst.investigations i WHERE id = $1`, investigationID).Scan(&isActive, &needed)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return errNotFound, nil
	case err != nil:
		return nil, fmt.Errorf("check that a run may go on: %w", err)
	case !isActive:
		return policy.ErrInactive, nil
	case needed == nil || now.Format(time.DateOnly) >= needed.Format(time.DateOnly):
		return nil, nil
	}

	// Where the clocks skip midnight, this may be an hour early.
	midnight := time.Date(needed.Year(), needed.Month(), needed.Day(), 0, 0, 0, 0, now.Location())
	return &TooEarly{Wait: max(midnight.Sub(now), time.Minute), lastDay: needed.Add(-day), zone: now.Location()}, nil
}
