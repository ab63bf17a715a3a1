package tabular

import (
	"fmt"
	"slices"
)

const (
	// maxOutlineCells bounds the memory of the search. A pivot table is far smaller.
	maxOutlineCells = 500_000
	maxOutlineDepth = 5
)

// outline is a pivot table in Excel's compact form: a group's row, with its sum, stands above its parts in their column.
type outline struct {
	headings []row
	// levels is how many headings stand over each row of data, and over has their labels by its line.
	levels int
	over   map[int][]string
}

// findOutline is for a grand total to which the rows do not add up. It returns no levels unless every sum is right.
func (t *totals) findOutline(total row) (outline, error) {
	if _, labelColumns := t.labelColumns(total); labelColumns != 1 || t.rows*len(t.profiles) > maxOutlineCells {
		return outline{}, nil
	}
	var rows []row
	for r, err := range t.body {
		if err != nil {
			return outline{}, err
		}
		if !t.leftOut[r.Line] {
			rows = append(rows, r.clone())
		}
	}

	for levels := 1; levels < maxOutlineDepth; levels++ {
		reader := outlineReader{t, rows, outline{levels: levels, over: map[int][]string{}}}
		if reader.readParts(total, nil) && len(reader.rest) == 0 {
			return reader.outline, nil
		}
	}
	return outline{}, nil
}

type outlineReader struct {
	totals *totals
	rest   []row
	outline
}

// readParts takes rows, each with its own parts, until they add up to a heading.
func (o *outlineReader) readParts(heading row, labels []string) bool {
	var sum mark
	for len(o.rest) > 0 {
		part := o.rest[0]
		o.rest, sum = o.rest[1:], sum.plus(markOf(part))
		if len(labels) == o.levels {
			o.over[part.Line] = labels
		} else {
			o.headings = append(o.headings, part)
			if !o.readParts(part, append(slices.Clip(labels), part.at(part.first()).Text)) {
				return false
			}
		}

		matching, numbers := o.totals.matches(markOf(heading), mark{}, sum)
		if matching == numbers && !o.hasEmptyPartNext(labels) {
			return true
		}
	}
	return false
}

// hasEmptyPartNext holds before a row of data that adds nothing, and so may follow a sum that is already right.
func (o *outlineReader) hasEmptyPartNext(labels []string) bool {
	if len(labels) < o.levels || len(o.rest) == 0 {
		return false
	}
	_, numbers := o.totals.matches(markOf(o.rest[0]), mark{}, mark{})
	return numbers == 0
}

// settleOutline leaves out the headings, if there is an outline. Their labels go into columns of their own.
func (t *study) settleOutline(totals *totals, found *[fates][]row) (err error) {
	if len(found[isStaleTotal]) != 1 {
		return nil
	}
	if t.outline, err = totals.findOutline(found[isStaleTotal][0]); t.outline.levels == 0 {
		return err
	}
	for _, heading := range t.outline.headings {
		t.leftOut[heading.Line] = true
	}
	found[isTotal], found[isStaleTotal] = slices.Concat(found[isTotal], t.outline.headings, found[isStaleTotal]), nil
	t.remarks.say("The last columns have the labels of the subtotals that stood above each row")
	return nil
}

// withColumns adds one for each level, the outermost first.
func (o outline) withColumns(columns []Column) []Column {
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	for level := range o.levels {
		names = append(names, fmt.Sprint("group_", level+1))
	}
	for _, name := range DistinctNames(names)[len(columns):] {
		columns = append(columns, Column{name, textType})
	}
	return columns
}
