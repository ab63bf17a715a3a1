package knowledge

import (
	"context"
	"slices"

	"analyst"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/knowledge/search"
)

// SetKept replaces the reviewed queries that admins have kept. Every index that is asked for afterwards has them.
func (l *Library) SetKept(ctx context.Context, queries []analyst.ReviewedQuery) error {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	l.kept = nil
	for _, query := range queries {
		l.kept = append(l.kept, contextfile.ReviewedQuery{Description: query.Description, SQL: query.SQL})
	}
	if last := l.current.Load(); last != nil {
		l.current.Store(&edition{index: l.newIndex(), goodUntil: last.goodUntil})
	}
	return nil
}

// withKept is the context of the files, where a kept query takes the place of one for the same question, and its chart.
func (l *Library) withKept() contextfile.Context {
	kept, places := slices.Clone(l.kept), map[string]int{}
	for i, query := range kept {
		places[search.QuestionKey(query.Description)] = i
	}

	var others []contextfile.ReviewedQuery
	for _, query := range l.context.Queries {
		if i, isCorrected := places[search.QuestionKey(query.Description)]; isCorrected {
			kept[i].Chart = query.Chart
		} else {
			others = append(others, query)
		}
	}
	whole := l.context
	whole.Queries = slices.Concat(kept, others)
	return whole
}
