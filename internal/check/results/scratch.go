package results

import (
	"slices"
	"strings"

	"analyst"
	"analyst/internal/sqltree"
)

// Sources are the results that a scratch query reads, oldest first.
func (s Set) Sources(of *analyst.Query) (sources []*Result) {
	for _, source := range s {
		isSource := func(table string) bool { return strings.EqualFold(table[strings.LastIndex(table, ".")+1:], source.ID) }
		if of.Scratch && slices.ContainsFunc(of.Tables, isSource) {
			sources = append(sources, source)
		}
	}
	return sources
}

// inheritedTyped are the typed numbers of the columns that one is made of: a further query does not make them true.
// If its SQL could not be read, it may be made of any.
func (r *Result) inheritedTyped(name string, origin sqltree.Origin, isUnread bool) (typed []float64) {
	for _, source := range r.sources {
		for column, header := range source.Columns {
			isNamed := slices.Contains(origin.Columns, strings.ToLower(header.Name))
			if isNamed || isUnread || strings.EqualFold(name, header.Name) {
				typed = append(typed, source.Meaning(column).Typed...)
			}
		}
	}
	slices.Sort(typed)
	return slices.Compact(typed)
}
