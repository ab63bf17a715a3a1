//go:build engines

package trino_test

import (
	"fmt"
	"testing"

	"analyst/internal/semantic/semantictest"
	"analyst/internal/sqltext"
	"analyst/internal/testing/enginetest"
	"analyst/internal/warehouse/trino"
)

var unpacking = enginetest.Unpacking{
	From: func(json string) string {
		return "unnest(CAST(JSON " + sqltext.Quote("'", json) + " AS array(array(varchar)))) AS unpacked (r)"
	},
	Field: func(place int, columnType string) string {
		return fmt.Sprintf("CAST(r[%d] AS %s)", place+1, columnType)
	},
}

func TestTheDemosMetrics(t *testing.T) {
	t.Parallel()
	semantictest.Demo(t, trino.Made(t, unpacking.Statements(semantictest.DemoTables())))
}
