package slack

import (
	"cmp"
	"fmt"

	"analyst"
)

const working = "Working on it…"

var activities = map[string]string{
	"search_tables":   "Looking for tables…",
	"search_context":  "Reading definitions…",
	"query_metrics":   "Computing metrics…",
	"query_warehouse": "Running a query…",
	"query_scratch":   "Querying earlier results…",
	"explain_metric":  "Computing what drove the metric…",
	"explain_change":  "Computing what drove the change…",
	"find_anomalies":  "Looking for anomalies…",
	"render_chart":    "Drawing a chart…",
}

// describeProgress uses fixed words, so that no rows, tool inputs or unchecked figures are shown. Why the
// investigation waits is only for its owner.
func describeProgress(summary analyst.Summary, steps []analyst.Step, isInChannel bool) string {
	switch {
	case summary.WaitingFor != "" && isInChannel:
		return "Waiting. I will answer here as soon as I can."
	case summary.WaitingFor != "":
		return "Waiting: " + summary.WaitingFor
	}

	activity, queries := working, 0
	for _, step := range steps {
		activity = working
		if len(step.Calls) > 0 {
			activity = cmp.Or(activities[step.Calls[0].Tool], working)
		}
		if step.Query != nil {
			queries++
		}
	}
	if queries == 0 {
		return activity
	}
	return fmt.Sprintf("%s Queries so far: %d.", activity, queries)
}
