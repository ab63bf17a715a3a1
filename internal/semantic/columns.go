package semantic

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"analyst"
	"analyst/internal/sqltree"
)

// unreadableError says that the login cannot see a table or a column, or that there is none.
type unreadableError struct{ error }

func (e unreadableError) Unwrap() error { return e.error }

// columnOver checks a dimension against its table.
func (b *binder) columnOver(table *analyst.Table, dimension Dimension) (*column, error) {
	dimension.SQL = WithoutComments(cmp.Or(dimension.SQL, dimension.Name))
	c := &column{Dimension: dimension, finest: dimension.Grain}
	if oneName.MatchString(c.SQL) {
		c.stored = table.ColumnLike(unquoted(c.SQL))
	}
	if c.stored == nil {
		return c, checkColumns(table, c.SQL, b.layer.quotesText())
	}

	c.SQL = c.stored.SQLName
	c.Description = cmp.Or(c.Description, c.stored.Description)
	return c, nil
}

// quotesText holds where a name is not quoted as standard SQL does, so that "a" may be a text, as in MySQL.
func (l *Layer) quotesText() bool { return !strings.HasPrefix(l.syntax.Name("a b"), `"`) }

// notColumns are words that other warehouses' functions take, and that PostgreSQL's parser reads as columns.
var notColumns = strings.Fields(`year quarter month week day hour minute second millisecond microsecond nanosecond
	years quarters months weeks days hours minutes seconds dayofweek dayofyear dow doy isoweek epoch yy mm dd hh mi ss
	date sysdate rowid`)

// checkColumns finds a column that the table lacks. It passes what it cannot read, which the warehouse then judges.
func checkColumns(table *analyst.Table, sql string, quotesText bool) (err error) {
	check := func(name string) {
		if err == nil && table.ColumnLike(name) == nil {
			err = noSuchColumn(table, name)
		}
	}
	if oneValue.MatchString(sql) && table.ColumnLike(unquoted(sql)) != nil {
		return nil
	}
	query, parseErr := sqltree.Parse("SELECT " + sql)
	if parseErr != nil || strings.Contains(sql, "->") { // In DuckDB, the arrow binds a name.
		return nil
	}

	sqltree.Walk(query.Select, func(node proto.Message) bool {
		if ref, ok := node.(*pg.ColumnRef); ok && len(ref.GetFields()) == 1 {
			name := sqltree.LastName(ref.GetFields())
			isMySQLText := quotesText && strings.Contains(sql, `"`+name+`"`)
			if name != "" && !isMySQLText && (oneName.MatchString(sql) || !slices.Contains(notColumns, name)) {
				check(name)
			}
		}
		_, isSubquery := node.(*pg.SubLink)
		return !isSubquery
	})
	return err
}

func noSuchColumn(table *analyst.Table, name string) error {
	names := make([]string, len(table.Columns))
	for i, c := range table.Columns {
		names[i] = c.Name
	}
	return unreadableError{fmt.Errorf("%s has no column %s that this login can read%s",
		table.QualifiedName(), name, didYouMean(name, names))}
}
