// Package contextfile reads what a team has written down: files of our own, and dbt manifests.
package contextfile

import (
	"analyst"
	"analyst/internal/semantic"
)

// Context is what the team wrote down.
type Context struct {
	Tables    []TableNote
	Metrics   []Metric
	Documents []Document
	Queries   []ReviewedQuery
	// Semantic has the metrics that code compiles. Metrics has those in prose.
	Semantic semantic.Definitions
}

// TableNote adds to what the catalog says of a table.
type TableNote struct {
	// Name is bare or qualified, quoted or not.
	Name string
	// OrBare is tried when nothing matches Name, since dbt may have compiled for another schema.
	OrBare string
	// Source says that dbt reads the table, and does not build it.
	Source bool
	// Pinned, here and in the other entries, puts the entry in every briefing.
	Pinned bool

	Description, Owner, Freshness string
	Columns                       []ColumnNote
	UniqueKeys                    [][]string
	// ForeignKeys name their tables as notes do.
	ForeignKeys []analyst.ForeignKey
	Extra       map[string]any
}

// ColumnNote adds to what the catalog says of a column.
type ColumnNote struct {
	Name, Description string
	Values            []string
}

// Metric is the team's definition of a number, in words.
type Metric struct {
	Name, Definition string
	Filters          []string
	Pinned           bool
	Extra            map[string]any
}

// CompiledMark stands before the definition of a compiled metric, wherever the model is told of it.
const CompiledMark = "Compiled, for query_metrics: "

// Document is any other text that explains the data.
type Document struct {
	Title, Text string
	Pinned      bool
	Extra       map[string]any
}

// ReviewedQuery is SQL that the team trusts to answer its description.
type ReviewedQuery struct {
	Description, SQL string
	Pinned           bool
	// Chart is drawn when the query answers with no model. It has no QueryID.
	Chart *analyst.ChartSpec
	Extra map[string]any
}

func (c *Context) add(more Context) {
	c.Tables = append(c.Tables, more.Tables...)
	c.Metrics = append(c.Metrics, more.Metrics...)
	c.Documents = append(c.Documents, more.Documents...)
	c.Queries = append(c.Queries, more.Queries...)
	c.Semantic.Add(more.Semantic)
}
