package tabular

import "slices"

// part returns the rows of some columns as a source of their own.
func (s source) part(from, to int) source {
	all := s.rows
	s.rows = func(yield func(row, error) bool) {
		isAfterGap := false
		for r, err := range all {
			if err != nil {
				yield(r, err)
				return
			}
			r.Cells = r.Cells[min(from, len(r.Cells)):min(to, len(r.Cells))]
			if r.first() < 0 {
				isAfterGap = true
				continue
			}
			r.AfterGap, isAfterGap = r.AfterGap || isAfterGap, false
			isOutside := func(column int) bool { return column < from || column >= to }
			r.SumsColumns = slices.DeleteFunc(slices.Clone(r.SumsColumns), isOutside)
			if !yield(r, nil) {
				return
			}
		}
	}
	return s
}

// findDivide returns the column at which a second table starts beside the first, or zero. An empty column alone may
// be only for looks. So the right side must also start with labels, and have rows of its own.
func findDivide(head []row) int {
	start := findLayout(head).header.Line
	body := slices.DeleteFunc(slices.Clone(head), func(r row) bool { return r.Line < start })
	var isUsed []bool
	for _, r := range body {
		isUsed = append(isUsed, make([]bool, max(0, r.span()-len(isUsed)))...)
		for column, c := range r.Cells[:r.span()] {
			isUsed[column] = isUsed[column] || c.isFilled()
		}
	}
	const narrowest = 2
	first := slices.Index(isUsed, true)
	for column := first + narrowest + 1; column+narrowest <= len(isUsed); column++ {
		startsSide := !isUsed[column-1] && isUsed[column] && isUsed[column+1]
		if startsSide && share(body, column, cell.isNumeric) < most && sidesDiffer(body, column) {
			return column
		}
	}
	return 0
}

// sidesDiffer reports whether the right side is one block of rows, with a header, that ends elsewhere than the left.
func sidesDiffer(body []row, divide int) bool {
	lastLeft, firstRight, lastRight, right := -1, -1, -1, 0
	for i, r := range body {
		if r.first() < divide {
			lastLeft = i
		}
		if r.span() > divide {
			if right++; right == 1 {
				firstRight = i
			}
			lastRight = i
		}
	}
	if right < 2 || right != lastRight-firstRight+1 || lastRight == lastLeft {
		return false
	}
	last, next := body[max(0, min(lastLeft, lastRight))], body[min(lastLeft, lastRight)+1]
	if lastRight > lastLeft {
		next.Cells = next.Cells[min(divide, len(next.Cells)):]
		return continuesRows(next, 0)
	}
	return continuesRows(next, last.first()) && (last.AfterGap || !next.AfterGap)
}

// continuesRows tells a further row, which starts in a column, from a total or a note that both sides may share.
func continuesRows(r row, column int) bool {
	return r.filled() > 1 && r.first() <= column && totalLabel(r) == noLabel
}
