package sqlcheck

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
	"analyst/internal/sqltree"
)

// staysWhole holds for what is a whole number only in a dialect whose numbers stay whole.
func (s *scope) staysWhole(expression *pg.Node) bool {
	if cast := expression.GetTypeCast(); cast != nil {
		return sqltree.LastName(cast.GetTypeName().GetNames()) == "numeric" && s.kindOf(cast.GetArg()).isWhole()
	}
	switch arguments := expression.GetFuncCall().GetArgs(); sqltree.LastName(expression.GetFuncCall().GetFuncname()) {
	case "sum", "ifnull":
		return s.common(arguments...).isWhole()
	case "iif":
		return s.common(arguments[min(1, len(arguments)):]...).isWhole()
	}
	return isCondition(expression)
}

// fold lets the parser's rules for names stand in for those of a dialect in which case never matters.
func (c *checker) fold(sql string) string {
	if c.dialect.FoldCase == nil {
		return sql
	}
	return c.dialect.FoldCase(sql)
}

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
