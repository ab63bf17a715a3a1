package results

import (
	"slices"
	"strings"

	"analyst/internal/sqltree"
)

// sources are the earlier results that a scratch query reads.
func (s Set) sources(of *Result) (sources []*Result) {
	for _, table := range of.Tables {
		if source := s.Named(table[strings.LastIndex(table, ".")+1:]); of.Scratch && source != nil {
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
