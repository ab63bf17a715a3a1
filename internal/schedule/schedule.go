// Package schedule keeps schedules, says when each is due, and settles what the ending of a run means for it.
package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"analyst"
	"analyst/internal/policy"
	"analyst/internal/store"
)

const (
	// maxPerUser is as many as a user may usually have queued.
	maxPerUser      = 10_000
	maxNameBytes    = 200
	maxDestinations = 20
)

var errNotFound = analyst.Errorf(analyst.CodeNotFound, "there is no such schedule")

// Store keeps schedules in PostgreSQL.
type Store struct{ pool *pgxpool.Pool }

// New returns those in a migrated database.
func New(pool *pgxpool.Pool) *Store { return &Store{pool} }

const columns = `id, team, user_name, warehouse, name, cron, timezone, ask, destinations,
	next_at, paused_because, failures, created_at`

// scan reads columns, and then any further ones into extra.
func scan(row pgx.Row, extra ...any) (s analyst.Schedule, err error) {
	err = row.Scan(append([]any{
		&s.ID, &s.Owner.Team, &s.Owner.User, &s.Owner.Warehouse, &s.Name, &s.Cron, &s.Timezone, &s.Ask, &s.To,
		&s.NextRunAt, &s.PausedBecause, &s.Failures, &s.CreatedAt,
	}, extra...)...)
	if errors.Is(err, pgx.ErrNoRows) {
		return s, errNotFound
	}
	s.Paused = s.NextRunAt == nil
	inUTC(&s.CreatedAt, s.NextRunAt)
	return s, err
}

func inUTC(times ...*time.Time) {
	for _, at := range times {
		if at != nil {
			*at = at.UTC()
		}
	}
}

// Create adds a schedule, whose first tick is the next one from now.
func (s *Store) Create(ctx context.Context, wanted analyst.Schedule) (analyst.Schedule, error) {
	wanted.ID = store.NewID()
	args, err := s.check(ctx, wanted, nil)
	if err != nil {
		return analyst.Schedule{}, err
	}
	created, err := scan(s.pool.QueryRow(ctx, `
		INSERT INTO analyst.schedules (id, team, user_name, warehouse, name, cron, timezone, ask, destinations, next_at)
		SELECT @id, @team, @user, @warehouse, @name, @cron, @timezone, @ask::text::json, @to, @next
		WHERE (SELECT count(*) FROM analyst.schedules WHERE `+policy.Owns+`) < `+fmt.Sprint(maxPerUser)+`
		RETURNING `+columns, args))
	if errors.Is(err, errNotFound) {
		err = analyst.Errorf(analyst.CodeInvalid, "you have reached the limit of %d schedules; delete some", maxPerUser)
	}
	return created, err
}

// check returns a schedule as a statement's arguments, if it can be saved. It may keep the destinations that it had,
// though an operator has deleted them since.
func (s *Store) check(ctx context.Context, wanted analyst.Schedule, had []string) (pgx.NamedArgs, error) {
	if err := analyst.ValidateText("name", wanted.Name, maxNameBytes); err != nil {
		return nil, err
	}
	if err := wanted.Ask.Validate(); err != nil {
		return nil, err
	}
	times, err := parseTimetable(wanted.Cron, wanted.Timezone)
	if err != nil {
		return nil, err
	}
	ask, _ := json.Marshal(wanted.Ask) // It has been validated.
	to := append([]string{}, slices.Compact(slices.Sorted(slices.Values(wanted.To)))...)
	args := store.Args(wanted.Owner, pgx.NamedArgs{
		"id": wanted.ID, "name": analyst.OneLine(wanted.Name), "cron": analyst.OneLine(wanted.Cron),
		"timezone": wanted.Timezone, "ask": string(ask), "to": to, "next": nil,
	})

	var now time.Time
	var isActive bool
	var known []string
	err = s.pool.QueryRow(ctx, `
		SELECT now(), `+policy.IsActive("who")+`,
			ARRAY(SELECT name FROM analyst.destinations WHERE `+policy.SendsTo+` ORDER BY name)
		FROM (VALUES (@team::text, @user::text, @warehouse::text)) who (team, user_name, warehouse)`, args,
	).Scan(&now, &isActive, &known)
	if err != nil {
		return nil, fmt.Errorf("check a schedule: %w", err)
	}

	next := times.next(now)
	switch {
	case next.IsZero():
		return nil, analyst.Errorf(analyst.CodeInvalid, "cron %q names a day that never comes", wanted.Cron)
	case !wanted.Paused && !isActive:
		return nil, ErrDisabled
	case !wanted.Paused:
		args["next"] = next
	}
	return args, checkDestinations(to, known, had)
}

