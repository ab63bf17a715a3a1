package duckdb

import (
	"bufio"
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/tabular"
	"analyst/internal/warehouse"
)

// addResult makes a table of an earlier query's rows.
func (s *Scratch) addResult(ctx context.Context, e *edition, session warehouse.Session, id, folder string) error {
	err := session.Result(ctx, id, func(query analyst.Query, rows iter.Seq[analyst.Row]) error {
		switch {
		case query.Error != nil:
			return analyst.Errorf(analyst.CodeQueryFailed, "%s failed, so it has no rows", id)
		case query.Truncated:
			return refuse("%s was truncated after %d rows, so whatever is computed from it would be wrong; "+
				"filter or aggregate it first", id, query.RowCount)
		case len(query.Columns) == 0:
			return analyst.Errorf(analyst.CodeQueryFailed, "%s has no columns", id)
		}
		written, err := writeResult(query.Columns, rows, filepath.Join(folder, id+".csv"))
		if err != nil {
			return s.config.Unavailable(err.Error())
		}

		t := table{Table: analyst.Table{Kind: "table", RowEstimate: new(int64(query.RowCount))}}.renamed(id)
		for _, column := range written.Columns {
			t.Columns = append(t.Columns, columnOf(column.Name, column.Type, true, ""))
		}
		e.tables = append(e.tables, t)
		e.database.Setup = append(e.database.Setup, "CREATE TABLE memory.main."+id+" AS "+written.Select())
		e.inherit(id, query)
		return nil
	})
	if analyst.CodeOf(err) == analyst.CodeNotFound {
		return analyst.Errorf(analyst.CodeQueryFailed, "this session has no query %s", id)
	}
	return err
}

// inherit passes on the warnings of a result, since what is computed from a doubled sum is doubled too.
func (e *edition) inherit(id string, source analyst.Query) {
	for _, note := range source.Notes {
		// Its words may quote a turn that is not shared along with this one.
		inherited := analyst.Note{Code: note.Code, Message: "It reads " + id + ", whose note " + note.Code + " holds for this too."}
		if len(e.inherited) < maxNotes && !slices.Contains(e.inherited, inherited) {
			e.inherited = append(e.inherited, inherited)
		}
	}
	if source.Checks != analyst.ChecksDone {
		e.unchecked = id
	}
}

func writeResult(columns []analyst.Column, rows iter.Seq[analyst.Row], path string) (tabular.Table, error) {
	written := tabular.Table{Path: path}
	file, err := os.Create(path)
	if err != nil {
		return written, err
	}
	out, shapes := bufio.NewWriter(file), make([]shape, len(columns))
	for row := range rows {
		var line strings.Builder
		for i, cell := range row {
			if cell != nil {
				line.WriteString(sqltext.Quote(`"`, *cell))
				shapes[i].add(columns[i].Kind, *cell)
			}
			line.WriteByte(',')
		}
		line.WriteByte('\n')
		written.LongestRow = max(written.LongestRow, 2*line.Len())
		_, _ = out.WriteString(line.String()) // Flush has the error.
	}

	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = analyst.Storable(column.Name)
	}
	for i, name := range tabular.DistinctNames(names) {
		written.Columns = append(written.Columns, tabular.Column{Name: name, Type: shapes[i].sqlType(columns[i].Kind)})
	}
	return written, errors.Join(out.Flush(), file.Close())
}
