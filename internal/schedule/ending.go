package schedule

import (
	"fmt"

	"github.com/jackc/pgx/v5"

	"analyst"
)

// MaxFailures in a row pause a schedule. An outage is waited for, so a run that fails is likely to fail again.
const MaxFailures = 3

const maxReasonBytes = 300

// QueueSettling follows an investigation's ending in the same transaction. If that was a run, it counts a failure,
// notes a monitor's findings, and fills the outbox. A monitor delivers only new findings, or that it has been paused.
func QueueSettling(batch *pgx.Batch, investigationID any, status analyst.Status, outcome analyst.Outcome) {
	findings := []string{}
	for _, anomaly := range outcome.Anomalies {
		findings = append(findings, anomaly.Finding())
	}
	args := pgx.NamedArgs{
		"id": investigationID, "status": string(status), "findings": findings, "max_failures": MaxFailures, "reason": "",
	}
	if outcome.Error != nil {
		cause := analyst.Clip(analyst.Storable(analyst.OneLine(outcome.Error.Message)), maxReasonBytes)
		args["reason"] = fmt.Sprintf("%d runs in a row have failed, the last with: %s", MaxFailures, cause)
	}

	// A statement of its own, so that the next sees the count and the findings of a run that ended meanwhile.
	batch.Queue(`
		SELECT FROM analyst.schedules WHERE id = (SELECT schedule_id FROM analyst.runs WHERE investigation_id = @id)
		FOR NO KEY UPDATE`, args)
	batch.Queue(`
		WITH run AS (
			SELECT schedule_id, is_monitor, s.warehouse, destinations,
				@status = 'failed' AND failures + 1 >= @max_failures AND next_at IS NOT NULL AS pauses
			FROM analyst.runs JOIN analyst.schedules s ON s.id = schedule_id
			WHERE investigation_id = @id AND NOT settled
			  AND (SELECT status FROM analyst.investigations WHERE id = @id) = @status
		), counted AS (
			UPDATE analyst.schedules
			SET failures = CASE @status WHEN 'failed' THEN failures + 1 WHEN 'succeeded' THEN 0 ELSE failures END,
				next_at = CASE WHEN NOT pauses THEN next_at END,
				paused_because = CASE WHEN pauses THEN @reason ELSE paused_because END
			FROM run WHERE id = schedule_id
		), found AS (
			INSERT INTO analyst.findings SELECT schedule_id, unnest(@findings::text[]) FROM run WHERE is_monitor
			ON CONFLICT DO NOTHING RETURNING finding
		), settled AS (
			UPDATE analyst.runs
			SET settled = true, findings = ARRAY(SELECT finding FROM found),
				paused_because = CASE WHEN pauses THEN @reason ELSE '' END
			FROM run WHERE investigation_id = @id
		)
		INSERT INTO analyst.deliveries (investigation_id, warehouse, destination)
		SELECT @id, warehouse, unnest(destinations) FROM run
		WHERE @status <> 'cancelled' AND (NOT is_monitor OR pauses OR EXISTS (SELECT FROM found))`, args)
}
