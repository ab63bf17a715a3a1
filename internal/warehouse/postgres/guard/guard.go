// Package guard admits one reading statement, judged by PostgreSQL's own parser.
//
// It is the second of three walls. The login's grants are the boundary; the guard stops what grants and a
// read-only transaction both allow, such as taking locks or reading other people's SQL.
package guard

import (
	"regexp"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst"
	"analyst/internal/sqltree"
)

// Statement is SQL whose shape is admitted. Its calls have yet to be judged against the warehouse's functions.
type Statement struct {
	// Text has no closing semicolon, and may end in a comment.
	Text   string
	Tables []sqltree.Name
	Calls  []Call
	// Limit is nil unless the whole statement has a LIMIT or a FETCH FIRST.
	Limit *Limit
}

// Limit is a statement's own limit on its rows.
type Limit struct {
	// ConstantAt is where in the statement's text its count is. It is negative unless that is a written constant.
	ConstantAt int
	WithTies   bool
}

func limitOf(query sqltree.Query) *Limit {
	count := query.Select.GetLimitCount()
	if count == nil {
		return nil
	}
	limit := &Limit{ConstantAt: -1, WithTies: query.Select.GetLimitOption() == pg.LimitOption_LIMIT_OPTION_WITH_TIES}
	if constant := count.GetAConst(); constant != nil {
		limit.ConstantAt = int(constant.GetLocation()) - query.Start
	}
	return limit
}

func refuse(format string, args ...any) error {
	return analyst.Errorf(analyst.CodeQueryRefused, format, args...)
}

// closedCatalogs show activity, credentials or the server's files. Extensions put such views in any schema.
var closedCatalogs = regexp.MustCompile(`^(pg_stat_.*|pg_statio_.*|pg_locks|pg_cursors|pg_prepared_.*|pg_replication_.*|` +
	`pg_backend_memory_contexts|pg_shmem_.*|pg_aios|pg_buffercache.*|` +
	`pg_authid|pg_shadow|pg_roles|pg_user|pg_db_role_setting|_?pg_user_mappings?|user_mapping_options|pg_subscription|` +
	`_?pg_foreign_servers?|foreign_server_options|` +
	`pg_hba_file_rules|pg_ident_file_mappings|pg_file_settings|pg_config|pg_largeobject)$`)

// Admit returns the statement in sql. Its error is query_failed for bad syntax, and otherwise query_refused.
func Admit(sql string) (*Statement, error) {
	query, err := sqltree.Parse(sql)
	if err != nil {
		return nil, err
	}
	statement := &Statement{Text: query.Text, Tables: query.Tables(), Limit: limitOf(query)}
	sqltree.Walk(query.Select, func(node proto.Message) bool {
		if err == nil {
			err = checkNode(node)
			statement.noteCalls(node)
		}
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	for _, table := range statement.Tables {
		if closedCatalogs.MatchString(table.Name) {
			return nil, refuse("%s shows the server's activity, credentials or files, and is closed", table.Name)
		}
	}
	return statement, nil
}

func checkNode(node proto.Message) error {
	switch node := node.(type) {
	case *pg.CommonTableExpr:
		if node.GetCtequery().GetSelectStmt() == nil {
			return refuse("the WITH query %q writes; only reading is allowed", node.GetCtename())
		}
	case *pg.IntoClause:
		return refuse("SELECT INTO creates a table; leave out INTO")
	case *pg.LockingClause:
		return refuse("FOR UPDATE and FOR SHARE lock rows; leave the clause out")
	case *pg.ParamRef:
		return analyst.Errorf(analyst.CodeQueryFailed,
			"there is no parameter $%d; write its value into the SQL", node.GetNumber())
	}
	return nil
}
