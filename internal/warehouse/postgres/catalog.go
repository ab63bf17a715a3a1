package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"analyst"
	"analyst/internal/warehouse"
)

// Catalog returns the tables that the login can read, by qualified name. It reads system catalogs, and of the
// tables themselves only small lookup tables.
func (w *Warehouse) Catalog(ctx context.Context) ([]analyst.Table, error) {
	tables, err := w.readCatalog(ctx, true)
	if isUntranslatable(err) {
		tables, err = w.readCatalog(ctx, false)
	}
	return tables, catalogError(err)
}

func (w *Warehouse) readCatalog(ctx context.Context, withComments bool) ([]analyst.Table, error) {
	c := catalog{relations: map[uint32]*relation{}, byName: map[[2]string]*relation{}, withComments: withComments}
	first := &pgx.Batch{}
	first.Queue("SET LOCAL jit = off") // Compiling these statements would take longer than running them.
	err := w.read(ctx, first, func(ctx context.Context, conn *pgx.Conn) error {
		for _, load := range []func(context.Context, *pgx.Conn) error{
			c.loadRelations, c.foldChildren, c.loadColumns, c.loadUniqueKeys, c.loadForeignKeys,
			c.loadStatistics, c.loadRepeats, c.readLookups,
		} {
			if err := load(ctx, conn); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var tables []analyst.Table
	for _, r := range c.relations {
		if r.shownAs == r {
			r.showSamples()
			tables = append(tables, r.Table)
		}
	}
	slices.SortFunc(tables, func(a, b analyst.Table) int { return strings.Compare(a.QualifiedName(), b.QualifiedName()) })
	return tables, nil
}

// CatalogVersion is cheap, and changes when a table, column, comment, key or grant does. It misses new statistics.
func (w *Warehouse) CatalogVersion(ctx context.Context) (version string, err error) {
	first := &pgx.Batch{}
	first.Queue(`
		SELECT concat_ws(' ', count(*), sum(xmin::text::bigint)) FROM (
			SELECT xmin FROM pg_class WHERE relpersistence <> 't' AND oid >= 16384
			UNION ALL SELECT xmin FROM pg_attribute WHERE attrelid >= 16384 AND attnum > 0
			UNION ALL SELECT xmin FROM pg_description WHERE objoid >= 16384
			UNION ALL SELECT xmin FROM pg_constraint
			UNION ALL SELECT xmin FROM pg_namespace
			UNION ALL SELECT xmin FROM pg_auth_members) AS changes`,
	).QueryRow(func(row pgx.Row) error { return row.Scan(&version) })
	err = w.read(ctx, first, func(context.Context, *pgx.Conn) error { return nil })
	return version, catalogError(err)
}

func catalogError(err error) error {
	if complaint, ok := errors.AsType[*sqlError](err); ok {
		return analyst.Errorf(analyst.CodeQueryFailed, "the warehouse's catalog could not be read: %s", complaint.Message)
	}
	return err
}

type catalog struct {
	relations map[uint32]*relation
	byName    map[[2]string]*relation
	// withComments is false if the server could not send them.
	withComments bool
}

type relation struct {
	analyst.Table
	// shownAs is the relation itself, or the table that it is a part of, or nil if the login can read neither.
	shownAs *relation
	// keysSpanNoChildren means that it has children by inheritance, whose rows no unique index compares.
	keysSpanNoChildren bool
	// rowSecurity means that figures over the whole table would tell of rows that the login cannot see.
	rowSecurity bool
	// plain means that it is an ordinary table without children, so that reading a few rows is cheap.
	plain   bool
	samples map[string]*warehouse.Samples
}

func (c *catalog) loadRelations(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		SELECT c.oid, nspname, relname, format('%I.%I', nspname, relname),
			CASE relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' ELSE 'table' END,
			concat_ws(' ', description, CASE WHEN NOT relispopulated THEN 'Not populated, so it cannot be queried.' END),
			CASE WHEN reltuples >= 0 AND relkind NOT IN ('v', 'p') AND relispopulated THEN reltuples::bigint END,
			relrowsecurity AND row_security_active(c.oid),
			relkind = 'r' AND NOT relhassubclass,
			has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT') IS TRUE
				AND nspname !~ `+timescaleSchemas+`
		FROM pg_class c
		JOIN pg_namespace n ON n.oid = relnamespace
		LEFT JOIN pg_description ON classoid = 'pg_class'::regclass AND objoid = c.oid AND objsubid = 0 AND $1
		WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
		  AND c.oid NOT IN (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')`,
		c.withComments)
	var next relation
	var oid uint32
	var granted bool
	_, err := pgx.ForEachRow(rows, []any{
		&oid, &next.Schema, &next.Name, &next.SQLName, &next.Kind, &next.Description, &next.RowEstimate,
		&next.rowSecurity, &next.plain, &granted,
	}, func() error {
		r := new(next)
		r.Columns = []analyst.TableColumn{}
		r.Description = readable(r.Description)
		if granted && utf8.ValidString(r.SQLName) { // No statement of ours could name it otherwise.
			r.shownAs = r
		}
		if r.rowSecurity {
			r.RowEstimate = nil
		}
		c.relations[oid], c.byName[[2]string{r.Schema, r.Name}] = r, r
		return nil
	})
	return err
}

// shown returns the table that a relation appears as, or nil.
func (c *catalog) shown(oid uint32) *relation {
	if r := c.relations[oid]; r != nil {
		return r.shownAs
	}
	return nil
}

func (c *catalog) loadColumns(ctx context.Context, conn *pgx.Conn) error {
	var oids []uint32
	for oid, r := range c.relations {
		if r.shownAs == r {
			oids = append(oids, oid)
		}
	}
	rows, _ := conn.Query(ctx, `
		SELECT attrelid, attname, quote_ident(attname), NOT attnotnull, coalesce(description, ''),
			CASE WHEN typtype = 'd' THEN format_type(typbasetype, typtypmod) ELSE format_type(atttypid, atttypmod) END,
			CASE WHEN typtype = 'e' THEN ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder) END,
			CASE WHEN typtype = 'd' THEN (SELECT typname FROM pg_type WHERE oid = t.typbasetype) ELSE typname END,
			typcategory IN ('S', 'E')
		FROM unnest($1::oid[]) AS shown (oid)
		JOIN pg_attribute ON attrelid = shown.oid
		JOIN pg_type t ON t.oid = atttypid
		LEFT JOIN pg_description ON classoid = 'pg_class'::regclass AND objoid = attrelid AND objsubid = attnum AND $2
		WHERE attnum > 0 AND NOT attisdropped AND has_column_privilege(attrelid, attnum, 'SELECT')
		ORDER BY attrelid, attnum`, oids, c.withComments)
	var oid uint32
	var column analyst.TableColumn
	var typeName string
	var isText bool
	_, err := pgx.ForEachRow(rows, []any{
		&oid, &column.Name, &column.SQLName, &column.Nullable, &column.Description, &column.Type, &column.CommonValues,
		&typeName, &isText,
	}, func() error {
		if !utf8.ValidString(column.Name) {
			return nil
		}
		for i, label := range column.CommonValues {
			column.CommonValues[i] = readable(label)
		}
		column.Description = readable(column.Description)
		column.Type = readable(shortTypeNames.Replace(column.Type))
		column.Kind = describeType(typeName, isText).Kind
		column.AllValues = len(column.CommonValues) > 0 // An enum can hold no others.
		c.relations[oid].Columns = append(c.relations[oid].Columns, column)
		return nil
	})
	return err
}

var shortTypeNames = strings.NewReplacer(
	"character varying", "varchar", "timestamp with time zone", "timestamptz", " without time zone", "")

// columnNames is the SQL for the names of a table's numbered columns.
func columnNames(table, numbers string) string {
	return `ARRAY(SELECT attname::text FROM unnest(` + numbers + `) WITH ORDINALITY AS k (number, place)
		JOIN pg_attribute ON attrelid = ` + table + ` AND attnum = number ORDER BY place)`
}

func (r *relation) showsAll(columns []string) bool {
	return r != nil && !slices.ContainsFunc(columns, func(name string) bool { return r.Column(name) == nil })
}

func (c *catalog) loadUniqueKeys(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		SELECT indrelid, `+columnNames("indrelid", "(indkey::smallint[])[0:indnkeyatts - 1]")+`
		FROM pg_index WHERE indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL AND indrelid >= 16384
		ORDER BY indisprimary DESC, indexrelid`)
	var oid uint32
	var key []string
	_, err := pgx.ForEachRow(rows, []any{&oid, &key}, func() error {
		if r := c.shown(oid); r.showsAll(key) && !r.keysSpanNoChildren {
			r.AddUniqueKey(key)
		}
		return nil
	})
	return err
}

func (c *catalog) loadForeignKeys(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `
		SELECT conrelid, `+columnNames("conrelid", "conkey")+`, confrelid, `+columnNames("confrelid", "confkey")+`
		FROM pg_constraint WHERE contype = 'f' ORDER BY conkey, oid`)
	var fromOID, toOID uint32
	var key analyst.ForeignKey
	_, err := pgx.ForEachRow(rows, []any{&fromOID, &key.Columns, &toOID, &key.References}, func() error {
		if from, to := c.shown(fromOID), c.shown(toOID); from.showsAll(key.Columns) && to.showsAll(key.References) {
			key.Table = to.QualifiedName()
			from.AddForeignKey(key)
		}
		return nil
	})
	return err
}
