package mysql

import (
	"context"
	"regexp"
	"strings"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/warehouse/remote"
)

const (
	ownSchemas = "table_schema NOT IN ('information_schema', 'mysql', 'performance_schema', 'sys')"
	// The server lists a column on which the login has any privilege.
	readableColumns = "information_schema.columns WHERE find_in_set('select', privileges) AND " + ownSchemas
)

// CatalogVersion implements warehouse.Warehouse. It misses a table's comment and a foreign key.
func (w *Warehouse) CatalogVersion(ctx context.Context) (version string, err error) {
	err = w.Each(ctx, `
		SELECT count(*) AS n, sum(crc32(concat_ws(' ', hex(table_schema), hex(table_name), hex(column_name),
			hex(column_type), hex(column_key), hex(column_comment)))) AS digest
		FROM `+readableColumns, func(row remote.Record) { version = row["n"] + " " + row["digest"] })
	return version, remote.CatalogError(err)
}

// Catalog implements warehouse.Warehouse.
func (w *Warehouse) Catalog(ctx context.Context) ([]analyst.Table, error) {
	c := catalog{Warehouse: w, tables: remote.Tables{}}
	for _, load := range []func(context.Context) error{c.loadKeywords, c.loadTables, c.loadColumns, c.loadKeys} {
		if err := load(ctx); err != nil {
			return nil, remote.CatalogError(err)
		}
	}
	tables := c.tables.Sorted()
	w.sampler.Describe(ctx, tables)
	return tables, context.Cause(ctx)
}

type catalog struct {
	*Warehouse
	tables remote.Tables
	// keywords is empty if the server does not list them.
	keywords map[string]bool
}

// loadKeywords takes all of MariaDB's, which does not say which are reserved.
func (c *catalog) loadKeywords(ctx context.Context) error {
	c.keywords = map[string]bool{}
	err := c.Each(ctx, "SELECT * FROM information_schema.keywords", func(row remote.Record) {
		c.keywords[strings.ToLower(row["word"])] = row["reserved"] != "0"
	})
	if analyst.CodeOf(err) == analyst.CodeQueryFailed {
		return nil
	}
	return err
}

// plainName has no _ at its start, since _binary and the like are keywords too.
var plainName = regexp.MustCompile(`^[A-Za-z]\w*$`)

func (c *catalog) quote(name string) string {
	if plainName.MatchString(name) && len(c.keywords) > 0 && !c.keywords[strings.ToLower(name)] {
		return name
	}
	return sqltext.Quote("`", name)
}

func (c *catalog) loadTables(ctx context.Context) error {
	return c.Each(ctx, `
		SELECT table_schema, table_name, table_type, table_comment, table_rows FROM information_schema.tables
		WHERE table_type <> 'SEQUENCE' AND `+ownSchemas, func(row remote.Record) {
		table := analyst.Table{Schema: row["table_schema"], Name: row["table_name"], Kind: "view"}
		table.SQLName = c.quote(table.Schema) + "." + c.quote(table.Name)
		if row["table_type"] != "VIEW" {
			table.Kind, table.Description, table.RowEstimate = "table", row["table_comment"], row.Count("table_rows")
		}
		c.tables.Add(table)
	})
}

func (c *catalog) loadColumns(ctx context.Context) error {
	return c.Each(ctx, `
		SELECT table_schema, table_name, column_name, data_type, column_type, is_nullable, column_comment
		FROM `+readableColumns+` ORDER BY ordinal_position`, func(row remote.Record) {
		column := analyst.TableColumn{
			Name: row["column_name"], SQLName: c.quote(row["column_name"]), Description: row["column_comment"],
			Type: row["column_type"], Kind: describeType(row["data_type"]).Kind, Nullable: row["is_nullable"] == "YES",
		}
		if row["data_type"] == "enum" {
			column.Type, column.CommonValues, column.AllValues = "enum", labelsOf(column.Type), true
		}
		if table := c.tables.Find(row["table_schema"], row["table_name"]); table != nil {
			table.Columns = append(table.Columns, column)
		}
	})
}

var labelEscapes = strings.NewReplacer(`''`, `'`, `\\`, `\`, `\n`, "\n", `\r`, "\r")

func labelsOf(enum string) (labels []string) {
	tokens, _ := quoting.Scan(enum)
	for _, token := range tokens.At(1).Inside {
		if token.Kind == sqltext.String {
			labels = append(labels, labelEscapes.Replace(token.Text[1:len(token.Text)-1]))
		}
	}
	return labels
}

// loadKeys relies on each key's columns coming together and in order. One that is an expression has no name.
func (c *catalog) loadKeys(ctx context.Context) error {
	var key remote.Key
	add := func(row remote.Record) {
		if row["place"] == "1" {
			key.Declare()
			key = remote.Key{
				Table:  c.tables.Find(row["table_schema"], row["table_name"]),
				Parent: c.tables.Find(row["referenced_table_schema"], row["referenced_table_name"]),
			}
		}
		key.Columns = append(key.Columns, row["column_name"])
		if reference, ok := row["referenced_column_name"]; ok {
			key.References = append(key.References, reference)
		}
	}

	for _, statement := range []string{`
		SELECT table_schema, table_name, column_name, seq_in_index AS place FROM information_schema.statistics
		WHERE non_unique = 0 AND ` + ownSchemas + `
		ORDER BY hex(table_schema), hex(table_name), index_name <> 'PRIMARY', index_name, place`, `
		SELECT table_schema, table_name, column_name, ordinal_position AS place,
			referenced_table_schema, referenced_table_name, referenced_column_name
		FROM information_schema.key_column_usage WHERE referenced_column_name IS NOT NULL AND ` + ownSchemas + `
		ORDER BY hex(table_schema), hex(table_name), constraint_name, place`,
	} {
		if err := c.Each(ctx, statement, add); err != nil {
			return err
		}
	}
	key.Declare()
	return nil
}

// sampleEnds reads both ends of a table's first key, which is where its oldest and newest rows usually are.
func sampleEnds(ctx context.Context, sample *remote.Sample) {
	if len(sample.Table.UniqueKeys) == 0 {
		return
	}
	first := sample.Table.Column(sample.Table.UniqueKeys[0][0])
	if first.Kind == analyst.KindText || first.Kind == analyst.KindOther {
		return // A code or a UUID says nothing of a row's age.
	}
	_ = sample.Read(ctx, "ORDER BY "+first.SQLName)
	_ = sample.Read(ctx, "ORDER BY "+first.SQLName+" DESC")
}
