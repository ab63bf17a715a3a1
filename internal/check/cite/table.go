package cite

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"analyst/internal/check/results"
	"analyst/internal/markdown"
)

// tableColumn is "formula=Header:example".
type tableColumn struct{ formula, header, example string }

// noValue stands in a cell for NULL.
const noValue = "—"

// placeTable writes what "table q1[1:5] | name=Customer | revenue=Revenue:$1,234" asks for.
func (x *Expander) placeTable(notation string) error {
	parts := splitOutside(notation, '|')
	head := &reader{rest: parts[0]}
	id := head.match(queryID)
	result := x.scope.set.Named(id)
	if result == nil {
		return fmt.Errorf("%q is no result of this session", id)
	}
	within, isCut := x.scope, !result.IsWhole()
	within.table, within.tableRows = result, result.AllRows()
	if head.take("[") != "" {
		within.isRange = rowNumbers.MatchString(head.rest)
		within.tableRows, isCut = readRows(head, result), false
	}
	head.expectEnd()
	if head.err != nil {
		return head.err
	}
	columns := readTableColumns(parts[1:], result)
	values, err := x.tableValues(within, columns)
	if err != nil {
		return err
	}

	x.startBlock()
	x.writeTableHead(columns, values)
	for _, row := range values {
		x.text.WriteString("\n|")
		for i, value := range row {
			x.text.WriteString(" ")
			x.writeCell(value, columns[i].example)
			x.text.WriteString(" |")
		}
	}
	if isCut {
		x.text.WriteString("\n|" + strings.Repeat(" … |", len(columns)))
	}
	x.after = afterTable
	return nil
}

func readTableColumns(parts []string, result *results.Result) (columns []tableColumn) {
	unquote := func(text string) string { return strings.Trim(strings.TrimSpace(text), `"`) }
	for _, part := range parts {
		if strings.TrimSpace(part) == "" {
			continue
		}
		var column tableColumn
		if pieces := splitOutside(part, ':'); len(pieces) > 1 {
			column.example = unquote(pieces[len(pieces)-1])
			part = strings.Join(pieces[:len(pieces)-1], ":")
		}
		pieces := splitOutside(part, '=')
		column.formula = pieces[0]
		column.header = cmp.Or(unquote(strings.Join(pieces[1:], "=")), unquote(column.formula))
		if name := unquote(column.formula); result.ColumnNamed(name) >= 0 {
			column.formula = `"` + name + `"`
		}
		columns = append(columns, column)
	}
	if len(columns) > 0 {
		return columns
	}
	for _, column := range result.Columns {
		columns = append(columns, tableColumn{formula: `"` + column.Name + `"`, header: column.Name})
	}
	return columns
}

// maxTableCells is for all the tables of one reply.
const maxTableCells = 4000

// tableValues has nil for a cell with no value.
func (x *Expander) tableValues(within scope, columns []tableColumn) ([][]*Value, error) {
	rows := within.tableRows
	x.tableCells += max(1, len(rows)) * len(columns)
	if x.tableCells > maxTableCells {
		return nil, fmt.Errorf("an answer's tables may have %d cells", maxTableCells)
	}
	values := make([][]*Value, len(rows))
	for within.place = range rows {
		values[within.place] = make([]*Value, len(columns))
		for i, column := range columns {
			value, err := within.evaluate(column.formula)
			if err == nil {
				values[within.place][i] = &value
			} else if !errors.Is(err, errNoValue) {
				return nil, err
			}
		}
	}
	return values, nil
}

func (x *Expander) writeTableHead(columns []tableColumn, values [][]*Value) {
	rule := "\n|"
	x.text.WriteString("|")
	for i, column := range columns {
		x.text.WriteString(" " + markdown.Escape(column.header) + " |")
		hasText := slices.ContainsFunc(values, func(row []*Value) bool { return row[i] != nil && row[i].IsText })
		if hasText {
			rule += " --- |"
		} else {
			rule += " ---: |"
		}
	}
	x.text.WriteString(rule)
}

func (x *Expander) writeCell(value *Value, example string) {
	if value == nil {
		x.text.WriteString(noValue)
		return
	}
	start := x.text.Len()
	x.text.WriteString(value.write(example))
	x.answer.Citations = append(x.answer.Citations, Citation{Start: start, End: x.text.Len(), Value: *value})
}
