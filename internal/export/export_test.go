package export_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"iter"
	"slices"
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
		asCSV(t, query))
}

func TestCSVLosesNoRowAndNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := rapid.SliceOf(rapid.StringMatching(`[a=\-1,"\n \t]{0,5}`)).Draw(t, "cells")
		records, err := csv.NewReader(strings.NewReader(asCSV(t, testrows.Query("q1", "a", cells...)))).ReadAll()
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
	query.Checks, query.ChecksReason = analyst.ChecksPartial, "a probe of <b> ran out of time"
	var report strings.Builder
	require.NoError(t, export.Report(&report, analyst.Investigation{Queries: []analyst.Query{query}, Summary: analyst.Summary{
		Question: "What of [this]?",
		Outcome: analyst.Outcome{
			Answer:  "99 ![a](https://example.com/a) <img src=y>\n\n## Assumptions\n- All time.",
			Figures: []analyst.Figure{{Text: "99", Status: analyst.FigureUntraced}},
		},
	}}, nil, nil))
	for _, want := range []string{
		`# What of \[this\]?`, "99 [untraced] &#33;[a](https://example.com/a) &lt;img src=y>", "- All time.",
		"````sql\nSELECT '\n```\n'\n````", "Repeats.", `| \<img src=x\> \*b\* | 7 |`,
		`> Only partly checked: a probe of \<b\> ran out of time.`,
	} {
		assert.Contains(t, report.String(), want)
	}
}

func TestATableGroupsQuantities(t *testing.T) {
	table := export.Table(testrows.Query("q1", "order_id:whole year:whole a:number b:whole", "123456|2025|-1234.56789|9007199254740993"), 1)
	assert.Contains(t, table, "| 123456 | 2025 | -1,234.56789 | 9,007,199,254,740,993 |")
}

func asCSV(t require.TestingT, query analyst.Query) string {
	var text strings.Builder
	require.NoError(t, export.CSV(&text, query, slices.Values(query.Kept)))
	return text.String()
}

func TestStreamedJSONIsThatOfTheWholeInvestigation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.SampledFrom([]string{"", "7", "\x00\"<\\", strings.Repeat("é😀 long text\n", 20_000)})
		whole := analyst.NewInvestigation(analyst.Summary{ID: "1"}, nil)
		held := whole
		for i := range rapid.IntRange(1, 3).Draw(t, "queries") {
			query := testrows.Query(fmt.Sprint(i), "a", rapid.SliceOfN(cell, 0, 3).Draw(t, "cells")...)
			whole.Queries = append(whole.Queries, query)
			query.Abridge()
			held.Queries = append(held.Queries, query)
		}
		source := func(id string, use func(iter.Seq[analyst.Row]) error) error {
			return use(slices.Values(whole.Queries[id[0]-'0'].Rows))
		}
		var streamed bytes.Buffer
		require.NoError(t, export.InvestigationJSON(&streamed, held, source))
		want, err := json.Marshal(whole)
		require.NoError(t, err)
		require.JSONEq(t, string(want), streamed.String())
	})
}
