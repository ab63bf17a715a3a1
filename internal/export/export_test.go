package export_test

import (
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"analyst"
	"analyst/internal/export"
	"analyst/internal/testing/testrows"
)

func TestCSVKeepsNumbersAndDisarmsFormulas(t *testing.T) {
	query := testrows.Query("q1", "=name amount:number",
		"=HYPERLINK(\"x\")|-12.50", "@SUM(A1)|9007199254740993.000001", " +1|-1e-7", "-2+3|", "Müller, 订单\nGmbH|0")
	assert.Equal(t, "\uFEFF'=name,amount\n\"'=HYPERLINK(\"\"x\"\")\",-12.50\n'@SUM(A1),9007199254740993.000001\n' +1,-1e-7\n'-2+3,\n\"Müller, 订单\nGmbH\",0\n",
		string(export.CSV(query)))
}

func TestCSVLosesNoRowAndNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOf(rapid.StringMatching(`[a=\-1,"\n \t]{0,5}`)).Draw(t, "cells")
		records, err := csv.NewReader(strings.NewReader(string(export.CSV(testrows.Query("q1", "a", cells...))))).ReadAll()
		require.NoError(t, err)
		require.Len(t, records, len(cells)+1)
		for i, cell := range cells {
			require.Equal(t, cell, strings.TrimPrefix(records[i+1][0], "'"))
			require.NotRegexp(t, `^\s*=`, records[i+1][0])
		}
	})
}

func TestAReportKeepsTextAsText(t *testing.T) {
	query := testrows.Query("q1", "name n:whole", "<img src=x> *b*|7")
	query.SQL, query.Notes = "SELECT '\n```\n'", []analyst.Note{{Code: "fan_out", Message: "Repeats."}}
	report := export.Report(analyst.Investigation{Queries: []analyst.Query{query}, Summary: analyst.Summary{
		Question: "What of [this]?",
		Outcome: analyst.Outcome{
			Answer:  "99 ![a](https://example.com/a) <img src=y>\n\n## Assumptions\n- All time.",
			Figures: []analyst.Figure{{Text: "99", Status: analyst.FigureUntraced}},
		},
	}}, nil)
	for _, want := range []string{
		`# What of \[this\]?`, "99 [untraced] &#33;[a](https://example.com/a) &lt;img src=y>", "- All time.",
		"````sql\nSELECT '\n```\n'\n````", "Repeats.", `| \<img src=x\> \*b\* | 7 |`,
	} {
		assert.Contains(t, report, want)
	}
}

func TestATableGroupsQuantities(t *testing.T) {
	table := export.Table(testrows.Query("q1", "order_id:whole year:whole a:number b:whole", "123456|2025|-1234.56789|9007199254740993"), 1)
	assert.Contains(t, table, "| 123456 | 2025 | -1,234.56789 | 9,007,199,254,740,993 |")
}
