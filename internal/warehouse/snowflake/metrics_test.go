//go:build engines

package snowflake_test

import (
	"fmt"
	"testing"

	"analyst/internal/semantic/semantictest"
	"analyst/internal/sqltext"
	"analyst/internal/testing/enginetest"
	"analyst/internal/warehouse/snowflake"
)

var unpacking = enginetest.Unpacking{
	From: func(json string) string {
		return "TABLE(flatten(input => parse_json(" + sqltext.Syntax{BackslashEscapes: true}.Literal(json) + ")))"
	},
	Field: func(place int, columnType string) string {
		return fmt.Sprintf("CAST(value[%d]::varchar AS %s)", place, columnType)
	},
}

func TestTheDemosMetrics(t *testing.T) {
	semantictest.Demo(t, snowflake.Made(t, unpacking.Statements(semantictest.DemoTables())))
}
