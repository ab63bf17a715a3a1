package postgres

import (
	"cmp"
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"analyst"
)

// kinds has the types whose category does not settle their kind. Money and OIDs, for one, are no plain numbers.
var kinds = map[string]analyst.Kind{
	"int2": analyst.KindNumber, "int4": analyst.KindNumber, "int8": analyst.KindNumber,
	"numeric": analyst.KindNumber, "float4": analyst.KindNumber, "float8": analyst.KindNumber,
	"text": analyst.KindText, "varchar": analyst.KindText, "bpchar": analyst.KindText, "name": analyst.KindText,
	"bool": analyst.KindBoolean, "date": analyst.KindDate, "interval": analyst.KindInterval,
	"timestamp": analyst.KindTimestamp, "timestamptz": analyst.KindTimestamp,
	"time": analyst.KindTime, "timetz": analyst.KindTime,
}

// describeType takes a type's name in pg_type, and whether its category is that of strings or of enums.
func describeType(name string, isText bool) analyst.Column {
	column := analyst.Column{Type: name, Kind: cmp.Or(kinds[name], analyst.KindOther)}
	if isText {
		column.Kind = analyst.KindText
	}
	column.Whole = column.IsNumeric() && strings.HasPrefix(name, "int")
	return column
}

func (w *Warehouse) columns(ctx context.Context, conn *pgx.Conn, fields []pgconn.FieldDescription) ([]analyst.Column, error) {
	columns := make([]analyst.Column, len(fields))
	for i, field := range fields {
		column, err := w.lookUpType(ctx, conn, field.DataTypeOID)
		if err != nil {
			return nil, err
		}
		column.Name = readable(field.Name)
		columns[i] = column
	}
	return columns, nil
}

func (w *Warehouse) lookUpType(ctx context.Context, conn *pgx.Conn, oid uint32) (analyst.Column, error) {
	if builtIn, ok := conn.TypeMap().TypeForOID(oid); ok {
		return describeType(builtIn.Name, false), nil
	}
	if known, ok := w.ownTypes.Load(oid); ok {
		return known.(analyst.Column), nil
	}
	if conn.IsClosed() {
		return describeType("unknown", false), nil // The result was too large to be read to its end.
	}
	var name string
	var isText bool
	row := conn.QueryRow(ctx, "SELECT typname, typcategory IN ('S', 'E') FROM pg_type WHERE oid = $1", oid)
	if err := row.Scan(&name, &isText); err != nil {
		return analyst.Column{}, err
	}
	column := describeType(name, isText)
	w.ownTypes.Store(oid, column)
	return column, nil
}
