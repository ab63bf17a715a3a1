package trino

import (
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

// ownCatalogs describe the server, and show what other people are running under the same login.
var ownCatalogs = []string{"system", "jmx"}

var guard = &sqltext.Guard{
	// A connector shows its source's own catalogs as schemas.
	Schemas: append([]string{"pg_catalog", "performance_schema"}, ownCatalogs...),
	// Others, such as query(…), hand their text to the source, past the read-only transaction.
	TableFunctions: []string{"sequence"},
}

var dialect = &warehouse.Dialect{
	Name: "Trino",
	Advice: "Queries run in the time zone below. Write DATE '2025-01-31', since a string is no date, and " +
		"INTERVAL '1' DAY or date_diff('day', a, b). There is no :: or ILIKE, and GROUP BY takes no alias. " +
		"1 / 2 is 0, 1.0 / 3 is 0.3, and avg of a decimal is rounded: cast to double first. " +
		"Filter on partition columns, and select only what you need, since scanning is capped.",
	Admit:               guard.Check,
	Syntax:              syntax(),
	Translator:          sqltree.Translation{TextType: "varchar"},
	QuotientsAreRounded: true,
	DefinitionQuery: func(view *analyst.Table) string {
		catalog, schema, _ := strings.Cut(view.Schema, ".")
		return "SELECT view_definition FROM " + quote(catalog) + ".information_schema.views WHERE table_schema = " +
			sqltree.Literal(schema) + " AND table_name = " + sqltree.Literal(view.Name)
	},
	Grants: "Check the catalog and schema in its URL, and that Trino's access control lets it select from them.",
}

var (
	plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)
	reserved  = strings.Fields(`alter and as auto between by case cast constraint create cross cube current_catalog
		current_date current_path current_role current_schema current_time current_timestamp current_user deallocate
		delete describe distinct drop else end escape except execute exists extract false for from full group grouping
		having in inner insert intersect into is join json_array json_exists json_object json_query json_table
		json_value left like listagg localtime localtimestamp natural normalize not null on or order outer prepare
		recursive right rollup select skip table then trim true uescape union unnest using values when where with`)
)

// quote puts a name in quotes if it must be.
func quote(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, name) {
		return name
	}
	return sqltext.Quote(`"`, name)
}
