// Package guard admits one reading statement, judged by PostgreSQL's own parser.
//
// It is the second of three walls. The login's grants are the boundary; the guard stops what grants and a
// read-only transaction both allow, such as taking locks or reading other people's SQL.
package guard

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
	"google.golang.org/protobuf/proto"

	"analyst"
	"analyst/internal/pgtree"
)

// MaxTokens bounds nesting, which the parser follows on the C stack, where an overflow kills the process.
const MaxTokens = 4000

// Statement is SQL whose shape is admitted. Its calls have yet to be judged against the warehouse's functions.
type Statement struct {
	// Text has no closing semicolon, and may end in a comment.
	Text   string
	Select *pg.SelectStmt
	Tables []Name
	Calls  []Call
}

// Name is a name as written. Its Schema is empty if it was not qualified.
type Name struct {
	Schema, Name string
}

func refuse(format string, args ...any) error {
	return analyst.Errorf(analyst.CodeQueryRefused, format, args...)
}

func checkText(sql string) error {
	if len(sql) > analyst.MaxSQLBytes {
		return refuse("the SQL has %d bytes; the limit is %d", len(sql), analyst.MaxSQLBytes)
	}
	// A parser would stop reading at a NUL.
	if strings.ContainsRune(sql, 0) || !utf8.ValidString(sql) {
		return refuse("the SQL must be UTF-8 text without NUL characters")
	}
	return nil
}

// Admit returns the statement in sql. Its error is query_failed for bad syntax, and otherwise query_refused.
func Admit(sql string) (*Statement, error) {
	if err := checkText(sql); err != nil {
		return nil, err
	}
	if len(sql) > MaxTokens { // A token has a byte at least.
		scanned, err := pg.Scan(sql)
		if err != nil {
			return nil, syntaxError(sql, err)
		}
		if len(scanned.GetTokens()) > MaxTokens {
			return nil, refuse("the SQL has %d tokens; the limit is %d", len(scanned.GetTokens()), MaxTokens)
		}
	}
	tree, err := pg.Parse(sql)
	if err != nil {
		return nil, syntaxError(sql, err)
	}
	switch count := len(tree.GetStmts()); {
	case count == 0:
		return nil, refuse("there is no statement to run")
	case count > 1:
		return nil, refuse("send one statement at a time; this has %d", count)
	}
	raw := tree.GetStmts()[0]
	statement := &Statement{Text: sql[raw.GetStmtLocation():], Select: raw.GetStmt().GetSelectStmt()}
	if raw.GetStmtLen() > 0 {
		statement.Text = statement.Text[:raw.GetStmtLen()]
	}
	if statement.Select == nil {
		return nil, refuse("only a query that reads is allowed: SELECT, WITH, VALUES or TABLE")
	}
	if err := statement.inspect(statement.Select, nil); err != nil {
		return nil, err
	}
	return statement, nil
}

func syntaxError(sql string, err error) error {
	if syntax, ok := errors.AsType[*parser.Error](err); ok {
		return analyst.Errorf(analyst.CodeQueryFailed, "%s%s", syntax.Message, Place(sql, syntax.Cursorpos))
	}
	return refuse("the SQL is nested too deeply")
}

// inspect checks a node and all below it, noting tables and calls. Names in ctes are WITH queries, not tables.
func (s *Statement) inspect(node proto.Message, ctes map[string]bool) (err error) {
	switch node := node.(type) {
	case *pg.SelectStmt:
		if ctes, err = s.inspectWith(node.GetWithClause(), ctes); err != nil {
			return err
		}
	case *pg.WithClause:
		return nil // Done with its SELECT.
	case *pg.IntoClause:
		return refuse("SELECT INTO creates a table; leave out INTO")
	case *pg.LockingClause:
		return refuse("FOR UPDATE and FOR SHARE lock rows; leave the clause out")
	case *pg.ParamRef:
		return analyst.Errorf(analyst.CodeQueryFailed, "there is no parameter $%d; write its value into the SQL", node.GetNumber())
	case *pg.RangeVar:
		if table := (Name{node.GetSchemaname(), node.GetRelname()}); table.Schema != "" || !ctes[table.Name] {
			return s.noteTable(table)
		}
	default:
		s.noteCalls(node)
	}
	pgtree.Children(node, func(child proto.Message) {
		if err == nil {
			err = s.inspect(child, ctes)
		}
	})
	return err
}

// inspectWith returns the WITH queries in scope for the rest of the SELECT. Without RECURSIVE, each sees only those
// before it, so "WITH t AS (SELECT * FROM t)" reads the real t.
func (s *Statement) inspectWith(with *pg.WithClause, outer map[string]bool) (map[string]bool, error) {
	if with == nil {
		return outer, nil
	}
	scope := map[string]bool{}
	maps.Copy(scope, outer)
	if with.GetRecursive() {
		for _, node := range with.GetCtes() {
			scope[node.GetCommonTableExpr().GetCtename()] = true
		}
	}
	for _, node := range with.GetCtes() {
		cte := node.GetCommonTableExpr()
		if cte.GetCtequery().GetSelectStmt() == nil {
			return nil, refuse("the WITH query %q writes; only reading is allowed", cte.GetCtename())
		}
		if err := s.inspect(cte, scope); err != nil {
			return nil, err
		}
		scope[cte.GetCtename()] = true
	}
	return scope, nil
}

// closedCatalogs show activity, credentials or the server's files. Extensions put such views in any schema.
var closedCatalogs = regexp.MustCompile(`^(pg_stat_.*|pg_statio_.*|pg_locks|pg_cursors|pg_prepared_.*|pg_replication_.*|` +
	`pg_backend_memory_contexts|pg_shmem_.*|pg_aios|pg_buffercache.*|` +
	`pg_authid|pg_shadow|pg_roles|pg_user|pg_db_role_setting|_?pg_user_mappings?|user_mapping_options|pg_subscription|` +
	`_?pg_foreign_servers?|foreign_server_options|` +
	`pg_hba_file_rules|pg_ident_file_mappings|pg_file_settings|pg_config|pg_largeobject)$`)

func (s *Statement) noteTable(table Name) error {
	if closedCatalogs.MatchString(table.Name) {
		return refuse("%s shows the server's activity, credentials or files, and is closed", table.Name)
	}
	if !slices.Contains(s.Tables, table) {
		s.Tables = append(s.Tables, table)
	}
	return nil
}
