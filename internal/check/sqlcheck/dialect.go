package sqlcheck

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/internal/sqltree"
	"analyst/internal/warehouse"
)

// staysWhole holds for what is a whole number only in a dialect whose numbers stay whole.
func (s *scope) staysWhole(expression *pg.Node) bool {
	if operation := expression.GetAExpr(); operation != nil {
		return operation.GetKind() != pg.A_Expr_Kind_AEXPR_NULLIF &&
			(operation.GetKind() != pg.A_Expr_Kind_AEXPR_OP || mirrored[sqltree.LastName(operation.GetName())] != "")
	}
	if cast := expression.GetTypeCast(); cast != nil {
		return sqltree.LastName(cast.GetTypeName().GetNames()) == "numeric" && s.kindOf(cast.GetArg()).isWhole()
	}
	switch arguments := expression.GetFuncCall().GetArgs(); sqltree.LastName(expression.GetFuncCall().GetFuncname()) {
	case "sum", "ifnull":
		return s.common(arguments...).isWhole()
	case "iif":
		return s.common(arguments[min(1, len(arguments)):]...).isWhole()
	}
	return expression.GetBoolExpr() != nil || expression.GetNullTest() != nil
}

// foldCase lets the parser's rules for names stand in for those of a dialect in which case never matters.
func foldCase(dialect *warehouse.Dialect, query analyst.Query, catalog func() Catalog) (analyst.Query, func() Catalog) {
	folded := foldedCatalog{}
	for _, name := range query.Tables {
		if known := catalog(); known != nil && known.Table(name) != nil {
			folded[strings.ToLower(name)] = foldTable(*known.Table(name))
		}
	}
	query.SQL, query.Tables = dialect.FoldCase(query.SQL), lower(query.Tables)
	return query, func() Catalog { return folded }
}

type foldedCatalog map[string]*analyst.Table

func (f foldedCatalog) Table(name string) *analyst.Table { return f[name] }

func foldTable(t analyst.Table) *analyst.Table {
	t.Columns, t.UniqueKeys, t.ForeignKeys = slices.Clone(t.Columns), slices.Clone(t.UniqueKeys), slices.Clone(t.ForeignKeys)
	for i := range t.Columns {
		t.Columns[i].Name = strings.ToLower(t.Columns[i].Name)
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
