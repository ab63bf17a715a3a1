package agent

import "context"

type searchArguments struct {
	Query string `json:"query"`
}

var searchTables = tool{
	ToolSpec: ToolSpec{
		Name: "search_tables",
		Description: "Find tables by name, column, description or value. Gives their real columns, keys, owner and freshness. " +
			"A table's exact name gives that table in full. An empty query lists all names.",
		Parameters: object(map[string]any{"query": text("A few words, or a table's name.")}, "query"),
	},
	run: taking(func(r *run, ctx context.Context, arguments searchArguments) (result, error) {
		index, err := r.job.Library.Index(ctx)
		if err != nil {
			return result{}, err
		}
		return result{told: index.DescribeTables(arguments.Query)}, nil
	}),
}

var searchContext = tool{
	ToolSpec: ToolSpec{
		Name:        "search_context",
		Description: "Find the team's metric definitions, documents, reviewed queries and saved corrections.",
		Parameters:  object(map[string]any{"query": text("A few words.")}, "query"),
	},
	run: taking(func(r *run, ctx context.Context, arguments searchArguments) (result, error) {
		index, err := r.job.Library.Index(ctx)
		if err != nil {
			return result{}, err
		}
		memories, err := r.job.Journal.Memories(ctx)
		if err != nil {
			return result{}, err
		}
		told, shown := index.DescribeContext(arguments.Query, memories)
		return result{told: told, shown: shown}, nil
	}),
}
