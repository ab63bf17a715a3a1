package snowflake

import (
	"cmp"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/warehouse/remote"
)

// describeType takes a type's name in the protocol, and gives it the one that it has in SQL.
func describeType(name string, precision, scale int64) analyst.Column {
	column := analyst.Column{Type: strings.ToLower(name), Kind: analyst.KindOther}
	switch column.Type {
	case "fixed":
		column.Type = fmt.Sprintf("number(%d,%d)", precision, scale)
		column.Kind, column.Whole = analyst.KindNumber, scale == 0
	case "real":
		column.Type, column.Kind = "float", analyst.KindNumber
	case "decfloat":
		column.Kind = analyst.KindNumber
	case "text":
		column.Kind = analyst.KindText
	case "boolean":
		column.Kind = analyst.KindBoolean
	case "date":
		column.Kind = analyst.KindDate
	case "timestamp_ntz", "timestamp_ltz", "timestamp_tz":
		column.Kind = analyst.KindTimestamp
	case "time":
		column.Kind = analyst.KindTime
	}
	return column
}

// Describe implements remote.Engine.
func (e *engine) Describe(column *sql.ColumnType) analyst.Column {
	precision, scale, _ := column.DecimalSize()
	return describeType(column.DatabaseTypeName(), precision, scale)
}

// Encode implements remote.Encoder.
func (e *engine) Encode(value any, column analyst.Column) any {
	switch value := value.(type) {
	case time.Time:
		if column.Type == "timestamp_ltz" || column.Type == "timestamp_tz" {
			return remote.Instant(value)
		}
	case []byte:
		return remote.Binary(value)
	}
	return value
}

// Qualify implements remote.Engine. Only a table of another database has that in its name.
func (e *engine) Qualify(name sqltext.Tokens) string {
	last := len(name) - 1
	qualified := cmp.Or(stored(name.At(last-1)), *e.schema.Load()) + "." + stored(name[last])
	if database := stored(name.At(last - 2)); database != "" && database != e.database {
		return database + "." + qualified
	}
	return qualified
}
