package sqlite

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"analyst"
)

// CatalogVersion implements warehouse.Warehouse.
func (w *Warehouse) CatalogVersion(ctx context.Context) (string, error) {
	var version strings.Builder
	if err := w.read(ctx, w.catalogSlot, func(ctx context.Context, conn connection) error {
		return conn.each(ctx, "SELECT count(*), total(length(sql)), (SELECT * FROM pragma_schema_version) FROM sqlite_schema",
			func(row []driver.Value) { fmt.Fprint(&version, row) })
	}); err != nil {
		return "", err
	}
	return version.String(), nil
}

// Catalog implements warehouse.Warehouse.
func (w *Warehouse) Catalog(ctx context.Context) ([]analyst.Table, error) {
	var tables []analyst.Table
	if err := w.read(ctx, w.catalogSlot, func(ctx context.Context, conn connection) error {
		const list = `
			SELECT name, iif(type = 'view', 'view', 'table') FROM pragma_table_list
			WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*' ORDER BY name`
		err := conn.each(ctx, list, func(row []driver.Value) {
			name, kind := fmt.Sprint(row[0]), fmt.Sprint(row[1])
			tables = append(tables, analyst.Table{Schema: "main", Name: name, SQLName: quoteName(name), Kind: kind})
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
	tables = slices.DeleteFunc(tables, func(t analyst.Table) bool { return len(t.Columns) == 0 })
	resolveForeignKeys(tables)
	return tables, nil
}

// resolveForeignKeys gives keys their columns' own spelling, and drops those that refer to nothing. SQLite keeps a
// key as it was typed, and checks it only on a write.
func resolveForeignKeys(tables []analyst.Table) {
	byName := map[string]*analyst.Table{}
	for i := range tables {
		byName[tables[i].QualifiedName()] = &tables[i]
	}
	for i := range tables {
		table := &tables[i]
		typed := table.ForeignKeys
		table.ForeignKeys = nil
		for _, key := range typed {
			target := byName[key.Table]
			if target == nil {
				continue
			}
			key.Columns, key.References = table.Spell(key.Columns), target.Spell(key.References)
			if len(key.Columns) > 0 && len(key.Columns) == len(key.References) {
				table.AddForeignKey(key)
			}
		}
	}
}

var (
	plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	reserved  = strings.Fields(`add all alter and as autoincrement between case cast check collate commit constraint create cross current_date
		current_time current_timestamp default deferrable delete distinct drop else escape except exists foreign from full group having in index
		indexed inner insert intersect into is isnull join left limit natural not nothing notnull null on or order outer primary raise references
		returning right select set table then to transaction union unique update using values when where with`)
)

func quoteName(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, strings.ToLower(name)) {
		return name
	}
	return quote(`"`, name)
}

// separator joins names in SQL. No name has it.
const separator = "\x1f"

func splitNames(joined driver.Value) []string { return strings.Split(fmt.Sprint(joined), separator) }

func (c connection) describe(ctx context.Context, t *analyst.Table) error {
	return errors.Join(c.readColumns(ctx, t), c.readUniqueKeys(ctx, t), c.readForeignKeys(ctx, t))
}

func (c connection) readColumns(ctx context.Context, t *analyst.Table) error {
	const columns = `SELECT name, lower(type), NOT "notnull" AND NOT pk FROM pragma_table_xinfo(?) WHERE hidden <> 1`
	return c.each(ctx, columns, func(row []driver.Value) {
		name, declared := fmt.Sprint(row[0]), fmt.Sprint(row[1])
		t.Columns = append(t.Columns, analyst.TableColumn{
			Name: name, SQLName: quoteName(name), Nullable: row[2] == int64(1),
			Type: cmp.Or(declared, "any"), Kind: kindOf(declared),
		})
	}, t.Name)
}

func (c connection) readUniqueKeys(ctx context.Context, t *analyst.Table) error {
	const keys = `
		SELECT group_concat(name, ?2 ORDER BY pk) FROM pragma_table_info(?1) WHERE pk HAVING count(*)
		UNION ALL
		SELECT group_concat(c.name, ?2 ORDER BY seqno) FROM pragma_index_list(?1) i, pragma_index_info(i.name) c
		WHERE "unique" AND NOT partial GROUP BY i.name HAVING count(c.name) = count(*)`
	return c.each(ctx, keys, func(row []driver.Value) {
		if key := t.Spell(splitNames(row[0])); key != nil {
			t.AddUniqueKey(key)
		}
	}, t.Name, separator)
}

func (c connection) readForeignKeys(ctx context.Context, t *analyst.Table) error {
	const keys = `
		SELECT s.name, group_concat("from", ?2 ORDER BY seq),
			group_concat(coalesce("to", (SELECT name FROM pragma_table_info(s.name) WHERE pk = seq + 1)), ?2 ORDER BY seq)
		FROM pragma_foreign_key_list(?1) JOIN sqlite_schema s ON s.name = "table" COLLATE NOCASE GROUP BY id`
	return c.each(ctx, keys, func(row []driver.Value) {
		t.AddForeignKey(analyst.ForeignKey{
			Table: fmt.Sprint("main.", row[0]), Columns: splitNames(row[1]), References: splitNames(row[2]),
		})
	}, t.Name, separator)
}
