package sqlite

import (
	"bytes"
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"analyst"
)

var builtInCollations = []string{"binary", "nocase", "rtrim"}

// standInForCollations lets a file be read whose application had collations of its own, such as Android's LOCALIZED.
// They all become Unicode's order, in which only identical texts are equal.
func (c connection) standInForCollations(ctx context.Context) error {
	var names []string
	err := c.each(ctx, "SELECT sql FROM sqlite_schema WHERE sql LIKE '%collate%'", func(row []driver.Value) {
		names = append(names, foreignCollations(fmt.Sprint(row[0]))...)
	})
	if err != nil || len(names) == 0 {
		return err
	}
	if err := c.retireForeignIndexes(ctx); err != nil {
		return err
	}

	unicodeOrder := collate.New(language.Und)
	c.compare = func(a, b []byte) int { return cmp.Or(unicodeOrder.Compare(a, b), bytes.Compare(a, b)) }
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if err := c.addCollation(name); err != nil {
			return err
		}
	}
	return nil
}

func foreignCollations(definition string) (names []string) {
	tokens := slices.DeleteFunc(tokenPattern.FindAllString(definition, -1), isBlank)
	for i := 1; i < len(tokens); i++ {
		if !strings.EqualFold(tokens[i-1], "collate") {
			continue
		}
		if name := unquote(tokens[i]); !slices.Contains(builtInCollations, strings.ToLower(name)) {
			names = append(names, name)
		}
	}
	return names
}

// retireForeignIndexes is needed because a search by our order, in an index that has another, would silently miss rows.
// Once SQLite has tried an index whose collation is missing, it plans without it until it reads the schema again, which
// within a transaction it does not.
func (c connection) retireForeignIndexes(ctx context.Context) error {
	if err := c.exec(ctx, "BEGIN"); err != nil {
		return err
	}
	const indexes = `
		SELECT t.name, i.name FROM sqlite_schema t, pragma_index_list(t.name) i
		WHERE t.type = 'table' AND t.rootpage > 0 AND EXISTS (
			SELECT 1 FROM pragma_index_xinfo(i.name) WHERE lower(coll) NOT IN ('binary', 'nocase', 'rtrim'))`
	c.foreignIndexes = map[string]string{}
	err := c.each(ctx, indexes, func(row []driver.Value) { c.foreignIndexes[fmt.Sprint(row[1])] = fmt.Sprint(row[0]) })
	for index, table := range c.foreignIndexes {
		// Its failure is the point.
		_ = c.exec(ctx, fmt.Sprintf("SELECT 1 FROM %s INDEXED BY %s LIMIT 0", quoteName(table), quoteName(index)))
	}
	return err
}

// avoidForeignIndexes is for the two cases in which SQLite searches a retired index all the same: a unique one for an
// equality, and any for IN (SELECT column …). It hides such a table behind a WITH query of the same name.
func (c connection) avoidForeignIndexes(ctx context.Context, statement string) (string, error) {
	tables, err := c.wronglySearched(ctx, statement)
	if err != nil || len(tables) == 0 {
		return statement, err
	}
	for _, table := range tables {
		statement = withQuery(fmt.Sprintf("%s AS (SELECT * FROM main.%[1]s NOT INDEXED)", quoteName(table)), statement)
	}
	if left, err := c.wronglySearched(ctx, statement); err != nil || len(left) > 0 {
		return "", analyst.Errorf(analyst.CodeQueryFailed,
			"an index of %s is sorted by a collation that only the file's own application has, and cannot be searched; "+
				"put + before the column, as in +name = 'x'", tables[0])
	}
	return statement, nil
}

// wronglySearched returns the tables whose foreign indexes a statement would search.
func (c connection) wronglySearched(ctx context.Context, statement string) (tables []string, err error) {
	if len(c.foreignIndexes) == 0 {
		return nil, nil
	}
	err = c.each(ctx, "EXPLAIN QUERY PLAN "+statement, func(step []driver.Value) {
		detail := fmt.Sprint(step[len(step)-1], " ")
		for index, table := range c.foreignIndexes {
			if !strings.HasPrefix(detail, "SCAN ") && strings.Contains(detail, " INDEX "+index+" ") {
				tables = append(tables, table)
			}
		}
	})
	slices.Sort(tables)
	return slices.Compact(tables), err
}

// withQuery puts a WITH query before a statement's own.
func withQuery(query, statement string) string {
	tokens := tokenPattern.FindAllString(statement, -1)
	opening := 0
	for i, token := range tokens {
		if strings.EqualFold(token, "with") || strings.EqualFold(token, "recursive") {
			opening = i + 1
		} else if !isBlank(token) {
			break
		}
	}
	if opening == 0 {
		return "WITH " + query + " " + statement
	}
	return strings.Join(tokens[:opening], "") + " " + query + "," + strings.Join(tokens[opening:], "")
}
