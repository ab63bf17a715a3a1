package mysql

import (
	"cmp"
	"database/sql"
	"math/big"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/warehouse/remote"
)

func describeType(name string) analyst.Column {
	column := analyst.Column{Type: strings.ToLower(name), Kind: analyst.KindOther}
	switch strings.TrimPrefix(column.Type, "unsigned ") {
	case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit":
		column.Kind, column.Whole = analyst.KindNumber, true
	case "decimal", "float", "double":
		column.Kind = analyst.KindNumber
	case "char", "varchar", "tinytext", "text", "mediumtext", "longtext", "enum", "set":
		column.Kind = analyst.KindText
	case "date":
		column.Kind = analyst.KindDate
	case "datetime", "timestamp":
		column.Kind = analyst.KindTimestamp
	case "time":
		column.Kind = analyst.KindTime
	}
	return column
}

// Describe implements remote.Engine.
func (e *engine) Describe(column *sql.ColumnType) analyst.Column {
	return describeType(cmp.Or(column.DatabaseTypeName(), "unknown"))
}

// Encode implements remote.Encoder.
func (e *engine) Encode(value any, column analyst.Column) any {
	bytes, isBytes := value.([]byte)
	switch {
	case isBytes && column.Type == "bit":
		return new(big.Int).SetBytes(bytes).String()
	case isBytes && column.IsTemporal() && slices.Contains(bytes, '.'):
		return strings.TrimSuffix(strings.TrimRight(string(bytes), "0"), ".") // As other engines write a second.
	case isBytes && column.Kind == analyst.KindOther && column.Type != "json":
		return remote.Binary(bytes)
	}
	return value
}

// Qualify implements remote.Engine.
func (e *engine) Qualify(name sqltext.Tokens) string {
	qualified := name[len(name)-1].Name()
	if schema := cmp.Or(name.At(len(name)-2).Name(), e.settings.client.DBName); schema != "" {
		qualified = schema + "." + qualified
	}
	if known := e.server.Load(); known != nil && known.lowerNames {
		return strings.ToLower(qualified)
	}
	return qualified
}
