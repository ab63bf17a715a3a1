package sqlcheck

import (
	"regexp"
	"slices"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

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

// fold gives the dialect's SQL as the parser is to read it. That is also how it goes into a probe.
func (c *checker) fold(sql string) string {
	switch {
	case c.dialect.Translator != nil:
		return c.dialect.Translator.ToStandard(sql)
	case c.dialect.FoldCase != nil:
		return c.dialect.FoldCase(sql)
	}
	return sql
}

// parse reads a statement of the dialect's.
func (c *checker) parse(sql string) (sqltree.Query, error) {
	statement, err := sqltree.Parse(c.fold(sql))
	if err == nil {
		shortenColumns(statement)
	}
	return statement, err
}

// shortenColumns turns schema.table.column into table.column, which still holds when a probe puts a subquery in the
// table's place.
func shortenColumns(statement sqltree.Query) {
	schemas := map[string][]string{}
	for _, table := range statement.Tables() {
		schemas[table.Name] = append(schemas[table.Name], table.Schema)
	}
	sqltree.Walk(statement.Select, func(node proto.Message) bool {
		reference, _ := node.(*pg.ColumnRef)
		names := sqltree.Names(reference.GetFields())
		if table := len(names) - 2; table > 0 && slices.Equal(schemas[names[table]], names[table-1:table]) {
			reference.Fields = reference.GetFields()[table:]
		}
		return true
	})
}

// foldName gives a name of the catalog's as a folded statement has it.
func (c *checker) foldName(name string) string {
	switch {
	case c.dialect.Translator != nil:
		return c.dialect.Translator.StandardName(name)
	case c.dialect.FoldCase != nil:
		return strings.ToLower(name)
	}
	return name
}

func (c *checker) foldNames(names []string) (folded []string) {
	for _, name := range names {
		folded = append(folded, c.foldName(name))
	}
	return folded
}

// namesOf gives a column and its table as a probe names them.
func (c *checker) namesOf(values *column) (source, table string) {
	return c.fold(values.source.SQLName), c.fold(values.table.SQLName)
}

// unfold gives a probe in the dialect.
func (c *checker) unfold(sql string) (string, error) {
	if c.dialect.Translator == nil {
		return sql, nil
	}
	return c.dialect.Translator.FromStandard(sql, c.originals)
}

var quotedSQL = regexp.MustCompile("`[^`]+`")

// unfoldQuoted puts the expressions that a message quotes into the dialect.
func (c *checker) unfoldQuoted(message string) string {
	if c.dialect.Translator == nil {
		return message
	}
	return quotedSQL.ReplaceAllStringFunc(message, func(quoted string) string {
		sql, err := c.unfold("SELECT " + strings.Trim(quoted, "`"))
		if err != nil || !strings.ContainsAny(quoted, `"':`) { // Without those, it may be a name in backticks.
			return quoted
		}
		return "`" + strings.TrimPrefix(sql, "SELECT ") + "`"
	})
}

// dayLiteral writes a day so that a date or a timestamp can be compared with it.
func (c *checker) dayLiteral(day time.Time) string {
	if c.dialect.DatesAreText {
		return sqltree.Literal(day.Format(time.DateOnly))
	}
	return "DATE " + sqltree.Literal(day.Format(time.DateOnly))
}

func (c *checker) foldTable(t analyst.Table) *analyst.Table {
	t.Columns = slices.Clone(t.Columns)
	t.UniqueKeys, t.ForeignKeys = slices.Clone(t.UniqueKeys), slices.Clone(t.ForeignKeys)
	c.originals = append(c.originals, "TABLE "+t.SQLName)
	if c.dialect.KeysAreHints {
		t.UniqueKeys = nil
	}
	for i := range t.Columns {
		if t.Columns[i].SQLName != t.Columns[i].Name {
			c.originals = append(c.originals, t.Columns[i].SQLName)
		}
		t.Columns[i].Name = c.foldName(t.Columns[i].Name)
	}
	for i := range t.UniqueKeys {
		t.UniqueKeys[i] = c.foldNames(t.UniqueKeys[i])
	}
	t.ClaimedKeys = slices.Clone(t.ClaimedKeys)
	for i := range t.ClaimedKeys {
		t.ClaimedKeys[i] = c.foldNames(t.ClaimedKeys[i])
	}
	for i := range t.ForeignKeys {
		t.ForeignKeys[i].Columns = c.foldNames(t.ForeignKeys[i].Columns)
	}
	return &t
}
