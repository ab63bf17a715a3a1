package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/warehouse"
)

// Workspace runs scratch SQL over a session's files and results.
type Workspace interface {
	// Files have their tables under the names by which a query finds them.
	Files() []analyst.File
	// Open gathers the tables that a statement names. An error of the statement's own is as warehouse.Record takes it.
	Open(ctx context.Context, sql string) (warehouse.Warehouse, error)
}

// filesBytes is the briefing's room for attached files.
const filesBytes = 8_000

var queryScratch = newTool("query_scratch",
	"Run one DuckDB query over the attached files and this session's results, which are the tables q1, q2, … with "+
		"all their rows. It cannot read the warehouse. Gives what query_warehouse gives.",
	(*run).scratchQuery).readingSteps()

func (r *run) files() []analyst.File {
	if r.job.Workspace == nil {
		return nil
	}
	return r.job.Workspace.Files()
}

// hasUseForScratch changes within a turn only for a result that is too long to cite in full, since a new tool costs
// the provider's cache of the request.
func (r *run) hasUseForScratch() bool {
	isLong := func(query *analyst.Query) bool { return query.RowCount > analyst.MaxShownRows && !query.Truncated }
	hasResults := r.job.EarlierQueries > 0 || slices.ContainsFunc(r.queries(), isLong)
	return r.job.Workspace != nil && (hasResults || len(r.files()) > 0)
}

func (r *run) scratchQuery(ctx context.Context, arguments queryArguments) (result, error) {
	switch {
	case r.job.Workspace == nil:
		return refusal("there are no scratch queries here"), nil
	case strings.TrimSpace(arguments.SQL) == "":
		return refusal(`the argument "sql" is missing`), nil
	}
	query, err := r.runInScratch(ctx, arguments.SQL)
	query.Scratch = true
	for _, source := range r.results().Sources(&query) {
		if source.Departure != nil {
			query.Departure = source.Departure
		}
	}
	return result{query: &query}, err
}

func (r *run) runInScratch(ctx context.Context, sql string) (analyst.Query, error) {
	opened, err := r.job.Workspace.Open(ctx, sql)
	if err != nil {
		return warehouse.Record(analyst.NewQuery(sql), err)
	}
	defer opened.Close()
	query, err := opened.Query(ctx, sql)
	if err != nil {
		return query, err
	}
	tables, err := opened.Catalog(ctx)
	if err != nil {
		return query, err
	}
	catalog := func() sqlcheck.Catalog { return tableList(tables) }
	checkQuery(ctx, &query, sqlcheck.Sources{Catalog: catalog, Warehouse: opened})
	return query, context.Cause(ctx)
}

type tableList []analyst.Table

func (l tableList) Table(qualifiedName string) *analyst.Table {
	if i := slices.IndexFunc(l, func(t analyst.Table) bool { return t.QualifiedName() == qualifiedName }); i >= 0 {
		return &l[i]
	}
	return nil
}

// describeFiles is the briefing's section on the attached files, the latest first.
func describeFiles(files []analyst.File) string {
	var tables []analyst.Table
	for _, file := range slices.Backward(files) {
		tables = append(tables, file.Tables...)
	}
	if len(tables) == 0 {
		return ""
	}
	text := "## Attached files\nOnly query_scratch reads these. To compare one with the warehouse, query the warehouse " +
		"at the file's grain, and join that result to it in query_scratch. Say so if a row finds no match, and " +
		"how a file was read if that bears on the answer.\n"
	for i, table := range tables {
		const leastUseful = 80
		room := max(leastUseful, (filesBytes-len(text))/(len(tables)-i))
		text += analyst.Clip(describeFileTable(table, room), room) + "\n"
	}
	return text + "\n"
}

// describeFileTable gives up the columns' values and remarks before their names.
func describeFileTable(table analyst.Table, room int) string {
	heading := strings.TrimPrefix(table.SQLName, table.Schema+".")
	if table.RowEstimate != nil {
		heading += fmt.Sprintf(" (%d rows)", *table.RowEstimate)
	}
	heading += ": " + analyst.Clip(table.Description, room/2)

	var bare, full []string
	for _, column := range table.Columns {
		line := column.SQLName + " " + column.Type
		bare = append(bare, line)
		if len(column.CommonValues) > 0 {
			line += ", such as " + encode(column.CommonValues)
		}
		if column.Earliest != "" {
			line += ", " + column.Earliest + " to " + column.Latest
		}
		if column.Description != "" && !strings.Contains(heading, strings.TrimPrefix(column.Description, "It ")) {
			line += " -- " + column.Description
		}
		full = append(full, line)
	}
	if text := heading + "\n  " + strings.Join(full, "\n  "); len(text) <= room {
		return text
	}
	return heading + "\n  " + strings.Join(bare, ", ")
}
