package duckdb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"analyst"
	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
)

// Query implements warehouse.Warehouse.
func (w *Warehouse) Query(ctx context.Context, sql string) (analyst.Query, error) {
	query := analyst.NewQuery(sql)
	statement, err := admit(sql)
	if err != nil {
		return warehouse.Record(query, err)
	}
	e, err := w.store.current(ctx)
	if err != nil {
		return query, err
	}

	var named []reference
	err = w.with(ctx, e, func(child *sandbox.Child) (err error) {
		started := time.Now()
		limited, cancel := withTimeout(ctx, w.config)
		defer cancel()
		defer func() { query.DurationMS = time.Since(started).Milliseconds() }()

		if named, err = parse(limited, child, statement); err == nil {
			query.Tables, err = w.resolve(limited, child, e, named)
		}
		if err == nil {
			err = run(limited, child, statement, &query)
		}
		return classify(err, child)
	})
	if query, err = warehouse.Record(query, err); err == nil {
		e.warn(&query, named)
	}
	return query, err
}

func withTimeout(ctx context.Context, config warehouse.Config) (context.Context, context.CancelFunc) {
	config = config.For(ctx)
	return context.WithTimeoutCause(ctx, config.Timeout, config.TimedOut("the statement ran too long"))
}

func run(ctx context.Context, child *sandbox.Child, statement string, query *analyst.Query) error {
	var columns []analyst.Column
	var kept warehouse.Collector
	hasRoom := true
	limited := sandbox.Query{SQL: statement, MaxRows: analyst.MaxKeptRows, MaxBytes: analyst.MaxKeptBytes}
	err := child.Query(ctx, limited, func(reply sandbox.Reply) {
		for _, column := range reply.Columns {
			kind, isWhole := kindOf(column.Type)
			columns = append(columns, analyst.Column{
				Name: column.Name, Type: typeName(column.Type), Kind: kind, Whole: isWhole,
			})
		}
		row := make([][]byte, 0, len(columns))
		for i := 0; i < len(reply.Cells) && hasRoom; i++ {
			var cell []byte
			if !reply.IsNull[i] {
				cell = append([]byte{}, reply.Cells[i]...)
			}
			if row = append(row, cell); len(row) == len(columns) {
				hasRoom, row = kept.Add(ctx, row), row[:0]
			}
		}
		if reply.IsCut {
			kept.Truncate()
		}
	})
	if err != nil {
		return err
	}
	return kept.Fill(query, columns)
}

// maxOwnBytes bounds the result of a query of our own, such as a catalog.
const maxOwnBytes = 64 << 20

// fetch runs a query of our own. NULL is empty.
func fetch(ctx context.Context, child *sandbox.Child, sql string) (rows [][]string, err error) {
	width, isCut := 0, false
	query := sandbox.Query{SQL: sql, MaxRows: maxOwnBytes, MaxBytes: maxOwnBytes}
	err = child.Query(ctx, query, func(reply sandbox.Reply) {
		width, isCut = max(width, len(reply.Columns)), isCut || reply.IsCut
		if len(reply.Cells) > 0 {
			rows = slices.AppendSeq(rows, slices.Chunk(reply.Cells, width))
		}
	})
	if err == nil && isCut {
		err = sandbox.Failure(fmt.Sprintf("an answer of DuckDB's is larger than %d MiB", maxOwnBytes>>20))
	}
	return rows, err
}

// resolve gives the qualified names of the tables that a statement names.
func (w *Warehouse) resolve(
	ctx context.Context, child *sandbox.Child, e *edition, named []reference,
) ([]string, error) {
	var known [][]string
	for _, t := range e.tables {
		known = append(known, []string{t.Schema, t.Name, ""})
	}
	if !e.isOwn && len(named) > 0 {
		var err error
		if known, err = fetch(ctx, child, namesSQL); err != nil {
			return []string{}, err
		}
	}

	resolved := []string{}
	for _, r := range named {
		// A name with no schema, or with only the database's name, is looked for in the default one and then in main.
		for _, schema := range []string{r.schema, cmp.Or(w.config.Schema, mainSchema), mainSchema} {
			at := slices.IndexFunc(known, func(t []string) bool {
				mayStandIn := schema == r.schema || r.schema == "" || strings.EqualFold(r.schema, t[2])
				return mayStandIn && strings.EqualFold(t[0], schema) && strings.EqualFold(t[1], r.name)
			})
			if at >= 0 {
				resolved = append(resolved, known[at][0]+"."+known[at][1])
				break
			}
		}
	}
	slices.Sort(resolved)
	return slices.Compact(resolved), nil
}

const (
	mainSchema = "main"
	namesSQL   = `SELECT schema_name, table_name, database_name FROM duckdb_tables() WHERE NOT internal
		UNION ALL SELECT schema_name, view_name, database_name FROM duckdb_views() WHERE NOT internal`
)
