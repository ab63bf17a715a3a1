//go:build engines

package enginetest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"analyst/internal/local/demo"
)

// Unpacking is how an engine reads rows from JSON, which it does far faster than it parses as many VALUES.
type Unpacking struct {
	// From is given a list of rows, each a list of strings and nulls. It returns what follows FROM.
	From func(json string) string
	// Field is the value of a row's field, counted from 0, for a column of a type.
	Field func(place int, columnType string) string
}

// rowsAtOnce keeps a statement within Trino's limit of a million characters.
const rowsAtOnce = 4000

var (
	columnDefinition = regexp.MustCompile(`(?:^|,)\s*([a-z]\w*) (\w+(?:\([\d,]+\))?)`)
	portableTypes    = strings.NewReplacer("text", "varchar(200)", "numeric", "decimal", "timestamptz", "timestamp")
	timeInUTC        = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[T ]([\d:]+)(?:Z|\+00)?$`)
)

// Statements create and fill some tables. The semicolons between them are their only ones.
func (u Unpacking) Statements(tables []demo.Table) string {
	var statements []string
	for _, table := range tables {
		var columns, fields []string
		for i, match := range columnDefinition.FindAllStringSubmatch(table.Columns, -1) {
			columnType := portableTypes.Replace(match[2])
			columns, fields = append(columns, match[1]+" "+columnType), append(fields, u.Field(i, columnType))
		}
		columns[0] += " PRIMARY KEY"
		statements = append(statements, fmt.Sprintf("CREATE TABLE %s (%s)", table.Name, strings.Join(columns, ", ")))
		for rows := range slices.Chunk(table.Rows, rowsAtOnce) {
			statements = append(statements,
				fmt.Sprintf("INSERT INTO %s SELECT %s FROM %s", table.Name, strings.Join(fields, ", "), u.From(asJSON(rows))))
		}
	}
	return strings.Join(statements, ";")
}

func asJSON(rows [][]any) string {
	texts := make([][]any, len(rows))
	for i, row := range rows {
		for _, value := range row {
			switch value {
			case nil:
			case true:
				value = "1"
			case false:
				value = "0"
			default:
				value = timeInUTC.ReplaceAllString(fmt.Sprint(value), "$1 $2")
			}
			texts[i] = append(texts[i], value)
		}
	}
	encoded, _ := json.Marshal(texts) // They are strings.
	return strings.ReplaceAll(string(encoded), ";", `\u003b`)
}
