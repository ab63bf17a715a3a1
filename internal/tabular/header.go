package tabular

import (
	"slices"
	"strings"
)

const (
	// headRows are searched for the header, and bodyRows of them show what stands below a row.
	headRows = 200
	bodyRows = 30
	// A whole number between these may head a column as its year.
	firstYear, lastYear = 1900, 2100
)

// layout is how a table starts.
type layout struct {
	// above are titles and the details of an export.
	above []row
	// header is empty if the table has none. groups may be a row of names for several columns each.
	header, groups row
	// start is the line at which the rows start.
	start int
}

func findLayout(head []row) layout {
	at := 0
	for at < len(head) && !startsTable(head, at) {
		at++
	}
	if at == len(head) {
		at = 0
	}
	if !isHeader(head[at], below(head, at)) {
		hasNamesAbove := at > 0 && head[at-1].filled() > 1 && head[at-1].count(cell.isValue) == 0
		if !hasNamesAbove || isDetail(head[at-1]) {
			return layout{above: head[:at], start: head[at].Line}
		}
		at--
	}

	found := layout{above: head[:at], header: head[at], start: head[at].Line + 1}
	if at > 0 && !head[at].AfterGap && groups(head[at-1], head[at]) {
		found.above, found.groups = head[:at-1], head[at-1]
	}
	return found
}

// below returns the rows that follow one, up to the next gap.
func below(head []row, at int) []row {
	end := min(at+2, len(head))
	for end < len(head) && end <= at+bodyRows && !head[end].AfterGap {
		end++
	}
	return head[at+1 : end]
}

// usedColumns are those that most of the later rows fill. The earlier ones may still be titles.
func usedColumns(body []row) (used []int) {
	body = body[len(body)/2:]
	counts := map[int]int{}
	for _, r := range body {
		for column, c := range r.Cells {
			if c.isFilled() {
				counts[column]++
			}
		}
	}
	for column, count := range counts {
		if 2*count > len(body) {
			used = append(used, column)
		}
	}
	slices.Sort(used)
	return used
}

// isDetail knows a comment, and a line such as "Account:", "1234".
func isDetail(r row) bool {
	first := r.Cells[r.first()].Text
	isComment := strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "```")
	return r.filled() <= 2 && (isComment || strings.HasSuffix(first, ":") && !strings.HasSuffix(r.text(), ":"))
}

func startsTable(head []row, at int) bool {
	r, body := head[at], below(head, at)
	if len(body) == 0 {
		return at == 0 || r.filled() > 1
	}
	used := usedColumns(body)
	unnamed := slices.DeleteFunc(slices.Clone(used), func(column int) bool { return r.at(column).isFilled() })
	lacksOnlyCorner := len(unnamed) == 1 && unnamed[0] == used[0]
	isWhole := len(unnamed) == 0 && r.filled() > 1 && !body[0].AfterGap && !hasRepeats(r)

	switch {
	case isDetail(r), r.filled() > 1 && isTitleBlock(head, at):
		return false
	case !isWhole && namesValues(body[0], below(head, at+1)) && body[0].filled() >= min(2, r.filled()):
		return false
	case r.filled() == 1:
		return lacksOnlyCorner && len(used) == 2 || isOneColumn(head[at:])
	case len(unnamed) > 0 && slices.ContainsFunc(body, func(later row) bool { return isWiderHeader(later, r, body) }):
		return false
	}
	const namedPerUnnamed = 3
	return lacksOnlyCorner || len(unnamed)*namedPerUnnamed <= len(used)
}

// isTitleBlock reports whether a row has only lines of one cell below it, and then a gap and a header.
func isTitleBlock(head []row, at int) bool {
	body := below(head, at)
	next := at + 1 + len(body)
	isWide := func(r row) bool { return r.filled() > 1 }
	return next < len(head) && head[next].AfterGap && !slices.ContainsFunc(body, isWide) &&
		namesValues(head[next], below(head, next))
}

func isWiderHeader(later, than row, body []row) bool {
	after := slices.IndexFunc(body, func(r row) bool { return r.Line > later.Line })
	return after >= 0 && later.span() > than.span() && namesValues(later, body[after:])
}

func isOneColumn(rows []row) bool {
	for i := range len(rows) - 1 {
		if rows[i].filled() > 1 && (rows[i+1].filled() > 1 || i == len(rows)-2) {
			return false
		}
	}
	return true
}

