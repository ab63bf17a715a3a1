package snowflake

import (
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

var quoting = sqltext.Syntax{BackslashEscapes: true, DollarStrings: true, LineComment: "//"}

// guard carries more weight here than elsewhere, since Snowflake has no read-only transaction.
var guard = &sqltext.Guard{
	Syntax: quoting,
	Phrases: []sqltext.Phrase{
		{Text: "->>", Why: "chains statements in Snowflake; send one at a time, and write v:field for a field"},
		{Text: "into", Why: "is not allowed, since it writes"},
		{Text: "for update", Why: "is not allowed, since it locks rows"},
		{Text: "@", Why: "is not allowed, since it reads a stage's files"},
		{Text: "!", Why: "is not allowed, since it calls a method; write NOT or <>"},
	},
	Functions: strings.Fields(`system$* identifier to_query result_scan last_query_id getnextval query_history*
		get_presigned_url build_scoped_file_url build_stage_file_url get_stage_location get_absolute_path to_file
		try_to_file ai_* execute_ai_*`),
	// The database SNOWFLAKE has every user's queries, and Cortex, which is billed by the token.
	Schemas:        []string{"snowflake", "account_usage", "cortex"},
	Names:          []string{"nextval"},
	TableFunctions: []string{"flatten", "generator", "split_to_table", "strtok_split_to_table"},
}

var dialect = &warehouse.Dialect{
	Name: "Snowflake",
	Advice: "Queries run in the time zone below. A name without quotes is in upper case, so quote only those shown " +
		"in quotes. Use dateadd(day, 1, d) and datediff(day, a, b), which counts the boundaries crossed. " +
		"There is no FILTER or generate_series. Keys are not enforced, so rows may repeat. " +
		"QUALIFY and v:field cannot be checked. Scanning is billed and capped: filter on dates.",
	Admit:  guard.Check,
	Syntax: syntax(),
	Translator: sqltree.Translation{
		Syntax: quoting, UpperCase: true, TextType: "varchar", OrdersRowNumbers: true,
	},
	DividesExactly: true,
	KeysAreHints:   true,
	DefinitionQuery: func(view *analyst.Table) string {
		return "SELECT view_definition FROM information_schema.views WHERE table_schema = " +
			quoting.Literal(view.Schema) + " AND table_name = " + quoting.Literal(view.Name)
	},
	Grants: "Grant its role USAGE on the database and on each schema that may be seen, and SELECT on their tables.",
}

var (
	plainName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	reserved  = strings.Fields(`ACCOUNT ALL ALTER AND ANY AS ASOF BETWEEN BY CASE CAST CHECK COLUMN CONNECT CONNECTION
		CONSTRAINT CREATE CROSS CURRENT CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP CURRENT_USER DATABASE DELETE
		DISTINCT DROP ELSE EXISTS FALSE FOLLOWING FOR FROM FULL GRANT GROUP GSCLUSTER HAVING ILIKE IN INCREMENT INNER
		INSERT INTERSECT INTO IS ISSUE JOIN LATERAL LEFT LIKE LOCALTIME LOCALTIMESTAMP MATCH_CONDITION MINUS NATURAL
		NOT NULL OF ON OR ORDER ORGANIZATION QUALIFY REGEXP REVOKE RIGHT RLIKE ROW ROWS SAMPLE SCHEMA SELECT SET SOME
		START TABLE TABLESAMPLE THEN TO TRIGGER TRUE TRY_CAST UNION UNIQUE UPDATE USING VALUES VIEW WHEN WHENEVER
		WHERE WINDOW WITH`)
)

// quote puts a name, as the catalog has it, in quotes if it must be.
func quote(name string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, name) {
		return name
	}
	return sqltext.Quote(`"`, name)
}

// stored is how the catalog has a name that was written in SQL.
func stored(name sqltext.Token) string {
	if name.Kind == sqltext.QuotedName {
		return name.Name()
	}
	return strings.ToUpper(name.Text)
}
