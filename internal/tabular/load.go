package tabular

import (
	"fmt"
	"strings"

	"analyst/internal/sqltext"
)

// ReadBufferBytes is how much of a file DuckDB is to read at a time. Its usual amount takes most of a child's memory.
const ReadBufferBytes = 4 << 20

// Select is DuckDB's query for the table's rows. An empty cell is NULL, unless it is in quotes.
func (t Table) Select() string {
	var types, values []string
	for i, column := range t.Columns {
		types = append(types, fmt.Sprintf("c%d: '%s'", i, column.Type))
		values = append(values, fmt.Sprintf("c%d AS %s", i, sqltext.Quote(`"`, column.Name)))
	}
	return fmt.Sprintf(`SELECT %s FROM read_csv(%s, columns = {%s, last: 'VARCHAR'}, auto_detect = false, `+
		`header = false, delim = ',', quote = '"', escape = '"', new_line = '\n', allow_quoted_nulls = false, `+
		`buffer_size = %d, max_line_size = %[4]d)`,
		strings.Join(values, ", "), sqltext.Quote("'", t.Path), strings.Join(types, ", "),
		max(ReadBufferBytes, t.LongestRow))
}