func hasRepeats(r row) bool {
	seen := map[string]bool{}
	for _, c := range r.Cells {
		if c.isFilled() && seen[c.Text] {
			return true
		}
		seen[c.Text] = true
	}
	return false
}

// share is the part of a column's filled cells that match.
func share(body []row, column int, matches func(cell) bool) float64 {
	filled, matching := 0, 0
	for _, r := range body {
		if c := r.at(column); c.isFilled() && !c.isMissing() {
			filled++
			if matches(c) {
				matching++
			}
		}
	}
	return float64(matching) / float64(max(1, filled))
}

const most = 0.5

func (c cell) isYear() bool {
	return len(c.Text) == len("2000") && isDigits(c.Text) && firstYear <= whole(c.Text) && whole(c.Text) <= lastYear
}

// namesValues reports whether a row is surely a header: it has words or years over values, and none itself.
func namesValues(r row, body []row) bool {
	if r.count(cell.isValue) > r.count(cell.isYear) || isUnits(r) {
		return false
	}
	years := 0
	for column, c := range r.Cells {
		if c.isWords() && share(body, column, cell.isValue) > most {
			return true
		}
		if c.isYear() && share(body, column, cell.isYear) < most && share(body, column, cell.isValue) > most {
			years++
		}
	}
	return years > 1 && !hasRepeats(r)
}

// isHeader tells a header from a first row of data. Years, dates and a run such as 1, 2, 3 can be names too.
func isHeader(r row, body []row) bool {
	if r.count(cell.isValue) == 0 || len(body) == 0 || isRun(r) {
		return true
	}
	alike, unlike := 0, 0
	for column, c := range r.Cells {
		switch {
		case c.isYear():
			if share(body, column, cell.isYear) > most {
				alike++
			} else {
				unlike++
			}
		case c.isDate() && share(body, column, cell.isDate) > most,
			c.isNumeric() && share(body, column, cell.isNumeric) > most:
			alike++
		case c.isDate():
			unlike++
		case c.isWords() && share(body, column, cell.isValue) > most:
			return true
		}
	}
	return unlike > alike || alike == 0 || r.first() > body[0].first()
}

func isRun(r row) bool {
	const shortestRun = 3
	var numbers []int
	for _, c := range r.Cells {
		if c.isValue() {
			numbers = append(numbers, whole(c.Text))
		}
	}
	for i := 1; i < len(numbers); i++ {
		if numbers[i] != numbers[i-1]+1 {
			return false
		}
	}
	return len(numbers) >= shortestRun && !r.Cells[r.first()].isValue()
}

// groups reports whether a row is needed to tell the names below it apart, or to fill them in.
func groups(upper, header row) bool {
	isTitle := upper.filled() == 1 && upper.first() <= header.first()
	if isTitle || isDetail(upper) {
		return false
	}
	for column, c := range upper.Cells {
		if c.isFilled() && !header.at(column).isFilled() {
			return true
		}
	}
	return hasRepeats(header)
}

// name is that of a column as the file writes it, or nothing.
func (l layout) name(column int) string {
	name, group := l.header.at(column).Text, l.groups.at(column).Text
	// A group's name stands over its first column only. One with no name below it is that column's own.
	for left := column - 1; name != "" && group == "" && left >= 0 && l.header.at(left).isFilled(); left-- {
		group = l.groups.at(left).Text
	}
	if group == name {
		group = ""
	}
	return strings.Join(strings.Fields(group+" "+name), " ")
}

// isUnits knows a row such as "", "kg", "(EUR)".
func isUnits(r row) bool {
	isUnit := func(c cell) bool {
		isBracketed := len(c.Text) > 2 && strings.ContainsAny(c.Text[:1], "([") && c.isWords()
		return isBracketed || units[strings.TrimPrefix(c.Text, "in ")] || otherUnits[c.Text]
	}
	found := r.count(isUnit)
	isFirstFilled := r.at(0).isFilled() && !r.at(0).isMissing() && !isUnit(r.at(0))
	if isFirstFilled && !strings.HasPrefix(strings.ToLower(r.at(0).Text), "unit") {
		return false
	}
	hasOnlyDashes := !r.at(0).isFilled() && r.count(func(c cell) bool { return c.Text == "-" }) == r.filled()
	return hasOnlyDashes || r.count(cell.isValue) == 0 && found > 0 && 2*found >= r.count(cell.isWords)
}

var otherUnits = setOf("m s h t l L % # count units m² m³ m/s km/h k€ T€ TEUR $m $k $000 '000")
