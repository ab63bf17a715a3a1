package duckdb

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"analyst"
	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
)

const (
	tablesSQL = `SELECT schema_name, table_name, 'table', comment, estimated_size, database_name FROM duckdb_tables()
		WHERE NOT internal
		UNION ALL SELECT schema_name, view_name, 'view', comment, NULL, database_name FROM duckdb_views()
		WHERE NOT internal ORDER BY 1, 2`
	columnsSQL = `SELECT schema_name, table_name, column_name, data_type, is_nullable, comment FROM duckdb_columns()
		WHERE NOT internal ORDER BY 1, 2, column_index`
	keysSQL = `SELECT schema_name, table_name, to_json(constraint_column_names), referenced_table,
		to_json(referenced_column_names) FROM duckdb_constraints()
		WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE', 'FOREIGN KEY')
		ORDER BY constraint_type <> 'PRIMARY KEY', constraint_index`
)

const (
	// sampleRows are read from each end of a table.
	sampleRows = 1000
	// sampledColumns and sampledTables bound the time that samples take.
	sampledColumns = 200
	sampledTables  = 500
)

// readCatalog describes the database that a child has open.
func readCatalog(ctx context.Context, child *sandbox.Child) ([]analyst.Table, error) {
	var rows [3][][]string
	for i, sql := range []string{tablesSQL, columnsSQL, keysSQL} {
		var err error
		if rows[i], err = fetch(ctx, child, sql); err != nil {
			return nil, err
		}
	}
	tables, byName := make([]analyst.Table, len(rows[0])), map[[2]string]*analyst.Table{}
	for i, row := range rows[0] {
		tables[i], byName[[2]string(row)] = tableOf(row), &tables[i]
	}
	for _, row := range rows[1] {
		if t := byName[[2]string(row)]; t != nil {
			t.Columns = append(t.Columns, columnOf(row[2], row[3], row[4] == "true", row[5]))
		}
	}
	for _, row := range rows[2] {
		if err := addKey(byName[[2]string(row)], row[2], row[3], row[4]); err != nil {
			return nil, err
		}
	}

	for i := range tables[:min(len(tables), sampledTables)] {
		if tables[i].Kind != "table" {
			continue // Its values could cost as much as any query.
		}
		// A table is worth more than its samples, but a child that has ended has no more to give.
		if err := sample(ctx, child, &tables[i]); err != nil && !errors.As(err, new(sandbox.Failure)) {
			return nil, err
		}
	}
	return tables, nil
}

func tableOf(row []string) analyst.Table {
	schema, name, database := row[0], row[1], row[5]
	t := analyst.Table{Schema: schema, Name: name, Kind: row[2], Description: row[3], Columns: []analyst.TableColumn{}}
	t.SQLName = sqlName(schema) + "." + sqlName(name)
	if strings.EqualFold(schema, database) {
		t.SQLName = sqlName(database) + "." + t.SQLName // DuckDB could not tell which of the two is meant.
	}
	if count, err := strconv.ParseInt(row[4], 10, 64); err == nil {
		t.RowEstimate = &count
	}
	return t
}

func columnOf(name, sqlType string, isNullable bool, comment string) analyst.TableColumn {
	kind, _ := kindOf(sqlType)
	return analyst.TableColumn{
		Name: name, SQLName: sqlName(name), Type: typeName(sqlType), Kind: kind,
		Nullable: isNullable, Description: comment,
	}
}

func addKey(t *analyst.Table, encodedColumns, target, encodedReferences string) error {
	var key analyst.ForeignKey
	if err := json.Unmarshal([]byte(encodedColumns), &key.Columns); err != nil || t == nil {
		return err
	}
	if target == "" {
		t.AddUniqueKey(key.Columns)
		return nil
	}
	key.Table = t.Schema + "." + target // DuckDB has no key across schemas.
	err := json.Unmarshal([]byte(encodedReferences), &key.References)
	t.AddForeignKey(key)
	return err
}

// sample takes texts from the ends of a table, and the range of dates from all of it, which DuckDB has at hand.
func sample(ctx context.Context, child *sandbox.Child, t *analyst.Table) error {
	var texts, dates []*analyst.TableColumn
	var shortTexts, ranges []string
	for i := range t.Columns[:min(len(t.Columns), sampledColumns)] {
		switch column := &t.Columns[i]; column.Kind {
		case analyst.KindText:
			texts = append(texts, column)
			// The mark tells an empty text from NULL.
			shortTexts = append(shortTexts,
				fmt.Sprintf("'=' || left(CAST(%s AS VARCHAR), %d)", column.SQLName, warehouse.MaxSampleBytes+1))
		case analyst.KindDate, analyst.KindTimestamp:
			dates, ranges = append(dates, column), append(ranges, fmt.Sprintf("min(%s), max(%[1]s)", column.SQLName))
		}
	}

	if len(dates) > 0 {
		rows, err := fetch(ctx, child, "SELECT "+strings.Join(ranges, ", ")+" FROM "+t.SQLName)
		if err != nil {
			return err
		}
		for i, column := range dates {
			var samples warehouse.Samples
			samples.AddDates(rows[0][2*i : 2*i+2])
			samples.Describe(t, column)
		}
	}
	if len(texts) == 0 {
		return nil
	}

	from := "SELECT " + strings.Join(shortTexts, ", ") + " FROM " + t.SQLName
	sql := fmt.Sprintf("%s LIMIT %d", from, 2*sampleRows+1)
	if *t.RowEstimate > 2*sampleRows && t.ColumnLike("rowid") == nil {
		sql = fmt.Sprintf("(%s LIMIT %d) UNION ALL (%[1]s WHERE rowid >= %[3]d LIMIT %[2]d)",
			from, sampleRows, *t.RowEstimate-sampleRows)
	}
	rows, err := fetch(ctx, child, sql)
	if err != nil {
		return err
	}
	for i, column := range texts {
		samplesOf(rows, i, *t.RowEstimate <= 2*sampleRows && len(rows) <= 2*sampleRows).Describe(t, column)
	}
	return nil
}

func samplesOf(rows [][]string, column int, isEveryRow bool) *warehouse.Samples {
	counts := map[string]int{}
	for _, row := range rows {
		if text, isSet := strings.CutPrefix(row[column], "="); isSet {
			counts[text]++
		}
	}
	samples := &warehouse.Samples{Repetitive: warehouse.IsRepetitive(len(counts), len(rows))}
	samples.AddTexts(warehouse.CommonestFirst(counts), nil)
	if isEveryRow {
		samples.Distinct, samples.Rows = len(counts), len(rows)
	}
	return samples
}
