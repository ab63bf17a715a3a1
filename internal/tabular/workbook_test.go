package tabular

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

type book struct {
	*excelize.File
	t *testing.T
}

func newBook(t *testing.T, rows ...[]any) book {
	b := book{excelize.NewFile(), t}
	b.fill("Sheet1", rows...)
	return b
}

func (b book) fill(sheet string, rows ...[]any) {
	_, err := b.NewSheet(sheet)
	require.NoError(b.t, err)
	for i, row := range rows {
		require.NoError(b.t, b.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
}

func (b book) format(cell, code string) {
	style, err := b.NewStyle(&excelize.Style{CustomNumFmt: &code})
	require.NoError(b.t, err)
	require.NoError(b.t, b.SetCellStyle("Sheet1", cell, cell, style))
}

func (b book) read() []Table {
	content, err := b.WriteToBuffer()
	require.NoError(b.t, err)
	tables, err := ReadWorkbook(sectionOf(content.String()), b.t.TempDir(), 1<<20)
	require.NoError(b.t, err)
	return tables
}

func TestAFormatHidesNothingOfANumber(t *testing.T) {
	b := newBook(t,
		[]any{"rounded", "percent", "noise", "zip", "days", "month", "clock", "at", "paid"},
		[]any{1234.567, 0.125, 0.30000000000000004, 501, 12, 45658, 1.5, time.Date(2025, 1, 31, 10, 0, 1, 0, time.UTC), true})
	for cell, code := range map[string]string{
		"A2": `[Red]#,##0,"k"`, "B2": "0%", "D2": "00000", "E2": `0 "days"`, "F2": "[$-409]mmm-yy", "G2": "[h]:mm",
	} {
		b.format(cell, code)
	}
	assert.Equal(t, "rounded:DECIMAL(18,3) percent:DECIMAL(18,3) noise:DECIMAL(18,1) zip days:BIGINT month:DATE clock "+
		"at:TIMESTAMP paid:BOOLEAN / 1234.567|0.125|0.3|00501|12|2025-01-01|36:00:00|2025-01-31 10:00:01|true",
		written(t, b.read()[0]))

	require.NoError(t, b.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}))
	assert.Contains(t, written(t, b.read()[0]), "|2029-01-02|")
}

func TestMergedLabelsFormulasAndHiddenRows(t *testing.T) {
	b := newBook(t,
		[]any{"region", "units", "double", "fee"},
		[]any{"North", 1, nil, 9}, []any{nil, 2}, []any{"South", 4}, []any{"Ukupno"})
	require.NoError(t, b.MergeCell("Sheet1", "A2", "A3"))
	require.NoError(t, b.MergeCell("Sheet1", "D2", "D3"))
	require.NoError(t, b.SetRowVisible("Sheet1", 4, false))
	for cell, formula := range map[string]string{"C2": "B2*2", "C3": "B3*2", "C4": "NOSUCH(B4)", "B5": "SUM(B2:B4)"} {
		require.NoError(t, b.SetCellFormula("Sheet1", cell, formula))
	}

	table := b.read()[0]
	assert.Equal(t, "region units:BIGINT double:BIGINT fee:BIGINT / North|1|2|9 / North|2|4| / South|4||", written(t, table))
	assert.Contains(t, remarksOf(table, false), `totals of the other rows: row 5, "Ukupno 7"`)
	for _, says := range []string{"included here: row 4", "calculated here", "first of them only: row 2", notCalculated} {
		assert.Contains(t, remarksOf(table, true), says)
	}
}

func TestSheetsAreNamedOnlyIfSeveralHoldTables(t *testing.T) {
	b := newBook(t, []any{"Read this first"}, []any{"All in euros."})
	b.fill("Q1 (plan)", []any{"a", "n"}, []any{"x", 1})
	b.fill("Empty")
	assert.Equal(t, []string{"book_sheet1", "book"}, TableNames("book", b.read()))

	b.fill("Q2", []any{"a", "n"}, []any{"x", 1})
	assert.Equal(t, []string{"book_sheet1", "book_q1_plan", "book_q2"}, TableNames("book", b.read()))
}

func TestCellsThatShareOneLongStringCountTowardTheLimit(t *testing.T) {
	b := newBook(t, slices.Repeat([][]any{{strings.Repeat("x", 30_000)}}, 40)...)
	content, err := b.WriteToBuffer()
	require.NoError(t, err)
	_, err = ReadWorkbook(sectionOf(content.String()), t.TempDir(), 1<<20)
	assert.ErrorContains(t, err, "unpacks to more than the limit of 1 MB")
}
