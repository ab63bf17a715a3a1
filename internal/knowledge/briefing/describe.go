package briefing

import (
	"fmt"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/knowledge/search"
)

const (
	tableDescriptionBytes  = 600
	columnDescriptionBytes = 240
)

// detail is how much is said of a column.
type detail int

const (
	// bare is its name, type and keys, what it holds if its type misleads, and the values that the question names.
	bare detail = iota
	// brief adds its description, its range and some values.
	brief
	// full adds the rest of a list of values that is whole.
	full
)

// namedValues has, for each column of a table, its values that a question names.
type namedValues [][]string

func findValues(table *analyst.Table, finder *search.ValueFinder) (named namedValues, found bool) {
	named = make(namedValues, len(table.Columns))
	for i := range table.Columns {
		named[i] = finder.In(&table.Columns[i])
		found = found || len(named[i]) > 0
	}
	return named, found
}

// describeTables writes ranked tables within a budget of bytes, and returns how many it had room for.
// A better table gets more room.
func (w *Writer) describeTables(ranked []int, query string, budget int) (text string, shown int) {
	const wanted, leastUseful = 10, 300
	var described []string
	finder := search.NewValueFinder(query)
	for i, table := range ranked {
		if budget < leastUseful {
			break
		}
		left := max(1, min(wanted, len(ranked))-i)
		room := max(leastUseful, budget*2/(left+1))
		one := w.inFull(table)
		named, namesAValue := findValues(&w.tables[table], finder)
		if namesAValue && len(one) <= room {
			one = w.describeWhole(&w.tables[table], named)
		}
		if len(one) > room {
			one = w.describeTable(&w.tables[table], query, named, room)
		}
		described, budget = append(described, one), budget-len(one)-1
	}
	return strings.Join(described, "\n"), len(described)
}

// inFull describes a table with nothing left out. That is the same for every question, so it is kept.
func (w *Writer) inFull(table int) string {
	text, known := w.described.Load(table)
	if !known {
		text = w.describeWhole(&w.tables[table], make(namedValues, len(w.tables[table].Columns)))
		w.described.Store(table, text)
	}
	return text.(string)
}

func (w *Writer) describeWhole(table *analyst.Table, named namedValues) string {
	var text strings.Builder
	text.WriteString(describeHeading(table, tableDescriptionBytes))
	for i := range table.Columns {
		text.WriteString(w.describeColumn(table, &table.Columns[i], named[i], full))
	}
	return text.String()
}

// describeTable gives up detail before it gives up columns, and keeps longest those that are keys or match the query.
func (w *Writer) describeTable(table *analyst.Table, query string, named namedValues, budget int) string {
	const flagBytes = 100
	heading := describeHeading(table, min(tableDescriptionBytes, budget/3))
	budget -= len(heading)

	order := search.Columns(table, query, named)
	lines, omitted := make([]string, len(table.Columns)), len(table.Columns)
	for rank, i := range order {
		const alwaysDetailed = 3
		level := bare
		if rank < alwaysDetailed && budget > 4*flagBytes {
			level = brief
		}
		line := w.describeColumn(table, &table.Columns[i], named[i], level)
		if budget-len(line) < flagBytes && omitted > 1 {
			break
		}
		lines[i], budget, omitted = line, budget-len(line), omitted-1
	}
	for _, level := range []detail{brief, full} {
		for _, i := range order[:len(order)-omitted] {
			line := w.describeColumn(table, &table.Columns[i], named[i], level)
			if more := len(line) - len(lines[i]); more <= budget {
				lines[i], budget = line, budget-more
			}
		}
	}
	text := heading + strings.Join(lines, "")
	if omitted > 0 {
		text += fmt.Sprintf("  … %d more columns are not shown; search_tables finds them by name or meaning\n", omitted)
	}
	return text
}

func describeHeading(table *analyst.Table, descriptionBytes int) string {
	facts := []string{table.Kind}
	if table.RowEstimate != nil {
		facts = append(facts, fmt.Sprintf("about %d rows", *table.RowEstimate))
	}
	for _, key := range table.UniqueKeys {
		if len(key) > 1 {
			facts = append(facts, "unique on "+sqlNames(table, key))
		}
	}
	if table.Owner != "" {
		facts = append(facts, "owner: "+table.Owner)
	}
	if table.Freshness != "" {
		facts = append(facts, "freshness: "+table.Freshness)
	}
	heading := table.SQLName + " (" + analyst.Clip(strings.Join(facts, "; "), tableDescriptionBytes) + ")"
	if about := analyst.OneLine(table.Description + contextfile.Extras(table.Extra)); about != "" {
		heading += ": " + analyst.Clip(about, descriptionBytes)
	}
	return heading + "\n"
}

func sqlNames(table *analyst.Table, columns []string) string {
	names := make([]string, len(columns))
	for i, name := range columns {
		names[i] = table.Column(name).SQLName
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (w *Writer) describeColumn(table *analyst.Table, column *analyst.TableColumn, named []string, level detail) string {
	parts := []string{"  " + column.SQLName + " " + column.Type}
	if table.IsUnique(column.Name) {
		parts = append(parts, "unique")
	}
	for _, key := range table.ForeignKeys {
		if target := w.index.Table(key.Table); target != nil && key.Columns[0] == column.Name {
			reference := "references " + target.SQLName + " " + sqlNames(target, key.References)
			if len(key.Columns) > 1 {
				reference = sqlNames(table, key.Columns) + " " + reference
			}
			parts = append(parts, reference)
		}
	}
	if column.Stored != "" {
		parts = append(parts, "holds "+column.Stored)
	}
	if values := describeValues(column, named, level); values != "" {
		parts = append(parts, values)
	}
	if level == bare {
		return strings.Join(parts, ", ") + "\n"
	}
	if column.Earliest != "" {
		parts = append(parts, "seen "+strings.Join(slices.Compact([]string{column.Earliest, column.Latest}), " to "))
	}
	line := strings.Join(parts, ", ")
	if column.Description != "" {
		line += " -- " + analyst.Clip(analyst.OneLine(column.Description), columnDescriptionBytes)
	}
	return line + "\n"
}
