package tabular

import (
	"fmt"
	"strings"
)

// maxGroupings bounds the work for each row. A cube of three dimensions has six.
const maxGroupings = 8

// grouping is some columns, and the sums of the rows that agree in them.
type grouping struct {
	columns []int
	sums    map[string]*mark
}

func (g grouping) keyOf(r row) string {
	var key strings.Builder
	for _, column := range g.columns {
		key.WriteString(r.at(column).Text)
		key.WriteByte(0)
	}
	return key.String()
}

// sumGroups adds up, for each odd row such as "North, All", the plain rows that have its other labels, wherever they
// stand. It takes a further pass, if there is such a row.
func (t *totals) sumGroups() error {
	groupings, isOdd := map[string]grouping{}, map[int]bool{}
	for i, odd := range t.odd {
		isOdd[odd.Line] = true
		columns := t.otherLabels(odd.row)
		if len(columns) == 0 || totalLabel(odd.row) < allLabel {
			continue
		}
		g, isKnown := groupings[fmt.Sprint(columns)]
		if !isKnown && len(groupings) == maxGroupings {
			continue
		}
		if !isKnown {
			g = grouping{columns, map[string]*mark{}}
			groupings[fmt.Sprint(columns)] = g
		}
		key := g.keyOf(odd.row)
		if g.sums[key] == nil {
			g.sums[key] = &mark{}
		}
		t.groupSums[i] = g.sums[key]
	}
	if len(groupings) == 0 {
		return nil
	}

	for r, err := range t.body {
		if err != nil {
			return err
		}
		for _, g := range groupings {
			if sum := g.sums[g.keyOf(r)]; sum != nil && !isOdd[r.Line] {
				*sum = sum.plus(markOf(r))
			}
		}
	}
	return nil
}

// otherLabels are the columns in which a row has neither an amount nor a total's word.
func (t *totals) otherLabels(r row) (columns []int) {
	for column, c := range r.Cells {
		if _, isAmount := t.conventions[column]; !isAmount && c.isFilled() && labelOf(c) < allLabel {
			columns = append(columns, column)
		}
	}
	return columns
}
