package figures

import (
	"slices"

	"analyst/internal/check/prose"
)

// view is what a figure's words say about one result.
type view struct {
	*sheet
	// owners are the mentions that the figure belongs to, in groups of which any one may be meant, the nearest first.
	owners [][]mention
	// rows are those that the owners leave.
	rows []int
}

func (c *checker) viewOf(f *figure, s *sheet) *view {
	if f.views[s] != nil {
		return f.views[s]
	}
	v := &view{sheet: s, rows: s.AllRows()}
	var groups [][]mention
	switch {
	case !c.effort.Spend(len(s.Rows) + len(prose.StartingIn(s.mentions, f.sentence))):
	case f.isInTable:
		groups = c.ownersInTable(f, s)
	default:
		groups = c.ownersInSentence(f, s)
	}
	if c.effort.IsSpent() {
		return &view{sheet: s} // What was not read allows no row.
	}
	for _, group := range groups {
		if !group[0].axis.isAcross() {
			// In "Ann (Paris) has 5, and Bob 4", Paris is not Bob's.
			rows := intersection(v.rows, membersOf(group))
			if len(rows) == 0 && v.isNarrowed() {
				continue
			}
			v.rows = rows
		}
		v.owners = append(v.owners, group)
	}
	f.views[s] = v
	return v
}

func (v *view) isNarrowed() bool { return len(v.rows) < len(v.Rows) }

// allowsColumn holds unless the column is another period's or another key's.
func (v *view) allowsColumn(column int) bool {
	return !slices.ContainsFunc(v.owners, func(group []mention) bool {
		return v.liesOn(group[0].axis, column) && !slices.Contains(membersOf(group), column)
	})
}

func (s *sheet) liesOn(a axis, column int) bool {
	isDated := a == byColumnTime && s.columnPeriods[column].Exists()
	isKeyed := a == byColumnKey && s.columnKeys[column] >= 0
	return (isDated || isKeyed) && !slices.Contains(s.keys, column)
}

func (v *view) owningFilters() (filters subject) {
	for _, group := range v.owners {
		if !group[0].axis.isAcross() {
			filters = append(filters, filter{group[0].axis, membersOf(group)})
		}
	}
	return filters
}
