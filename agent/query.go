package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/check/sqlcheck"
)

// What the model reads of a result is bounded in bytes as well as rows.
const (
	resultBytes  = 24_000
	cellBytes    = 500
	shownColumns = 200
)

type queryArguments struct {
	SQL string `json:"sql" doc:"One SELECT statement."`
}

var queryWarehouse = newTool("query_warehouse",
	"Run one read-only SQL query. Gives JSON: query_id, row_count, columns and the first "+
		"100 rows, with each cell as text or null; or the error. "+
		"Unless checks is done, the query may be wrong even without notes.",
	(*run).query)

func (r *run) query(ctx context.Context, arguments queryArguments) (result, error) {
	if strings.TrimSpace(arguments.SQL) == "" {
		return refusal(`the argument "sql" is missing`), nil
	}
	query, err := r.job.Warehouse.Query(ctx, arguments.SQL)
	if err != nil {
		return result{}, err
	}
	checkQuery(ctx, &query, r.checkSources(ctx))
	return result{query: &query}, context.Cause(ctx)
}

// checkQuery adds to what the driver has said of a query's sources: its notes, and that they were not fully checked.
func checkQuery(ctx context.Context, query *analyst.Query, sources sqlcheck.Sources) {
	ran := *query
	sqlcheck.Check(budget.Unmetered(ctx), query, sources)
	query.Notes = append(query.Notes, ran.Notes...)
	if ran.Checks == analyst.ChecksPartial && query.Checks == analyst.ChecksDone {
		query.Checks, query.ChecksReason = ran.Checks, ran.ChecksReason
	}
}

func (r *run) checkSources(ctx context.Context) sqlcheck.Sources {
	catalog := sync.OnceValue(func() sqlcheck.Catalog {
		if index, err := r.job.Library.Index(ctx); err == nil {
			return index
		}
		return nil // The result is worth more than its notes.
	})
	return sqlcheck.Sources{Catalog: catalog, Warehouse: cmp.Or(r.job.Probes, r.job.Warehouse), Learnt: r.job.Learnt}
}

// warnings are what the model is told of a query's checks.
type warnings struct {
	Notes        []analyst.Note `json:"notes,omitempty"`
	Checks       analyst.Checks `json:"checks"`
	ChecksReason string         `json:"checks_reason,omitempty"`
}

func warningsOf(query analyst.Query) warnings {
	return warnings{query.Notes, query.Checks, query.ChecksReason}
}

// describeQuery puts the warnings before the rows, where they survive any shortening.
func describeQuery(query analyst.Query) string {
	if query.Error != nil {
		return encode(struct {
			QueryID string `json:"query_id"`
			Error   string `json:"error"`
		}{query.ID, query.Error.Message})
	}
	described := struct {
		QueryID  string `json:"query_id"`
		RowCount int    `json:"row_count"`
		Showing  string `json:"showing,omitempty"`
		warnings
		Columns []string      `json:"columns"`
		Rows    []analyst.Row `json:"rows"`
	}{QueryID: query.ID, RowCount: query.RowCount, warnings: warningsOf(query), Columns: []string{}, Rows: shownRows(query.Rows, resultBytes)}
	for _, column := range query.Columns[:min(shownColumns, len(query.Columns))] {
		described.Columns = append(described.Columns, column.Name)
	}
	var cuts []string
	if len(described.Rows) < query.RowCount || query.Truncated {
		cuts = append(cuts, describeRows(query, len(described.Rows))+"; take counts and totals from SQL, not from these")
	}
	if len(described.Columns) < len(query.Columns) {
		cuts = append(cuts, fmt.Sprintf("first %d of %d columns", shownColumns, len(query.Columns)))
	}
	described.Showing = strings.Join(cuts, "; ")
	return encode(described)
}

func describeRows(query analyst.Query, shown int) string {
	if shown == query.RowCount && !query.Truncated {
		return query.CountRows()
	}
	return fmt.Sprintf("first %d of %s", shown, query.CountRows())
}

// shownRows returns the first rows that fit a budget, with long cells clipped. There is always room for one.
func shownRows(rows []analyst.Row, left int) []analyst.Row {
	const punctuation = len(`"",`)
	shown := []analyst.Row{}
	for _, row := range rows {
		clipped := make(analyst.Row, min(shownColumns, len(row)))
		room := left
		if len(rows) > 1 {
			room = min(left, cellBytes*len(clipped))
		}
		for i := range clipped {
			if left -= punctuation; row[i] != nil {
				clipped[i] = new(analyst.Clip(*row[i], max(40, room/len(clipped))))
				left -= len(*clipped[i])
			}
		}
		if left < 0 && len(shown) > 0 {
			break
		}
		shown = append(shown, clipped)
	}
	return shown
}
