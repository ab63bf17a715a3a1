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
		l.current.Store(&edition{index: NewIndex(l.catalog, l.withKept()), goodUntil: last.goodUntil})
	}
	return nil
}

// withKept is the context of the files, where a kept query takes the place of one for the same question.
func (l *Library) withKept() contextfile.Context {
	corrected := map[string]bool{}
	for _, query := range l.kept {
		corrected[search.QuestionKey(query.Description)] = true
	}
	whole := l.context
	others := slices.DeleteFunc(slices.Clone(whole.Queries), func(query contextfile.ReviewedQuery) bool {
		return corrected[search.QuestionKey(query.Description)]
	})
	whole.Queries = slices.Concat(l.kept, others)
	return whole
}
