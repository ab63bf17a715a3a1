package snowflake

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"analyst"
	"analyst/internal/warehouse/remote"
)

// showLimit is the number of rows at which a SHOW fails, or leaves out the rest.
const showLimit = 10_000

// scope is the parts of the name of the database, of a schema or of a table.
type scope []string

func (s scope) String() string {
	var quoted []string
	for _, part := range s {
		quoted = append(quoted, quote(part))
	}
	return []string{"DATABASE ", "SCHEMA ", "TABLE "}[len(s)-1] + strings.Join(quoted, ".")
}

// show asks for a whole scope at once, and part by part if that is too much.
func (w *Warehouse) show(ctx context.Context, what string, in scope) (rows []remote.Record, err error) {
	err = w.Each(ctx, "SHOW "+what+" IN "+in.String(), func(row remote.Record) { rows = append(rows, row) })
	isTooMuch := len(rows) == showLimit || analyst.CodeOf(err) == analyst.CodeQueryFailed
	hasParts := len(in) == 1 && what != "SCHEMAS" || len(in) == 2 && what == "COLUMNS"
	if !isTooMuch || !hasParts {
		return rows, err
	}

	parts, err := w.show(ctx, []string{"SCHEMAS", "OBJECTS"}[len(in)-1], in)
	rows = nil
	for _, part := range parts {
		if err == nil && part["name"] != "INFORMATION_SCHEMA" {
			var more []remote.Record
			more, err = w.show(ctx, what, append(slices.Clip(in), part["name"]))
			rows = append(rows, more...)
		}
	}
	return rows, err
}

// CatalogVersion implements warehouse.Warehouse. It misses a change of columns, unless their table is made anew.
func (w *Warehouse) CatalogVersion(ctx context.Context) (string, error) {
	rows, err := w.show(ctx, "OBJECTS", scope{w.engine.database})
	var facts []string
	for _, row := range rows {
		if row["schema_name"] != "INFORMATION_SCHEMA" {
			facts = append(facts, row["schema_name"]+"."+row["name"]+" "+row["created_on"]+" "+row["comment"])
		}
	}
	return remote.Version(facts), remote.CatalogError(err)
}

// Catalog implements warehouse.Warehouse.
func (w *Warehouse) Catalog(ctx context.Context) ([]analyst.Table, error) {
	found := remote.Tables{}
	for _, part := range []struct {
		what string
		add  func(remote.Tables, []remote.Record)
	}{
		{"OBJECTS", addTables}, {"COLUMNS", addColumns},
		{"PRIMARY KEYS", addUniqueKeys}, {"UNIQUE KEYS", addUniqueKeys}, {"IMPORTED KEYS", addForeignKeys},
	} {
		rows, err := w.show(ctx, part.what, scope{w.engine.database})
		isOnlyHints := strings.HasSuffix(part.what, "KEYS") && analyst.CodeOf(err) == analyst.CodeQueryFailed
		if err != nil && !isOnlyHints {
			return nil, remote.CatalogError(err)
		}
		part.add(found, rows)
	}

	tables := found.Sorted()
	w.sampler.Describe(ctx, tables)
	return tables, context.Cause(ctx)
}

func addTables(tables remote.Tables, rows []remote.Record) {
	for _, row := range rows {
		table := analyst.Table{Schema: row["schema_name"], Name: row["name"], Description: row["comment"], Kind: "view"}
		table.SQLName = quote(table.Schema) + "." + quote(table.Name)
		if !strings.Contains(row["kind"], "VIEW") {
			table.Kind, table.RowEstimate = "table", row.Count("rows")
		}
		if table.Schema != "INFORMATION_SCHEMA" {
			tables.Add(table)
		}
	}
}

func addColumns(tables remote.Tables, rows []remote.Record) {
	for _, row := range rows {
		var declared struct {
			Type             string
			Precision, Scale int64
		}
		_ = json.Unmarshal([]byte(row["data_type"]), &declared) // It is then of no known kind.
		described := describeType(declared.Type, declared.Precision, declared.Scale)
		if table := tables.Find(row["schema_name"], row["table_name"]); table != nil {
			table.Columns = append(table.Columns, analyst.TableColumn{
				Name: row["column_name"], SQLName: quote(row["column_name"]), Description: row["comment"],
				Type: described.Type, Kind: described.Kind, Nullable: row["null?"] == "true",
			})
		}
	}
}

// keysIn groups rows by the columns that name their key, and puts each key's in order.
func keysIn(rows []remote.Record, schema, table, name string) (keys [][]remote.Record) {
	byKey := map[string][]remote.Record{}
	for _, row := range rows {
		key := fmt.Sprintf("%q", []string{row[schema], row[table], row[name]})
		byKey[key] = append(byKey[key], row)
	}
	place := func(row remote.Record) int {
		place, _ := strconv.Atoi(row["key_sequence"])
		return place
	}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		slices.SortStableFunc(byKey[key], func(a, b remote.Record) int { return place(a) - place(b) })
		keys = append(keys, byKey[key])
	}
	return keys
}

func addUniqueKeys(tables remote.Tables, rows []remote.Record) {
	for _, columns := range keysIn(rows, "schema_name", "table_name", "constraint_name") {
		key := remote.Key{Table: tables.Find(columns[0]["schema_name"], columns[0]["table_name"])}
		for _, column := range columns {
			key.Columns = append(key.Columns, column["column_name"])
		}
		key.Declare()
	}
}

func addForeignKeys(tables remote.Tables, rows []remote.Record) {
	for _, columns := range keysIn(rows, "fk_schema_name", "fk_table_name", "fk_name") {
		first := columns[0]
		key := remote.Key{Table: tables.Find(first["fk_schema_name"], first["fk_table_name"])}
		if first["pk_database_name"] == first["fk_database_name"] {
			key.Parent = tables.Find(first["pk_schema_name"], first["pk_table_name"])
		}
		for _, column := range columns {
			key.Columns = append(key.Columns, column["fk_column_name"])
			key.References = append(key.References, column["pk_column_name"])
		}
		key.Declare()
	}
}

// readDates asks for each date's least and greatest value, which Snowflake has in its metadata.
func (w *Warehouse) readDates(ctx context.Context, sample *remote.Sample) {
	var list []string
	for i, column := range sample.Dates() {
		list = append(list, fmt.Sprintf("min(%s) AS first_%d, max(%[1]s) AS last_%[2]d", column.SQLName, i))
	}
	if len(list) == 0 {
		return
	}
	_ = w.Each(ctx, "SELECT "+strings.Join(list, ", ")+" FROM "+sample.Table.SQLName, func(row remote.Record) {
		for i, column := range sample.Dates() {
			sample.AddDays(column, row[fmt.Sprint("first_", i)], row[fmt.Sprint("last_", i)])
		}
	})
}
