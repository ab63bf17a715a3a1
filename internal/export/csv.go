// Package export writes results and investigations for use outside the product.
package export

import (
	"bufio"
	"encoding/csv"
	"io"
	"iter"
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

// CSV writes a query's header, and then rows. NULL is an empty cell.
func CSV(to io.Writer, query analyst.Query, rows iter.Seq[analyst.Row]) error {
	out := bufio.NewWriterSize(to, pieceBytes)
	records := csv.NewWriter(out) // It shares the buffer, which keeps its first error.
	write := func(row analyst.Row) error {
		record := make([]string, len(row))
		for i, cell := range row {
			if cell != nil {
				record[i] = inert(*cell)
			}
		}
		if len(record) == 1 && record[0] == "" {
			_, err := out.WriteString("\"\"\n") // Readers skip a blank line.
			return err
		}
		return records.Write(record)
	}

	_, _ = out.WriteString("\uFEFF") // Without the mark, Excel does not read UTF-8.
	if err := write(query.Header()); err != nil {
		return err
	}
	for row := range rows {
		if err := write(row); err != nil {
			return err
		}
	}
	return out.Flush()
}
