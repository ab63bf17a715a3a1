package agent

import (
	"context"
	"fmt"
	"slices"

	"analyst"
	"analyst/internal/markdown"
)

// Departing is how the model says that a query follows a memory, and not a governed metric's own definition.
// It is exported because the schemas of tools leave out an embedded type that is not.
type Departing struct {
	DepartsFrom string `json:"departs_from,omitempty" doc:"A compiled metric, if a saved correction makes you compute it otherwise."`
	MemoryID    string `json:"memory_id,omitempty" doc:"That correction's id."`
}

type departingQuery struct {
	SQL string `json:"sql" doc:"One SELECT statement."`
	Departing
}

// queryBesideMetrics takes the place of queryWarehouse where there are governed metrics to depart from.
var queryBesideMetrics = newTool(queryWarehouse.Name, queryWarehouse.Description,
	func(r *run, ctx context.Context, a departingQuery) (result, error) {
		return r.departingBy(ctx, a.Departing, func() (result, error) { return r.query(ctx, queryArguments{a.SQL}) })
	})

// departingBy records on a query whose memory it follows. Code looks the author up, so the model cannot name another.
func (r *run) departingBy(ctx context.Context, from Departing, produce func() (result, error)) (result, error) {
	var departure *analyst.Departure
	if from.DepartsFrom != "" && from.MemoryID != "" {
		index, err := r.job.Library.Index(ctx)
		if err != nil {
			return result{}, err
		}
		memory := r.shownMemory(from.MemoryID)
		if memory == nil || !slices.Contains(index.Metrics.Names(), from.DepartsFrom) {
			return refusal("departs_from must be a compiled metric, and memory_id that of a saved correction you were shown"), nil
		}
		departure = &analyst.Departure{Metric: from.DepartsFrom, MemoryID: memory.ID, Author: memory.Author}
	}

	produced, err := produce()
	if analyst.CodeOf(err) == analyst.CodeInvalid {
		return refusal("%v", err), nil
	}
	if produced.query != nil {
		produced.query.Departure = departure
	}
	return produced, err
}

func (r *run) shownMemory(id string) *analyst.Memory {
	for _, s := range r.steps {
		if s.MemorySaved != nil && s.MemorySaved.ID == id {
			return s.MemorySaved
		}
		if i := slices.IndexFunc(s.MemoriesShown, func(m analyst.Memory) bool { return m.ID == id }); i >= 0 {
			return &s.MemoriesShown[i]
		}
	}
	return nil
}

// departureNotices are added by code, for each departure that the answer rests on.
func departureNotices(outcome analyst.Outcome, queries []analyst.Query) (notices string) {
	var told []analyst.Departure
	for _, query := range queries {
		isUsed := slices.Contains(outcome.Cited, query.ID) ||
			slices.ContainsFunc(outcome.Figures, func(figure analyst.Figure) bool { return figure.QueryID == query.ID })
		if query.Departure == nil || !isUsed || slices.Contains(told, *query.Departure) {
			continue
		}
		told = append(told, *query.Departure)
		notices += fmt.Sprintf("\n\n_This departs from the team's definition of %s, by a memory that %s saved._",
			markdown.Escape(query.Departure.Metric), markdown.Escape(query.Departure.Author))
	}
	return notices
}
