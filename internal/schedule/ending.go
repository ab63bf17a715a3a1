package schedule

import (
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/analysis/anomaly"
)

// MaxFailures in a row pause a schedule. Only those count that its owner could mend, which are likely to come again.
const MaxFailures = 3

const maxReasonBytes = 300

// outages strike all schedules at once, and pass without their owners.
var outages = []analyst.Code{
	analyst.CodeModelUnavailable, analyst.CodeModelQuotaExhausted,
	analyst.CodeWarehouseUnavailable, analyst.CodeWarehouseLoginRefused,
}

// Ended is how a run has ended.
type Ended struct {
	Status  analyst.Status
	Outcome analyst.Outcome
	// ReportsFrom is what the function of that name returns.
	ReportsFrom string
}

// ReportsFrom is the first day that a monitor is to report on, should this be its first scan. SQL brings all of its
// history, which is no news. It is empty if there is no such limit.
func ReportsFrom(asked *analyst.Scan, steps []analyst.Step) string {
	if asked == nil || asked.Start != "" || len(steps) == 0 || steps[0].Findings == nil {
		return ""
	}
	return anomaly.RecentFrom(*steps[0].Findings)
}

func (e Ended) args(investigationID any) pgx.NamedArgs {
	findings, dates := []string{}, []string{}
	for _, found := range e.Outcome.Anomalies {
		findings, dates = append(findings, found.Finding()), append(dates, found.Date)
	}
	args := pgx.NamedArgs{
		"id": investigationID, "status": string(e.Status), "findings": findings, "dates": dates, "from": e.ReportsFrom,
		"max_failures": MaxFailures, "is_outage": false, "counts": false, "reason": "",
	}
	if failure := e.Outcome.Error; failure != nil {
		isOutage := slices.Contains(outages, failure.Code)
		args["is_outage"], args["counts"] = isOutage, !isOutage && failure.Code != analyst.CodeForbidden
		cause := analyst.Clip(analyst.Storable(analyst.OneLine(failure.Message)), maxReasonBytes)
		args["reason"] = fmt.Sprintf("%d runs in a row have failed, the last with: %s", MaxFailures, cause)
	}
	return args
}

// QueueSettling follows an investigation's ending in the same transaction. If that was a run, it counts a failure,
// notes a monitor's findings, and fills the outbox. A monitor delivers only new findings, the start of an outage, or
// that it has been paused. A run of what the schedule no longer asks has none of these effects.
func QueueSettling(batch *pgx.Batch, investigationID any, ended Ended) {
	args := ended.args(investigationID)

	// A statement of its own, so that the next sees the count and the findings of a run that ended meanwhile.
	batch.Queue(`
		SELECT FROM analyst.schedules WHERE id = (SELECT schedule_id FROM analyst.runs WHERE investigation_id = @id)
		FOR NO KEY UPDATE`, args)
	batch.Queue(`
		WITH ended AS (
			SELECT schedule_id, is_monitor, s.warehouse,
				r.edition >= ask_edition AND @status <> 'cancelled' AS has_effect,
				ARRAY(SELECT unnest(r.destinations) INTERSECT SELECT unnest(s.destinations)) AS sends_to,
				coalesce(reports_from, @from) AS first_day,
				@is_outage AND NOT in_outage AS begins_outage,
				@counts AND failures + 1 >= @max_failures AND next_at IS NOT NULL AS pauses
			FROM analyst.runs r JOIN analyst.schedules s ON s.id = schedule_id
			WHERE investigation_id = @id AND NOT settled
			  AND (SELECT status FROM analyst.investigations WHERE id = @id) = @status
		), run AS (
			SELECT *, sends_to <> '{}' AS sends FROM ended WHERE has_effect
		), counted AS (
			UPDATE analyst.schedules
			SET failures = CASE WHEN @counts THEN failures + 1 WHEN @status = 'succeeded' THEN 0 ELSE failures END,
				in_outage = @is_outage,
				reports_from = CASE WHEN @status = 'succeeded' THEN first_day ELSE reports_from END,
				next_at = CASE WHEN NOT pauses THEN next_at END,
				paused_because = CASE WHEN pauses THEN @reason ELSE paused_because END
			FROM run WHERE id = schedule_id
		), found AS (
			INSERT INTO analyst.findings (schedule_id, finding, is_sent, carried_by)
			SELECT DISTINCT schedule_id, finding, sends, CASE WHEN sends THEN @id::uuid END
			FROM run, unnest(@findings::text[], @dates::text[]) seen (finding, date)
			WHERE is_monitor AND date >= first_day AND NOT EXISTS (
				SELECT FROM analyst.findings known
				WHERE (known.schedule_id, known.finding) = (run.schedule_id, seen.finding) AND (is_sent OR NOT sends))
			ON CONFLICT (schedule_id, finding) DO UPDATE SET is_sent = true, carried_by = excluded.carried_by
			RETURNING finding
		), settled AS (
			UPDATE analyst.runs
			SET settled = true, findings = ARRAY(SELECT finding FROM found),
				paused_because = CASE WHEN has_effect AND pauses THEN @reason ELSE '' END
			FROM ended WHERE investigation_id = @id
		)
		INSERT INTO analyst.deliveries (investigation_id, warehouse, destination)
		SELECT @id, warehouse, unnest(sends_to) FROM run
		WHERE NOT is_monitor OR pauses OR begins_outage OR EXISTS (SELECT FROM found)`, args)
}
