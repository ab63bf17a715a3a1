package gym

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"analyst"
)

const (
	shownRows      = 50
	shownBytes     = 16 << 10
	shownCellBytes = 200
)

// show writes a result as a text table, and returns the query with only the rows and text that the table has.
func show(query analyst.Query) (string, analyst.Query) {
	var text strings.Builder
	write := func(row analyst.Row) (written analyst.Row) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = strings.Clone(analyst.Clip(analyst.OneLine(*cmp.Or(cell, new("NULL"))), shownCellBytes))
			// Thirteen digits hide the dust that summing floats leaves.
			if value, err := strconv.ParseFloat(cells[i], 64); err == nil && isFraction(query.Columns[i]) && len(cells[i]) > 15 {
				cells[i] = strconv.FormatFloat(value, 'g', 13, 64)
			}
			written = append(written, &cells[i])
		}
		text.WriteString(strings.Join(cells, " | ") + "\n")
		return written
	}
	write(query.Header())
	rows := query.Rows
	query.Rows, query.Kept = nil, nil
	for _, row := range rows[:min(shownRows, len(rows))] {
		if text.Len() < shownBytes {
			query.Rows = append(query.Rows, write(row))
		}
	}
	if len(query.Rows) < query.RowCount {
		fmt.Fprintf(&text, "(first %d of %s)", len(query.Rows), query.CountRows())
	} else {
		fmt.Fprintf(&text, "(%s)", query.CountRows())
	}
	return text.String(), query
}

func isFraction(column analyst.Column) bool { return column.IsNumeric() && !column.Whole }
