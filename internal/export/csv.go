// Package export writes results and investigations for use outside the product.
package export

import (
	"bytes"
	"encoding/csv"
	"regexp"

	"analyst"
)

var (
	formulaStart = regexp.MustCompile(`^([\t\r\n]|[\s\p{Z}]*[=+\-@＝＋－＠])`)
	negative     = regexp.MustCompile(`^-\p{Sc}?[\d,]*\.?\d+([eE][-+]?\d+)?$`)
)

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(cell string) string {
	if formulaStart.MatchString(cell) && !negative.MatchString(cell) {
		return "'" + cell
	}
	return cell
}

// CSV has every kept row of a query. NULL is an empty cell.
func CSV(query analyst.Query) []byte {
	text := bytes.NewBufferString("\uFEFF") // Without the mark, Excel does not read UTF-8.
	writer := csv.NewWriter(text)
	write := func(row analyst.Row) {
		record := make([]string, len(row))
		for i, cell := range row {
			if cell != nil {
				record[i] = inert(*cell)
			}
		}
		if len(record) == 1 && record[0] == "" {
			text.WriteString("\"\"\n") // Readers skip a blank line.
			return
		}
		_ = writer.Write(record) // A buffer takes everything.
		writer.Flush()
	}
	write(query.Header())
	for _, row := range query.Kept {
		write(row)
	}
	return text.Bytes()
}
