package mysql

import (
	"strings"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

// quoting is the server's under the sql_mode that each statement is given.
var quoting = sqltext.Syntax{
	Backticks: true, BackslashEscapes: true, LineComment: "#", DashesNeedSpace: true,
	// The first two are run as SQL, and a hint can lift the server's deadline.
	ActiveComments: []string{"/*!", "/*M!", "/*+"},
}

const (
	locks  = "is not allowed, since it locks rows"
	writes = "is not allowed, since it writes"
)

var guard = &sqltext.Guard{
	Syntax: quoting,
	Phrases: []sqltext.Phrase{
		{Text: "into", Why: writes}, // INTO OUTFILE passes a read-only transaction.
		{Text: "next value for", Why: writes},
		{Text: ". nextval", Why: writes},
		{Text: "for update", Why: locks},
		{Text: "for share", Why: locks},
		{Text: "lock in", Why: locks},
		{Text: "procedure", Why: "is not allowed in a query"},
		{Text: "rows examined", Why: "is not allowed, since it leaves a result incomplete in silence"},
		{Text: "@", Why: "is not allowed, since a variable outlives its query; use a window function or WITH"},
		{Text: "||", Why: "means OR in MySQL; write concat() or OR"},
	},
	Functions: strings.Fields(`sleep benchmark load_file get_lock release_lock release_all_locks is_free_lock
		is_used_lock nextval setval last_insert_id master_pos_wait source_pos_wait master_gtid_wait
		wait_for_executed_gtid_set sys_exec sys_eval service_get_* service_release_locks keyring_* version_tokens_*
		group_replication_* asynchronous_connection_failover_* spider_*`),
	// These show what other people are running under the same login.
	Schemas: []string{"mysql", "performance_schema", "sys"},
	Names:   []string{"processlist", "optimizer_trace", "profiling", "query_cache_info"},
}

var dialect = &warehouse.Dialect{
	Name: "MySQL",
	Advice: "Queries run in the time zone below. Quote names with `, and strings only with '. " +
		"There is no ::, ||, date_trunc, ILIKE, FILTER or FULL JOIN: a month is date_format(d, '%Y-%m-01'). " +
		"Text compares without case ('a' = 'A'), and with a number as one ('abc' = 0). " +
		"A bad date or x / 0 gives NULL, not an error. Group by every selected column that is no aggregate.",
	Admit:          guard.Check,
	Syntax:         syntax(),
	Translator:     sqltree.Translation{Syntax: quoting, TextType: "char"},
	DividesExactly: true,
	CoercesText:    true,
	DefinitionQuery: func(view *analyst.Table) string {
		return "SELECT view_definition FROM information_schema.views WHERE table_schema = " +
			quoting.Literal(view.Schema) + " AND table_name = " + quoting.Literal(view.Name)
	},
	Grants: "For each database that may be seen: GRANT SELECT, SHOW VIEW ON the_database.* TO it.",
}
