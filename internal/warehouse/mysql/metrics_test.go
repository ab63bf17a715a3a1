//go:build engines

package mysql_test

import (
	"fmt"
	"testing"

	"analyst/internal/semantic/semantictest"
	"analyst/internal/sqltext"
	"analyst/internal/testing/enginetest"
	"analyst/internal/warehouse/mysql"
)

var unpacking = enginetest.Unpacking{
	From: func(json string) string {
		rows := sqltext.Syntax{BackslashEscapes: true}.Literal(json)
		return "json_table(" + rows + ", '$[*]' COLUMNS (r json PATH '$')) AS unpacked"
	},
	Field: func(place int, _ string) string { return fmt.Sprintf("json_value(r, '$[%d]')", place) },
}

func TestTheDemosMetrics(t *testing.T) {
	mysql.OnBoth(t, unpacking.Statements(semantictest.DemoTables()), semantictest.Demo)
}
