package sqltree

import (
	"maps"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
)

// Name is a name as written. Its Schema is empty if it was not qualified.
type Name struct {
	Schema, Name string
}

func (n Name) String() string {
	if n.Schema == "" {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Tables returns the tables that a query reads, each once. A WITH query is no table.
func (q Query) Tables() []Name {
	var finder tableFinder
	finder.visit(q.Select, nil)
	return finder.tables
}

type tableFinder struct{ tables []Name }

func (f *tableFinder) visit(node proto.Message, withQueries map[string]bool) {
	switch node := node.(type) {
	case *pg.SelectStmt:
		withQueries = f.visitWith(node.GetWithClause(), withQueries)
	case *pg.WithClause:
		return // Done with its SELECT.
	case *pg.RangeVar:
		table := Name{node.GetSchemaname(), node.GetRelname()}
		isWithQuery := table.Schema == "" && withQueries[table.Name]
		if !isWithQuery && !slices.Contains(f.tables, table) {
			f.tables = append(f.tables, table)
		}
	}
	Children(node, func(child proto.Message) { f.visit(child, withQueries) })
}

// visitWith returns the WITH queries in scope for the rest of the SELECT. Without RECURSIVE, each sees only those
// before it, so "WITH t AS (SELECT * FROM t)" reads the real t.
func (f *tableFinder) visitWith(with *pg.WithClause, outer map[string]bool) map[string]bool {
	if with == nil {
		return outer
	}
	scope := map[string]bool{}
	maps.Copy(scope, outer)
	if with.GetRecursive() {
		for _, node := range with.GetCtes() {
			scope[node.GetCommonTableExpr().GetCtename()] = true
		}
	}
	for _, node := range with.GetCtes() {
		f.visit(node.GetCommonTableExpr(), scope)
		scope[node.GetCommonTableExpr().GetCtename()] = true
	}
	return scope
}
