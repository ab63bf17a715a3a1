package export_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst"
	"analyst/internal/export"
	"analyst/internal/testing/testrows"
)

func TestATableRoundsAMetricWithoutChangingWhatItSays(t *testing.T) {
	for _, c := range []struct {
		format      analyst.Format
		cells, want string
	}{
		{analyst.FormatNumber, "1111571.1500 635.9102688787185", "1,111,571.15 635.91"},
		{analyst.FormatNumber, "9007199254740993 3.000", "9,007,199,254,740,993 3"},
		{analyst.FormatNumber, "12.5 -0.00012345", "12.50 -0.000123"},
		{analyst.FormatNumber, "1.5e-05 NaN NULL", "0.000015 NaN NULL"},
		{"", "0.2500677616956687 1", "25.01% 100.00%"},
		{"", "0.999996", "99.9996%"},
		{"", "0.25 1.5", "0.25 1.50"},
		{analyst.FormatPercent, "0.25 15", "25% 1500%"},
	} {
		query := testrows.Query("q1", "value", strings.Fields(c.cells)...)
		query.Columns[0].Kind = analyst.KindNumber
		query.Metrics = []analyst.Metric{{Name: "value", Format: c.format}}
		_, cells, _ := strings.Cut(export.Table(query, 10), "---: |")
		assert.Equal(t, strings.Fields(c.want), strings.Fields(strings.ReplaceAll(cells, "|", "")), c.cells)
	}
}
