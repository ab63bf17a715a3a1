package schedule

import (
	"context"
	"errors"
	"reflect"

	"analyst"
)

// Change edits one of who's schedules. If another change comes between, edit is applied again to the result of that.
func (s *Store) Change(
	ctx context.Context, who analyst.Identity, id string, edit func(*analyst.Schedule),
) (analyst.Schedule, error) {
	for {
		was, edition, err := s.get(ctx, who, id)
		if err != nil {
			return analyst.Schedule{}, err
		}
		wanted := was
		edit(&wanted)
		changed, err := s.save(ctx, was, wanted, edition)
		if !errors.Is(err, errNotFound) {
			return changed, err
		}
	}
}

// save leaves next_at alone unless the times have changed, so that a tick which is due, or has just been taken, is
// neither lost nor repeated. A monitor of another series has reported nothing yet.
func (s *Store) save(ctx context.Context, was, wanted analyst.Schedule, edition int) (analyst.Schedule, error) {
	args, err := s.check(ctx, wanted, was.To)
	if err != nil {
		return analyst.Schedule{}, err
	}
	args["edition"] = edition
	args["switched"] = wanted.Paused != was.Paused
	args["retimed"] = args["cron"] != was.Cron || wanted.Timezone != was.Timezone
	args["asks_anew"] = !reflect.DeepEqual(wanted.Ask, was.Ask)

	return scan(s.pool.QueryRow(ctx, `
		WITH changed AS (
			UPDATE analyst.schedules
			SET name = @name, cron = @cron, timezone = @timezone, ask = @ask::text::json, destinations = @to,
				next_at = CASE WHEN @switched OR @retimed AND next_at IS NOT NULL THEN @next ELSE next_at END,
				paused_because = CASE WHEN @switched THEN '' ELSE paused_because END,
				failures = CASE WHEN @switched OR @asks_anew THEN 0 ELSE failures END,
				reports_from = CASE WHEN NOT @asks_anew THEN reports_from END,
				ask_edition = CASE WHEN @asks_anew THEN edition + 1 ELSE ask_edition END,
				edition = edition + 1
			WHERE id = @id AND edition = @edition RETURNING *
		), forgotten AS (
			DELETE FROM analyst.findings WHERE @asks_anew AND schedule_id = (SELECT id FROM changed)
		)
		SELECT `+columns+` FROM changed`, args))
}
