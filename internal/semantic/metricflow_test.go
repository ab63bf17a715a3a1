//go:build metricflow

package semantic_test

import (
	"testing"

	"analyst/internal/semantic/semantictest"
)

func TestMetricFlowsCases(t *testing.T) {
	semantictest.MetricFlow(t, onPostgres(t, semantictest.Prepared(t, "tables.sql")))
}

func TestRandomQueriesGiveMetricFlowsRows(t *testing.T) {
	on := onPostgres(t, semantictest.Prepared(t, "tables.sql"))
	semantictest.Compare(t, on, "measures", semantictest.Cases(t, "random.json"))
}
