package trino

import (
	"context"
	"maps"

	"analyst"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse/remote"
)

// CatalogVersion implements warehouse.Warehouse. It misses a change of columns, which on a lake would take a request
// for each table to see.
func (w *Warehouse) CatalogVersion(ctx context.Context) (string, error) {
	tables := remote.Tables{}
	if _, err := w.eachCatalog(ctx, tables, w.loadTables); err != nil {
		return "", err
	}
	var names []string
	for _, table := range tables {
		names = append(names, table.SQLName)
	}
	return remote.Version(names), nil
}

// Catalog implements warehouse.Warehouse. Trino has no keys.
func (w *Warehouse) Catalog(ctx context.Context) ([]analyst.Table, error) {
	found := remote.Tables{}
	if _, err := w.eachCatalog(ctx, found, w.loadTables, w.loadColumns, w.loadComments); err != nil {
		return nil, err
	}
	tables := found.Sorted()
	w.sampler.Describe(ctx, tables)
	return tables, context.Cause(ctx)
}

type loader func(ctx context.Context, catalog string, into remote.Tables) error

// eachCatalog passes over one whose source is down, as long as another can be read.
func (w *Warehouse) eachCatalog(
	ctx context.Context, into remote.Tables, loaders ...loader,
) (unread []string, err error) {
	catalogs, err := w.engine.catalogs(func(statement string, visit func(remote.Record)) error {
		return w.Each(ctx, statement, visit)
	})
	if err != nil {
		return nil, remote.CatalogError(err)
	}

	for _, catalog := range catalogs {
		its := remote.Tables{}
		for _, load := range loaders {
			if err = load(ctx, catalog, its); err != nil {
				break
			}
		}
		if err == nil {
			maps.Copy(into, its)
			continue
		}
		unread = append(unread, catalog)
		if analyst.CodeOf(err) != analyst.CodeQueryFailed || len(unread) == len(catalogs) {
			return unread, remote.CatalogError(err)
		}
	}
	return unread, nil
}

// listed is the condition on a column of schemas' names.
func (w *Warehouse) listed(column string) string {
	if w.engine.schema != "" {
		return column + " = " + sqltree.Literal(w.engine.schema)
	}
	return column + " NOT IN ('information_schema', 'pg_catalog', 'performance_schema', 'system')"
}

func (w *Warehouse) loadTables(ctx context.Context, catalog string, into remote.Tables) error {
	statement := "SELECT table_schema, table_name, table_type FROM " + quote(catalog) + ".information_schema.tables" +
		" WHERE " + w.listed("table_schema")
	return w.Each(ctx, statement, func(row remote.Record) {
		table := analyst.Table{
			Schema: catalog + "." + row["table_schema"], Name: row["table_name"], Kind: "table",
			SQLName: quote(catalog) + "." + quote(row["table_schema"]) + "." + quote(row["table_name"]),
		}
		if row["table_type"] == "VIEW" {
			table.Kind = "view"
		}
		into.Add(table)
	})
}

func (w *Warehouse) loadColumns(ctx context.Context, catalog string, into remote.Tables) error {
	statement := "SELECT table_schema, table_name, column_name, data_type, is_nullable, comment, extra_info FROM " +
		quote(catalog) + ".information_schema.columns WHERE " + w.listed("table_schema") + " ORDER BY ordinal_position"
	return w.Each(ctx, statement, func(row remote.Record) {
		if table := into.Find(catalog+"."+row["table_schema"], row["table_name"]); table != nil {
			table.Columns = append(table.Columns, analyst.TableColumn{
				Name: row["column_name"], SQLName: quote(row["column_name"]),
				Type: row["data_type"], Kind: describeType(row["data_type"]).Kind,
				Nullable:    row["is_nullable"] == "YES",
				Description: analyst.OneLine(row["comment"] + " " + row["extra_info"]), // That marks a partition key.
			})
		}
	})
}

// loadComments does without them if the login may not use the catalog system.
func (w *Warehouse) loadComments(ctx context.Context, catalog string, into remote.Tables) error {
	statement := "SELECT schema_name, table_name, comment FROM system.metadata.table_comments" +
		" WHERE catalog_name = " + sqltree.Literal(catalog) + " AND " + w.listed("schema_name")
	err := w.Each(ctx, statement, func(row remote.Record) {
		if table := into.Find(catalog+"."+row["schema_name"], row["table_name"]); table != nil {
			table.Description = row["comment"]
		}
	})
	if analyst.CodeOf(err) == analyst.CodeQueryFailed {
		return nil
	}
	return err
}

// readStatistics takes a table's size and its dates' ranges from what its connector has stored.
func (w *Warehouse) readStatistics(ctx context.Context, sample *remote.Sample) {
	byColumn := map[string]remote.Record{}
	_ = w.Each(ctx, "SHOW STATS FOR "+sample.Table.SQLName, func(row remote.Record) {
		byColumn[row["column_name"]] = row
	})
	sample.Table.RowEstimate = byColumn[""].Count("row_count")
	for _, column := range sample.Dates() {
		sample.AddDays(column, byColumn[column.Name]["low_value"], byColumn[column.Name]["high_value"])
	}
}
