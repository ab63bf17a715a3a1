package trino

import (
	"database/sql"
	"regexp"
	"strings"
	"time"

	client "github.com/trinodb/trino-go-client/trino"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/warehouse/remote"
)

var typeSize = regexp.MustCompile(`\([\d, ]+\)`)

func describeType(name string) analyst.Column {
	column := analyst.Column{Type: strings.ToLower(name), Kind: analyst.KindOther}
	switch typeSize.ReplaceAllString(column.Type, "") {
	case "tinyint", "smallint", "integer", "bigint":
		column.Kind, column.Whole = analyst.KindNumber, true
	case "decimal", "real", "double", "number":
		column.Kind = analyst.KindNumber
	case "varchar", "char":
		column.Kind = analyst.KindText
	case "boolean":
		column.Kind = analyst.KindBoolean
	case "date":
		column.Kind = analyst.KindDate
	case "timestamp", "timestamp with time zone":
		column.Kind = analyst.KindTimestamp
	case "time", "time with time zone":
		column.Kind = analyst.KindTime
	case "interval day to second", "interval year to month":
		column.Kind = analyst.KindInterval
	}
	return column
}

// Describe implements remote.Engine.
func (e *engine) Describe(column *sql.ColumnType) analyst.Column {
	return describeType(column.DatabaseTypeName())
}

// Encode implements remote.Encoder. What is nested becomes JSON.
func (e *engine) Encode(value any, column analyst.Column) any {
	switch value := value.(type) {
	case time.Time:
		if column.Type == "timestamp with time zone" {
			return remote.Instant(value)
		}
		if column.Type == "time with time zone" {
			return value.Format("15:04:05.999999999-07:00")
		}
	case []byte:
		return remote.Binary(value)
	}
	return withoutRows(value)
}

// withoutRows turns the client's rows, whose fields JSON cannot see, into lists.
func withoutRows(value any) any {
	switch value := value.(type) {
	case client.Row:
		fields := make([]any, value.Len())
		for i := range fields {
			fields[i] = withoutRows(value.Value(i))
		}
		return fields
	case []any:
		for i := range value {
			value[i] = withoutRows(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = withoutRows(value[key])
		}
	}
	return value
}

// Qualify implements remote.Engine. A table's name has three parts, and the first two are its schema.
func (e *engine) Qualify(name sqltext.Tokens) string {
	parts := []string{e.catalog, e.schema}[:max(0, 3-len(name))]
	for _, part := range name {
		parts = append(parts, strings.ToLower(part.Name()))
	}
	return strings.TrimLeft(strings.Join(parts, "."), ".")
}
