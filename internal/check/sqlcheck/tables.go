package sqlcheck

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"analyst"
)

// table finds what a name stands for in the catalog. Without it, most checks have nothing to go by.
func (s *scope) table(name *pg.RangeVar) *analyst.Table {
	c := s.checker
	// The statement's own list of tables says which schema a bare name was found in.
	read := c.query.Tables
	if s.view != nil {
		read = s.view.tables
	}
	wanted := strings.TrimLeft(name.GetCatalogname()+"."+name.GetSchemaname()+"."+name.GetRelname(), ".")
	candidates := slices.DeleteFunc(slices.Clone(read), func(qualified string) bool {
		qualified = strings.Join(c.foldNames(strings.Split(qualified, ".")), ".")
		isShorter := name.GetCatalogname() != "" && strings.HasSuffix(wanted, "."+qualified)
		return !isShorter && !strings.HasSuffix("."+qualified, "."+wanted)
	})
	if len(candidates) != 1 || c.lookUp(candidates[0]) == nil {
		c.giveUp("%s was not found in the catalog", wanted)
		return nil
	}
	table := c.lookUp(candidates[0])
	c.readsViews = c.readsViews || table.Kind == "view"
	return table
}

func (c *checker) lookUp(qualifiedName string) *analyst.Table {
	table, known := c.tables[qualifiedName]
	if known {
		return table
	}
	if catalog := c.Catalog(); catalog != nil {
		table = catalog.Table(qualifiedName)
	}
	if table != nil && (c.dialect.FoldCase != nil || c.dialect.Translator != nil) {
		table = c.foldTable(*table)
	}
	c.tables[qualifiedName] = table
	return table
}
