package main

func warehouseBoard() *board {
	const (
		queries  = "analyst_warehouse_queries_total"
		duration = "analyst_warehouse_query_duration_seconds"
		notes    = "analyst_warehouse_query_notes_total"
	)
	b := newBoard("Warehouse queries")
	b.filterBy("warehouse", "Warehouse", queries)

	b.row("In this time range")
	b.headline(panel{"Queries", "By the agent and by users, without probes.", "short", 4}, "round("+inRange(queries+"{}")+")")
	b.headline(panel{"Failed", "SQL errors, which the model usually repairs. Many mean that the context is thin.", "percentunit", 4},
		shareOf(queries, `outcome="failed"`), 0.15, 0.3)
	b.headline(panel{"Timed out", "Stopped at ANALYST_QUERY_TIMEOUT.", "percentunit", 4}, shareOf(queries, `outcome="timed_out"`), 0.02, 0.1)
	b.headline(panel{"95% finish within", "Time in the warehouse, not waiting for a connection.", "s", 4}, quantile(0.95, duration, "[$__range]"), 5, 20)
	b.headline(panel{"Warehouse time", "The time of all queries together: what the service costs the warehouse.", "s", 4}, inRange(duration+"_sum{}"))
	b.headline(panel{"Notes per query", "Warnings of SQL that ran and may be wrong.", "percentunit", 4}, inRange(notes+"{}")+" / "+inRange(queries+"{}"), 0.1, 0.25)

	b.row("How queries end")
	b.perMinute(panel{title: "Queries by outcome", about: "Truncated ones ran, but had more rows than are kept.", width: 12},
		queries, "outcome", "ok", "truncated", "refused", "failed", "timed_out")
	b.lines(panel{"Share that did not succeed", "Refused ones tried to do more than read.", "percentunit", 12},
		line{`sum by (outcome) (rate(` + queries + `{outcome=~"refused|failed|timed_out"}[])) / scalar(sum(rate(` + queries + `{}[])))`, "{{outcome}}"})

	b.row("How long they take")
	b.percentiles(panel{"Duration", "Of queries that were not refused.", "s", 12}, duration)
	b.heatmap(panel{"Every query by duration", "A second band is one kind of query that is slow.", "s", 12}, duration)

	b.row("Which tables")
	tableQueries, tableSeconds := inRangeBy("table", "analyst_warehouse_table_queries_total"), inRangeBy("table", "analyst_warehouse_table_query_seconds_total")
	b.ranking(panel{"Most queried", "Describe these first in the context. A worker counts 200 tables by name, and the rest as other.", "short", 8},
		"round("+tableQueries+")", "table")
	b.ranking(panel{"Most time", "A query's whole time counts toward each table that it reads.", "s", 8}, tableSeconds, "table")
	b.ranking(panel{"Slowest on average", "Candidates for an index or a summary table.", "s", 8}, tableSeconds+" / "+tableQueries, "table")

	b.row("What they return")
	b.perMinute(panel{title: "Notes by kind", about: "Many fan_out notes call for a metric definition; many no_such_value notes for ANALYZE.", width: 12}, notes, "code")
	b.heatmap(panel{"Every result by rows", "10,000 are kept at most.", "short", 12}, "analyst_warehouse_query_rows")

	b.row("Load on the warehouse")
	b.lines(panel{"Queries at once", "In flight includes those waiting for a connection. Far above running, the pool is too small.", "short", 12},
		line{"sum by (warehouse) (rate(" + duration + "_sum{}[]))", "{{warehouse}}: running, on average"},
		line{"sum by (warehouse) (analyst_warehouse_queries_in_flight{})", "{{warehouse}}: in flight"})
	b.perMinute(panel{title: "Probes", about: "The small queries that check a suspicion before a note is raised.", width: 12}, "analyst_warehouse_probes_total", "warehouse")
	return b
}
