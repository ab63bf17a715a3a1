package sqlcheck

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/internal/guard"
	"analyst/internal/pgtree"
)

// isWholeInSQLite knows where SQLite has a whole number and PostgreSQL has not: a condition is 0 or 1, and neither
// a sum nor a cast to numeric makes a fraction.
func (s *scope) isWholeInSQLite(expression *pg.Node) bool {
	if operation := expression.GetAExpr(); operation != nil {
		return operation.GetKind() != pg.A_Expr_Kind_AEXPR_NULLIF &&
			(operation.GetKind() != pg.A_Expr_Kind_AEXPR_OP || mirrored[pgtree.LastName(operation.GetName())] != "")
	}
	if cast := expression.GetTypeCast(); cast != nil {
		return pgtree.LastName(cast.GetTypeName().GetNames()) == "numeric" && s.kindOf(cast.GetArg()).isWhole()
	}
	switch arguments := expression.GetFuncCall().GetArgs(); pgtree.LastName(expression.GetFuncCall().GetFuncname()) {
	case "sum", "ifnull":
		return s.common(arguments...).isWhole()
	case "iif":
		return s.common(arguments[min(1, len(arguments)):]...).isWhole()
	}
	return expression.GetBoolExpr() != nil || expression.GetNullTest() != nil
}

// foldCase lets PostgreSQL's rules for names stand in for SQLite's, in which case never matters.
func foldCase(query analyst.Query, catalog func() Catalog) (analyst.Query, func() Catalog) {
	folded := foldedCatalog{}
	for _, name := range query.Tables {
		if known := catalog(); known != nil && known.Table(name) != nil {
			folded[strings.ToLower(name)] = foldTable(*known.Table(name))
		}
	}
	query.SQL, query.Tables = guard.FoldSQLite(query.SQL), lower(query.Tables)
	return query, func() Catalog { return folded }
}

type foldedCatalog map[string]*analyst.Table

func (f foldedCatalog) Table(name string) *analyst.Table { return f[name] }

func foldTable(t analyst.Table) *analyst.Table {
	t.Columns, t.UniqueKeys, t.ForeignKeys = slices.Clone(t.Columns), slices.Clone(t.UniqueKeys), slices.Clone(t.ForeignKeys)
	for i := range t.Columns {
		// Whatever it is declared as, a column of ISO dates is compared as text, and may have times.
		if t.Columns[i].Name = strings.ToLower(t.Columns[i].Name); t.Columns[i].Earliest != "" {
			t.Columns[i].Type = "timestamp"
		}
	}
	for i := range t.UniqueKeys {
		t.UniqueKeys[i] = lower(t.UniqueKeys[i])
	}
	for i := range t.ForeignKeys {
		t.ForeignKeys[i].Columns = lower(t.ForeignKeys[i].Columns)
	}
	return &t
}

func lower(names []string) (lowered []string) {
	for _, name := range names {
		lowered = append(lowered, strings.ToLower(name))
	}
	return lowered
}
