package cite

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"analyst"
	"analyst/internal/check/results"
)

// condition keeps the rows whose cell compares so with a value.
type condition struct {
	column          int
	operator, value string
}

var (
	rowNumbers = regexp.MustCompile(`^(-?\d+)(?:\s*(?::|\.\.)\s*(-?\d*))?\s*(?:[,\]])`)
	bareValue  = regexp.MustCompile(`^[^,\]]+`)
)

// readRows reads what follows a "[": row numbers, ranges, labels and conditions. It returns places, from 0.
func readRows(r *reader, result *results.Result) []int {
	var numbered []int
	var conditions []condition
	for more := true; more; more = r.take(",") != "" {
		r.rest = strings.TrimSpace(r.rest)
		if match := rowNumbers.FindStringSubmatch(r.rest); match != nil {
			r.rest = r.rest[len(match[0])-1:]
			numbered = append(numbered, rowsBetween(r, result, match)...)
		} else {
			conditions = append(conditions, readCondition(r, result))
		}
	}
	r.expect("]")
	if r.err != nil {
		return nil
	}
	if numbered == nil {
		numbered = result.AllRows()
	}
	return slices.DeleteFunc(numbered, func(row int) bool { return !meetsAll(result, row, conditions) })
}

// rowsBetween counts from 1, or from the end for a negative number. A range includes both ends.
func rowsBetween(r *reader, result *results.Result, match []string) []int {
	place := func(text string) int {
		number, _ := strconv.Atoi(text) // One that overflows is out of range too.
		if number < 0 {
			return result.RowCount + number
		}
		return number - 1
	}
	first, last := place(match[1]), place(match[1])
	switch {
	case match[2] != "":
		last = place(match[2])
	case strings.ContainsAny(match[0], ":."):
		last = result.RowCount - 1
	}
	if first < 0 || first >= len(result.Rows) || last < first {
		r.fail("%s shows rows 1 to %d", result.ID, len(result.Rows))
		return nil
	}
	if last >= len(result.Rows) && !result.IsWhole() {
		r.fail("only the first %d rows of %s are at hand", len(result.Rows), result.ID)
		return nil
	}
	return result.AllRows()[first:min(last+1, len(result.Rows))]
}

var columnAndOperator = regexp.MustCompile(`^(?:"[^"]*"|[\pL_][\pL\pN_]*)\s*[=!<>]`)

func readCondition(r *reader, result *results.Result) condition {
	if !columnAndOperator.MatchString(r.rest) {
		return readLabel(r, result)
	}
	column := readColumn(r, result)
	operator := r.take("==", "!=", "<>", "<=", ">=", "=", "<", ">")
	if operator == "==" {
		operator = "="
	}
	return condition{column, operator, r.quotedOr(bareValue)}
}

// readLabel reads a value alone, which stands for a condition on the first column that holds it.
func readLabel(r *reader, result *results.Result) condition {
	label := condition{operator: "=", value: r.quotedOr(bareValue)}
	for label.column = range result.Columns {
		for row := range result.Rows {
			if label.holdsFor(result.At(row, label.column)) {
				return label
			}
		}
	}
	r.fail("no row of %s has %q", result.ID, analyst.Clip(label.value, 60))
	return label
}

func readColumn(r *reader, result *results.Result) int {
	name := r.quotedOr(namePattern)
	column := result.ColumnNamed(name)
	if column < 0 {
		r.fail("%s has no column %q", result.ID, analyst.Clip(name, 60))
	}
	return column
}

// meetsAll takes two values for one column as a choice between them.
func meetsAll(result *results.Result, row int, conditions []condition) bool {
	chosen := map[int]bool{}
	for _, c := range conditions {
		holds := c.holdsFor(result.At(row, c.column))
		if c.operator == "=" {
			chosen[c.column] = chosen[c.column] || holds
		} else if !holds {
			return false
		}
	}
	return !slices.Contains(slices.Collect(maps.Values(chosen)), false)
}

func (c condition) holdsFor(cell results.Cell) bool {
	if cell.IsNull() {
		return c.holdsForNull()
	}
	order := compare(cell, c.value)
	switch c.operator {
	case "=":
		return order == 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	case ">=":
		return order >= 0
	}
	return order != 0
}

// holdsForNull takes NULL to equal "null", to differ from all else, and to be in no order.
func (c condition) holdsForNull() bool {
	namesNull := strings.EqualFold(c.value, "null")
	switch c.operator {
	case "=":
		return namesNull
	case "!=", "<>":
		return !namesNull
	}
	return false
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d`)

// compare takes the start of a date for all of it, so that "2022-05" is every day of May.
func compare(cell results.Cell, value string) int {
	number, isNumber := cell.Number()
	if other, err := strconv.ParseFloat(value, 64); isNumber && err == nil {
		return cmp.Compare(number, other)
	}
	text := strings.TrimSpace(cell.Text())
	if isoDate.MatchString(text) && len(value) >= len("2006") {
		text = text[:min(len(text), len(value))]
	}
	return strings.Compare(strings.ToLower(text), strings.ToLower(value))
}
