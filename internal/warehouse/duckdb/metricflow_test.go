//go:build metricflow

package duckdb_test

import (
	"testing"

	"analyst/internal/semantic/semantictest"
)

func TestMetricFlowsCases(t *testing.T) {
	semantictest.MetricFlow(t, open(t, "duckdb://"+createDatabase(t, semantictest.Prepared(t, "tables.sql"))))
}
