package main

func serviceBoard() *board {
	const (
		ended    = "analyst_investigations_total"
		duration = "analyst_investigation_duration_seconds"
	)
	b := newBoard("Service")

	b.row("At a glance")
	b.headline(panel{"Investigations", "Ended in this time range.", "short", 4}, "round("+inRange(ended+"{}")+")")
	b.headline(panel{"Failed", "In this time range, users' own failing SQL included.", "percentunit", 4}, shareOf(ended, `status="failed"`), 0.05, 0.1)
	b.headline(panel{"Median time", "From submit to ending, in this time range.", "s", 4}, quantile(0.5, duration, "[$__range]"))
	b.headline(panel{"Queued", "Now.", "short", 4}, `max(analyst_backlog{status="queued"})`)
	b.headline(panel{"Oldest queued", "Now.", "s", 4}, "max(analyst_backlog_age_seconds{})", 60, 600)
	b.headline(panel{"Slots in use", "Now, over all workers.", "percentunit", 4}, "sum(analyst_worker_slots_busy{}) / sum(analyst_worker_slots{})", 0.8, 1)

	b.row("Investigations")
	b.perMinute(panel{title: "Endings", about: "By status.", width: 8}, ended, "status", "succeeded", "failed", "cancelled")
	b.perMinute(panel{title: "Failures", about: "By the error codes of docs/api.md.", width: 8}, "analyst_investigation_failures_total", "code")
	b.percentiles(panel{"Duration", "From submit to ending.", "s", 8}, duration)

	b.row("The queue")
	b.lines(panel{"Backlog", "Workers scale on queued plus running.", "short", 8},
		line{"max by (status) (analyst_backlog{})", "{{status}}"}, line{"sum(analyst_worker_slots{})", "slots"})
	b.percentiles(panel{"Queue wait", "From submit to the first attempt, with any wait for the session's earlier turns.", "s", 8}, "analyst_queue_wait_seconds")
	b.lines(panel{"Recoveries", "A resume follows a hand-back, an outage or a lost lease. Only a lost lease means that a worker died.", "suffix:/min", 8},
		line{`60 * sum(rate(analyst_attempts_total{kind="resume"}[]))`, "resumes"},
		line{"60 * sum(rate(analyst_lost_leases_total{}[]))", "lost leases"},
		line{"60 * sum(rate(analyst_panics_total{}[]))", "panics"},
		line{"60 * sum by (code) (rate(analyst_outage_waits_total{}[]))", "{{code}}"})

	b.row("Schedules")
	b.perMinute(panel{title: "Ticks", about: "Skipped while three runs wait; paused if the owner is away.", width: 8},
		"analyst_schedule_ticks_total", "outcome")
	b.perMinute(panel{title: "Delivery attempts", about: "One that is left pending is tried again.", width: 8},
		"analyst_delivery_attempts_total", "status")
	b.lines(panel{"Behind", "How long the oldest tick, and the oldest delivery, have waited.", "s", 8},
		line{"max(analyst_schedule_delay_seconds{})", "tick"}, line{"max(analyst_outbox_age_seconds{})", "delivery"})

	b.row("The API")
	b.perMinute(panel{title: "Requests", about: "By HTTP status.", width: 12}, "analyst_http_requests_total", "code")
	b.lines(panel{"95% of submits are accepted within", "Other routes may have been asked to wait.", "s", 12},
		line{`histogram_quantile(0.95, sum by (le) (rate(analyst_http_request_duration_seconds_bucket{route="POST /v1/investigations"}[])))`, "submit"})

	b.row("Processes")
	const ours = " and on (job, instance) analyst_nats_connected{}"
	b.lines(panel{"Memory", "Resident, and what work holds of the budget, which is half of the limit.", "bytes", 6}, line{"process_resident_memory_bytes{}" + ours, "{{instance}}"},
		line{"analyst_worker_memory_charged_bytes{} or analyst_api_memory_charged_bytes{}", "{{instance}}, charged"})
	b.lines(panel{"CPU", "In cores.", "short", 6}, line{"rate(process_cpu_seconds_total{}[])" + ours, "{{instance}}"})
	b.lines(panel{"Database connections in use", "A process has 10 unless ANALYST_DATABASE_CONNECTIONS is set.", "short", 6}, line{"analyst_database_connections_busy{}", "{{instance}}"})
	b.lines(panel{"Processes without NATS", "Queued work waits for it.", "short", 6}, line{"sum(1 - analyst_nats_connected{})", "disconnected"})
	return b
}
