package blocks

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/slack-go/slack"
	tableast "github.com/yuin/goldmark/extension/ast"

	"analyst"
)

// Slack's limits on a table. Its header is one of the rows.
const (
	maxRows    = 100
	maxColumns = 20
)

// tableBytes is well under the 10,000 characters that Slack allows, to leave room for the text that follows.
const tableBytes = 5_000

type table struct {
	// rows start with the header, and have no more than maxColumns of the columns.
	rows       [][]string
	alignments []tableast.Alignment
}

func (p *prose) readTable(node *tableast.Table) table {
	t := table{alignments: node.Alignments}
	for row := node.FirstChild(); row != nil; row = row.NextSibling() {
		var cells []string
		for cell := row.FirstChild(); cell != nil && len(cells) < maxColumns; cell = cell.NextSibling() {
			text := analyst.OneLine(textOf(p.inline(cell, style{})))
			cells = append(cells, cmp.Or(text, " ")) // Slack refuses an empty cell.
		}
		t.rows = append(t.rows, cells)
	}
	return t
}

// writeTable leaves out whole rows and columns, never part of a cell, and says so.
func (p *prose) writeTable(t table) {
	p.hasTable = true
	sizes := t.rowSizes()
	if p.tablesAsText {
		sizes = t.lineSizes()
	}
	kept, bytes := 0, 0
	for kept < min(len(t.rows), maxRows) && bytes+sizes[kept] <= min(tableBytes, p.room()) {
		bytes += sizes[kept]
		kept++
	}

	switch {
	case kept == 0:
		p.isCut = true
		return
	case p.tablesAsText:
		p.code(strings.Join(t.lines()[:kept], "\n"))
	default:
		p.block(t.block(kept))
		p.used += bytes
		p.tablesAsText = true
	}

	if kept < len(t.rows) {
		p.remark(fmt.Sprintf("The first %d of the table's %d rows.", kept-1, len(t.rows)-1))
	}
	if len(t.alignments) > maxColumns {
		p.remark(fmt.Sprintf("The first %d of the table's %d columns.", maxColumns, len(t.alignments)))
	}
}

func (p *page) remark(text string) { p.line(run{text, style{Italic: true}}) }

func (t table) rowSizes() (sizes []int) {
	for _, row := range t.rows {
		sizes = append(sizes, len(strings.Join(row, "")))
	}
	return sizes
}

func (t table) lineSizes() (sizes []int) {
	for _, line := range t.lines() {
		sizes = append(sizes, len(line)+len("\n"))
	}
	return sizes
}

// lines are the rows as text, with their columns lined up.
func (t table) lines() []string {
	const padding = 2
	var text strings.Builder
	aligned := tabwriter.NewWriter(&text, 0, 0, padding, ' ', 0)
	for _, row := range t.rows[:min(len(t.rows), maxRows)] {
		fmt.Fprintln(aligned, strings.Join(row, "\t"))
	}
	_ = aligned.Flush() // A Builder never fails.
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func (t table) block(rows int) *slack.TableBlock {
	block := slack.NewTableBlock("")
	for _, row := range t.rows[:rows] {
		var cells []slack.TableCell
		for _, text := range row {
			cells = append(cells, slack.NewTableRawTextCell(text))
		}
		block.AddRow(cells...)
	}
	for _, alignment := range t.alignments[:min(len(t.alignments), maxColumns)] {
		setting := slack.ColumnSetting{Align: slack.ColumnAlignmentLeft, IsWrapped: true}
		if alignment == tableast.AlignRight {
			setting = slack.ColumnSetting{Align: slack.ColumnAlignmentRight}
		}
		block.ColumnSettings = append(block.ColumnSettings, setting)
	}
	return block
}
