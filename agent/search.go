package agent

import (
	"context"

	"analyst"
)

// maxSearchBytes is far more than the few words that a search takes.
const maxSearchBytes = 4000

type searchArguments struct {
	Query string `json:"query" doc:"A few words, or a name."`
}

var searchTables = newTool("search_tables",
	"Find tables by name, column, description or value. Gives their real columns, keys, owner and freshness. "+
		"A table's exact name gives that table in full. An empty query lists all names.",
	(*run).findTables)

func (r *run) findTables(ctx context.Context, arguments searchArguments) (result, error) {
	index, err := r.job.Library.Index(ctx)
	if err != nil {
		return result{}, err
	}
	return result{told: index.DescribeTables(analyst.Clip(arguments.Query, maxSearchBytes))}, nil
}

var searchContext = newTool("search_context",
	"Find the team's metric definitions, documents, reviewed queries and saved corrections.",
	(*run).findContext)

func (r *run) findContext(ctx context.Context, arguments searchArguments) (result, error) {
	index, err := r.job.Library.Index(ctx)
	if err != nil {
		return result{}, err
	}
	memories, err := r.job.Journal.Memories(ctx)
	if err != nil {
		return result{}, err
	}
	told, shown := index.DescribeContext(analyst.Clip(arguments.Query, maxSearchBytes), memories)
	return result{told: told + index.DimensionsOf(told), shown: shown}, nil
}
