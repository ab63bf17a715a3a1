package briefing

import (
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// A list of values is cut after valuesBytes, unless it is whole and its table has room for wholeValuesBytes.
const (
	valuesBytes      = 240
	wholeValuesBytes = 1_500
)

// describeValues lists first the values that the question names. It says that a list is whole only if it is: a model
// takes any list to be, and concludes that a value does not exist.
func describeValues(column *analyst.TableColumn, named []string, level detail) string {
	values := slices.Clone(named)
	if level > bare {
		for _, value := range column.CommonValues {
			if !slices.Contains(named, value) {
				values = append(values, value)
			}
		}
	}
	if len(values) == 0 {
		return ""
	}

	budget := valuesBytes
	if column.AllValues && level == full {
		budget = wholeValuesBytes
	}
	text, count := literals(values, budget)
	distinct := column.DistinctValues
	if column.AllValues {
		distinct = len(column.CommonValues)
	}
	switch {
	case column.AllValues && count == distinct:
		return "all values: " + text
	case distinct > count:
		return fmt.Sprintf("e.g. %s (%d of about %d values)", text, count, distinct)
	}
	return "e.g. " + text + " (there may be others)"
}

// literals quotes values as SQL does, on one line, so that a value cannot pass for a line of the briefing. It returns
// how many had room.
func literals(values []string, budget int) (string, int) {
	var quoted []string
	for _, value := range values {
		if budget < 0 {
			break
		}
		literal := "'" + literalEscapes.Replace(value) + "'"
		quoted = append(quoted, literal)
		budget -= len(literal) + 1
	}
	return strings.Join(quoted, " "), len(quoted)
}

var literalEscapes = strings.NewReplacer("'", "''", "\n", `\n`, "\r", `\r`)
