// Package knowledge is what is known about a warehouse before any query runs: its catalog and the team's context.
// The packages below it read the context, rank both for a question, and write them out for the model.
package knowledge

import (
	"sync"

	"analyst"
	"analyst/internal/knowledge/briefing"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/knowledge/search"
	"analyst/internal/semantic"
)

// Index is one login's catalog and context at one moment. It never changes, so any goroutine may use it.
type Index struct {
	*search.Index
	*briefing.Writer
	// Metrics has none until CompiledFor is called.
	Metrics *semantic.Layer
	// dimensionLists keeps each metric's, which every briefing would otherwise work out again.
	dimensionLists sync.Map
}

// NewIndex joins a catalog with the team's context.
func NewIndex(catalog []analyst.Table, context contextfile.Context) *Index {
	return indexOf(search.NewIndex(catalog, context))
}

// WithCatalog is the index of another catalog and the same context.
func (x *Index) WithCatalog(catalog []analyst.Table) *Index {
	return indexOf(x.Index.WithCatalog(catalog))
}

func indexOf(index *search.Index) *Index {
	return &Index{Index: index, Writer: briefing.NewWriter(index), Metrics: &semantic.Layer{}}
}