// ErrDisabled refuses a caller who is not active. They have just shown a key or a sign-in, so one cause is left.
var ErrDisabled = analyst.Errorf(analyst.CodeForbidden, "an admin has disabled your schedules")

func checkDestinations(wanted, known, had []string) error {
	if len(wanted) > maxDestinations {
		return analyst.Errorf(analyst.CodeInvalid, "a schedule may have %d destinations", maxDestinations)
	}
	for _, name := range wanted {
		if slices.Contains(known, name) || slices.Contains(had, name) {
			continue
		}
		choice := "an operator adds one with `analyst destinations create`"
		if len(known) > 0 {
			choice = "it has " + analyst.Clip(strings.Join(known, ", "), 300)
		}
		return analyst.Errorf(analyst.CodeInvalid, "your warehouse has no destination %q; %s", analyst.Clip(name, 80), choice)
	}
	return nil
}

// Get returns one of who's schedules.
func (s *Store) Get(ctx context.Context, who analyst.Identity, id string) (analyst.Schedule, error) {
	found, _, err := s.get(ctx, who, id)
	return found, err
}

func (s *Store) get(ctx context.Context, who analyst.Identity, id string) (_ analyst.Schedule, edition int, _ error) {
	if !store.IsID(id) {
		return analyst.Schedule{}, 0, errNotFound
	}
	found, err := scan(s.pool.QueryRow(ctx, `
		SELECT `+columns+`, edition FROM analyst.schedules WHERE id = @id AND `+policy.OwnsByID,
		store.Args(who, pgx.NamedArgs{"id": id})), &edition)
	return found, edition, err
}

// List returns a page of who's schedules, newest first, and the next page's cursor.
func (s *Store) List(ctx context.Context, who analyst.Identity, page store.Page) ([]analyst.Schedule, string, error) {
	before, err := page.Before()
	if err != nil {
		return nil, "", err
	}
	rows, _ := s.pool.Query(ctx, `
		SELECT `+columns+` FROM analyst.schedules WHERE `+policy.Owns+` AND (created_at, id) < (@at, @id)
		ORDER BY created_at DESC, id DESC LIMIT @limit`,
		store.Args(who, pgx.NamedArgs{"at": before.At, "id": before.ID, "limit": page.Limit + 1}))
	found, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (analyst.Schedule, error) { return scan(row) })
	if err != nil {
		return nil, "", fmt.Errorf("list schedules: %w", err)
	}
	found, next := store.Cut(page, found, func(s analyst.Schedule) store.Position {
		return store.Position{At: s.CreatedAt, ID: s.ID}
	})
	return found, next, nil
}

// CountStopped counts those of who's schedules that were paused without them.
func (s *Store) CountStopped(ctx context.Context, who analyst.Identity) (count int, err error) {
	err = s.pool.QueryRow(ctx, `SELECT count(*) FROM analyst.schedules WHERE paused_because <> '' AND `+policy.Owns,
		store.Args(who, pgx.NamedArgs{})).Scan(&count)
	return count, err
}

// Delete removes one of who's schedules, with what it has yet to deliver. Its runs stay, as ordinary sessions.
func (s *Store) Delete(ctx context.Context, who analyst.Identity, id string) error {
	if !store.IsID(id) {
		return errNotFound
	}
	tag, err := s.pool.Exec(ctx, `DELETE FROM analyst.schedules WHERE id = @id AND `+policy.OwnsByID,
		store.Args(who, pgx.NamedArgs{"id": id}))
	if err == nil && tag.RowsAffected() == 0 {
		return errNotFound
	}
	return err
}
