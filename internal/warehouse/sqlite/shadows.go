package sqlite

import (
	"context"
	"database/sql/driver"
	"fmt"
	"regexp"
	"slices"
)

// A virtual table keeps its data in shadow tables, which are named after it.
var (
	rtreeShadow = regexp.MustCompile(`_(node|rowid|parent)$`)
	fts5Shadow  = regexp.MustCompile(`_(config|content|data|docsize|idx)$`)
)

// withoutShadows leaves out the tables that a virtual table has read on its own behalf.
func (c connection) withoutShadows(ctx context.Context, tables []string) []string {
	mayBeShadow := func(name string) bool { return rtreeShadow.MatchString(name) || fts5Shadow.MatchString(name) }
	if !slices.ContainsFunc(tables, mayBeShadow) {
		return tables // Listing the tables compiles every view.
	}
	shadows := []string{"sqlite_stat1"}
	// If this fails, the list is only longer than it need be.
	_ = c.each(ctx, "SELECT name FROM pragma_table_list WHERE type = 'shadow'", func(row []driver.Value) {
		shadows = append(shadows, fmt.Sprint(row[0]))
	})
	return slices.DeleteFunc(tables, func(name string) bool { return slices.Contains(shadows, name) })
}
