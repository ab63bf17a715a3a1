//go:build metricflow

package duckdb_test

import (
	"testing"

	"analyst/internal/semantic/semantictest"
)

func TestMetricFlowsCases(t *testing.T) {
	// A user has two visits at one time, and the reference's first_value may take either. Ours takes the same on
	// every engine, which is the one that the reference happens to take on PostgreSQL.
	const tied = "conversion_rate_metric_with_dimension"
	semantictest.MetricFlow(t, open(t, "duckdb://"+createDatabase(t, semantictest.Prepared(t, "tables.sql"))), tied)
}
