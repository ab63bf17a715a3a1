package schedule

import (
	"cmp"
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"analyst"
)

// Start is a run as its schedule was when it began. Later edits do not reach it.
type Start struct {
	ScheduleID string
	Ask        analyst.Ask

	edition int
	to      []string
	// needsDay must have begun in the service's zone, which is where the warehouse's days end. It may be nil.
	needsDay *time.Time
}

// StartByHand prepares a run of one of who's schedules.
func (s *Store) StartByHand(ctx context.Context, who analyst.Identity, id string) (Start, error) {
	found, edition, err := s.get(ctx, who, id)
	return startAt(found, edition, time.Now(), nil), err
}

// startAt takes the next tick, or nil for a run by hand.
func startAt(s analyst.Schedule, edition int, at time.Time, next *time.Time) Start {
	return Start{ScheduleID: s.ID, Ask: AskAt(s, at), edition: edition, to: s.To, needsDay: dayNeeded(s, at, next)}
}

// dayNeeded matters where the schedule's zone is ahead of the service's. Before that day, a period would be
// incomplete, and a scan, a question or SQL would take the week before last for the last. Those three need not wait
// if the next tick soon makes up for it.
func dayNeeded(s analyst.Schedule, at time.Time, next *time.Time) *time.Time {
	today := dayAt(s, at)
	switch ask := s.Ask; {
	case ask.Period != nil:
		return new(latestPeriod(*ask.Period, today).end)
	case next == nil, dayAt(s, *next).Equal(today), ask.MetricQuery != nil:
		return nil
	case ask.Scan != nil && ask.Scan.Metric != "":
		return new(latestPeriod(analyst.LatestPeriod{Unit: cmp.Or(ask.Scan.Grain, "day")}, today).end)
	case ask.Scan != nil:
		return &today
	}

	startsPeriod := today.Weekday() == time.Monday || today.Day() == 1
	if startsPeriod && dayAt(s, *next).After(today.Add(day)) {
		return &today
	}
	return nil
}

// runColumns are filled by runValues, from the arguments of a Start.
const (
	runColumns = "is_monitor, edition, destinations, needs_day"
	runValues  = "@is_monitor, @edition, @to, @needs_day"
)

func (s Start) args(args pgx.NamedArgs) pgx.NamedArgs {
	args["is_monitor"], args["edition"] = s.Ask.Scan != nil, s.edition
	args["to"], args["needs_day"] = append([]string{}, s.to...), s.needsDay
	return args
}

// QueueRunByHand records a run that has no tick, if the batch has inserted its investigation.
func QueueRunByHand(batch *pgx.Batch, start Start, investigationID any) {
	batch.Queue(`
		INSERT INTO analyst.runs (investigation_id, schedule_id, `+runColumns+`)
		SELECT i.id, s.id, `+runValues+` FROM analyst.investigations i, analyst.schedules s
		WHERE i.id = @run AND s.id = @id FOR KEY SHARE OF s`,
		start.args(pgx.NamedArgs{"run": investigationID, "id": start.ScheduleID}))
}
