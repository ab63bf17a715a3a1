package warehouse

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"analyst"
)

// sampleRows are read from each end of a table, since SQLite keeps no values in its statistics.
const sampleRows = 500

// CatalogVersion implements Warehouse.
func (w *SQLite) CatalogVersion(ctx context.Context) (string, error) {
	var version strings.Builder
	if err := w.read(ctx, func(ctx context.Context, conn sqliteConn) error {
		return conn.each(ctx, "SELECT count(*), total(length(sql)), (SELECT * FROM pragma_schema_version) FROM sqlite_schema",
			func(row []driver.Value) { fmt.Fprint(&version, row) })
	}); err != nil {
		return "", err
	}
	return version.String(), nil
}

// Catalog implements Warehouse.
func (w *SQLite) Catalog(ctx context.Context) ([]analyst.Table, error) {
	var tables []analyst.Table
	if err := w.read(ctx, func(ctx context.Context, conn sqliteConn) error {
		err := conn.each(ctx, `SELECT name, type FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY name`,
			func(row []driver.Value) {
				name := fmt.Sprint(row[0])
				tables = append(tables, analyst.Table{Schema: "main", Name: name, SQLName: sqliteName(name), Kind: fmt.Sprint(row[1])})
			})
		for i := range tables {
			// A view of a dropped table, or a table of a missing extension, has no columns and is left out.
			if conn.describe(ctx, &tables[i]) == nil && tables[i].Kind == "table" {
				conn.sample(ctx, &tables[i])
			}
		}
		return cmp.Or(err, ctx.Err())
	}); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(tables, func(t analyst.Table) bool { return len(t.Columns) == 0 }), nil
}

var (
	plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	reserved  = strings.Fields(`add all alter and as autoincrement between case cast check collate commit constraint create cross current_date
		current_time current_timestamp default deferrable delete distinct drop else escape except exists foreign from full group having in index
		indexed inner insert intersect into is isnull join left limit natural not nothing notnull null on or order outer primary raise references
		returning right select set table then to transaction union unique update using values when where with`)
)

func sqliteName(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, strings.ToLower(name)) {
		return name
	}
	return pgx.Identifier{name}.Sanitize()
}

func (c sqliteConn) describe(ctx context.Context, t *analyst.Table) error {
	const separator = "\x1f"
	names := func(joined driver.Value) []string { return strings.Split(fmt.Sprint(joined), separator) }
	return errors.Join(
		c.each(ctx, `SELECT name, lower(type), NOT "notnull" AND NOT pk FROM pragma_table_xinfo(?) WHERE hidden <> 1`, func(row []driver.Value) {
			name := fmt.Sprint(row[0])
			t.Columns = append(t.Columns, analyst.TableColumn{Name: name, SQLName: sqliteName(name), Type: cmp.Or(fmt.Sprint(row[1]), "any"), Nullable: row[2] == int64(1)})
		}, t.Name),
		c.each(ctx, `
			SELECT group_concat(name, ?2 ORDER BY pk) FROM pragma_table_info(?1) WHERE pk HAVING count(*)
			UNION ALL
			SELECT group_concat(c.name, ?2 ORDER BY seqno) FROM pragma_index_list(?1) i, pragma_index_info(i.name) c
			WHERE "unique" AND NOT partial GROUP BY i.name HAVING count(c.name) = count(*)`,
			func(row []driver.Value) { t.AddUniqueKey(names(row[0])) }, t.Name, separator),
		c.each(ctx, `
			SELECT s.name, group_concat("from", ?2 ORDER BY seq),
				group_concat(coalesce("to", (SELECT name FROM pragma_table_info(s.name) WHERE pk = seq + 1)), ?2 ORDER BY seq)
			FROM pragma_foreign_key_list(?1) JOIN sqlite_schema s ON s.name = "table" COLLATE NOCASE GROUP BY id`,
			func(row []driver.Value) {
				t.AddForeignKey(analyst.ForeignKey{Table: fmt.Sprint("main.", row[0]), Columns: names(row[1]), References: names(row[2])})
			}, t.Name, separator),
	)
}

// sample does what it can, since a table without a rowid has neither an estimate nor ends.
func (c sqliteConn) sample(ctx context.Context, t *analyst.Table) {
	var clipped []string
	counts := make([]map[string]int, len(t.Columns))
	for i, column := range t.Columns {
		counts[i] = map[string]int{}
		clipped = append(clipped, fmt.Sprintf("iif(typeof(%s) = 'text' AND octet_length(%[1]s) <= %d, %[1]s, NULL)", column.SQLName, maxValueBytes))
	}
	read := 0
	count := func(row []driver.Value) {
		read++
		for i, value := range row {
			if text, ok := value.(string); ok {
				counts[i][text]++
			}
		}
	}
	from := "SELECT " + strings.Join(clipped, ", ") + " FROM " + t.SQLName
	_ = c.each(ctx, fmt.Sprintf("%s LIMIT %d", from, sampleRows), count)
	if t.RowEstimate = new(int64(read)); read == sampleRows {
		t.RowEstimate = nil
		// Rowids that start at 1 are usually dense. Others say nothing of the number of rows.
		_ = c.each(ctx, fmt.Sprintf("SELECT max(rowid) FROM %s WHERE (SELECT rowid FROM %[1]s ORDER BY rowid LIMIT 1 OFFSET %d) <= %d",
			t.SQLName, sampleRows-1, 2*sampleRows), func(row []driver.Value) {
			if last, ok := row[0].(int64); ok {
				t.RowEstimate = &last
			}
		})
		_ = c.each(ctx, fmt.Sprintf("%s ORDER BY rowid DESC LIMIT %d", from, sampleRows), count)
	}
	for i := range t.Columns {
		if !t.Columns[i].HoldsCredentials() {
			valuesFromCounts(counts[i], read).show(&t.Columns[i])
		}
	}
}

func valuesFromCounts(counts map[string]int, rows int) *columnValues {
	var sorted []*string
	for _, text := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
		sorted = append(sorted, &text)
	}
	values := &columnValues{repetitive: len(counts) < rows/10}
	if values.addDates(sorted); values.earliest == "" {
		values.frequent = addTexts(nil, sorted)
	}
	return values
}
