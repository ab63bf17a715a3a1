// Package sqltree parses queries and walks their trees. Its parser is PostgreSQL's own, which also reads most of what
// is written for other warehouses.
package sqltree

import (
	"errors"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"

	"analyst"
)

// MaxTokens bounds nesting, which the parser follows on the C stack, where an overflow kills the process.
const MaxTokens = 4000

// Query is one parsed SELECT, VALUES or TABLE.
type Query struct {
	// Text has no closing semicolon, and may end in a comment.
	Text   string
	Select *pg.SelectStmt
	// Start is where Text is in the SQL, from whose beginning the tree counts its locations.
	Start int
}

func refuse(format string, args ...any) error {
	return analyst.Errorf(analyst.CodeQueryRefused, format, args...)
}

// Parse returns the one query in sql. Its error is query_failed for bad syntax, and otherwise query_refused.
func Parse(sql string) (Query, error) {
	if err := checkSize(sql); err != nil {
		return Query{}, err
	}
	tree, err := pg.Parse(sql)
	if err != nil {
		return Query{}, syntaxError(sql, err)
	}
	switch count := len(tree.GetStmts()); {
	case count == 0:
		return Query{}, refuse("there is no statement to run")
	case count > 1:
		return Query{}, refuse("send one statement at a time; this has %d", count)
	}

	raw := tree.GetStmts()[0]
	start := int(raw.GetStmtLocation())
	query := Query{Text: sql[start:], Select: raw.GetStmt().GetSelectStmt(), Start: start}
	if raw.GetStmtLen() > 0 {
		query.Text = query.Text[:raw.GetStmtLen()]
	}
	if query.Select == nil {
		return Query{}, refuse("only a query that reads is allowed: SELECT, WITH, VALUES or TABLE")
	}
	return query, nil
}

func checkSize(sql string) error {
	if err := analyst.ValidateSQL(sql); err != nil {
		return err
	}
	if len(sql) <= MaxTokens {
		return nil // A token has a byte at least.
	}
	scanned, err := pg.Scan(sql)
	if err != nil {
		return syntaxError(sql, err)
	}
	if tokens := len(scanned.GetTokens()); tokens > MaxTokens {
		return refuse("the SQL has %d tokens; the limit is %d", tokens, MaxTokens)
	}
	return nil
}

func syntaxError(sql string, err error) error {
	if syntax, ok := errors.AsType[*parser.Error](err); ok {
		return analyst.Errorf(analyst.CodeQueryFailed, "%s%s", syntax.Message, Place(sql, syntax.Cursorpos))
	}
	return refuse("the SQL is nested too deeply")
}
