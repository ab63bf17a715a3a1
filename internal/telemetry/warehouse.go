package telemetry

import (
	"context"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"analyst"
)

// mostTables is how many tables a process counts by name.
const mostTables = 200

type warehouseMetrics struct {
	queries, notes, tableQueries, tableSeconds, probes *prometheus.CounterVec
	queryDuration, rows                                *prometheus.HistogramVec
	inFlight                                           *prometheus.GaugeVec
	tables                                             *firstValues
}

func (t *Telemetry) newWarehouseMetrics() warehouseMetrics {
	return warehouseMetrics{
		queries:       t.counter("analyst_warehouse_queries_total", "Queries, by how they ended.", "warehouse", "outcome"),
		notes:         t.counter("analyst_warehouse_query_notes_total", "Warnings on queries that ran.", "warehouse", "code"),
		tableQueries:  t.counter("analyst_warehouse_table_queries_total", "Queries that read a table.", "warehouse", "table"),
		tableSeconds:  t.counter("analyst_warehouse_table_query_seconds_total", "Time of the queries that read a table.", "warehouse", "table"),
		probes:        t.counter("analyst_warehouse_probes_total", "The small queries behind notes, which no other metric counts.", "warehouse"),
		queryDuration: t.histogram("analyst_warehouse_query_duration_seconds", "Time in the warehouse, of queries that were not refused.", quickSeconds, "warehouse"),
		rows:          t.histogram("analyst_warehouse_query_rows", "Rows kept of a result.", []float64{0, 1, 10, 100, 1000, analyst.MaxKeptRows}, "warehouse"),
		inFlight: promauto.With(t.registry).NewGaugeVec(prometheus.GaugeOpts{
			Name: "analyst_warehouse_queries_in_flight", Help: "Queries that are running, or waiting for a connection.",
		}, []string{"warehouse"}),
		tables: &firstValues{limit: mostTables, known: map[string]bool{}},
	}
}

// AddWarehouse starts a warehouse's series at zero.
func (t *Telemetry) AddWarehouse(name string) {
	for _, outcome := range []string{"ok", "truncated", "refused", "failed", "timed_out"} {
		t.queries.WithLabelValues(name, outcome)
	}
	for _, code := range []string{
		"fan_out", "no_such_value", "integer_division", "cuts_last_day", "unequal_periods",
		"whole_periods", "offset_before_start", "not_searched",
		"null_values", "number_as_date", "partial_period", "not_additive",
	} {
		t.notes.WithLabelValues(name, code)
	}
	t.probes.WithLabelValues(name)
	t.queryDuration.WithLabelValues(name)
	t.rows.WithLabelValues(name)
	t.inFlight.WithLabelValues(name)
}

// Query observes a query while it runs, until the function that it returns is called.
func (t *Telemetry) Query(ctx context.Context, warehouse string) (end func(analyst.Query, error)) {
	t.inFlight.WithLabelValues(warehouse).Inc()
	_, span := t.tracer.Start(ctx, "query", trace.WithSpanKind(trace.SpanKindClient))
	return func(query analyst.Query, err error) {
		t.inFlight.WithLabelValues(warehouse).Dec()
		span.SetAttributes(attribute.String("analyst.warehouse", warehouse), attribute.Int("db.response.returned_rows", query.RowCount))
		if query.Error != nil {
			err = query.Error // Its tables may be any text.
		} else {
			span.SetAttributes(attribute.StringSlice("analyst.tables", query.Tables))
		}
		endSpan(span, err)
	}
}

// Probe is Query for one of the small queries behind notes.
func (t *Telemetry) Probe(ctx context.Context, warehouse string) (end func(analyst.Query, error)) {
	t.probes.WithLabelValues(warehouse).Inc()
	_, span := t.tracer.Start(ctx, "probe", trace.WithSpanKind(trace.SpanKindClient))
	return func(_ analyst.Query, err error) { endSpan(span, err) }
}

// Saved counts a step's tool call and query.
func (t *Telemetry) Saved(warehouse string, step analyst.Step) {
	if step.Call != nil {
		tool := step.Call.Tool
		if !slices.Contains(tools, tool) {
			tool = "other" // A model can make up names.
		}
		t.toolCalls.WithLabelValues(tool).Inc()
	}
	query := step.Query
	if query == nil {
		return
	}
	outcome, seconds := queryOutcome(query), float64(query.DurationMS)/1000
	if t.queries.WithLabelValues(warehouse, outcome).Inc(); outcome != "refused" {
		t.queryDuration.WithLabelValues(warehouse).Observe(seconds)
	}
	if query.Error == nil {
		t.rows.WithLabelValues(warehouse).Observe(float64(query.RowCount))
	} else if !query.TimedOut {
		return // Its tables may not exist.
	}
	for _, note := range query.Notes {
		t.notes.WithLabelValues(warehouse, note.Code).Inc()
	}
	for _, table := range query.Tables {
		table = t.tables.of(analyst.Storable(table))
		t.tableQueries.WithLabelValues(warehouse, table).Inc()
		t.tableSeconds.WithLabelValues(warehouse, table).Add(seconds)
	}
}

func queryOutcome(query *analyst.Query) string {
	switch {
	case query.TimedOut:
		return "timed_out"
	case query.Truncated:
		return "truncated"
	case query.Error == nil:
		return "ok"
	case query.Error.Code == analyst.CodeQueryRefused:
		return "refused"
	}
	return "failed"
}
