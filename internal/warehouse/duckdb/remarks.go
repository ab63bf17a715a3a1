package duckdb

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/check/personal"
	"analyst/internal/tabular"
)

// FileReading is the code of a note on how a file was read.
const FileReading = "file_reading"

// maxNotes keeps a wide, untidy file from filling a result with them.
const maxNotes = 6

// table is one that was made here.
type table struct {
	analyst.Table
	// File is the name of the one that it came from.
	File    string
	Remarks []tabular.Remark
}

func (t table) renamed(name string) table {
	t.Schema, t.Name, t.SQLName = mainSchema, name, mainSchema+"."+sqlName(name)
	return t
}

func sentence(remark tabular.Remark) string {
	if remark.Column == "" {
		return remark.Text + "."
	}
	return fmt.Sprintf("Column %s %s.", sqlName(remark.Column), remark.Text)
}

// describe puts how a table was read where the model and the user see it. Doubts come first, as it may be cut short.
func (t *table) describe(sheet string) {
	origin := "From " + t.File + "."
	if sheet != "" {
		origin = fmt.Sprintf("From sheet %q of %s.", sheet, t.File)
	}
	t.withholdPersonalData()
	var doubts, others []string
	for _, remark := range t.Remarks {
		if column := t.Column(remark.Column); column != nil {
			column.Description = strings.TrimSpace(column.Description + " It " + remark.Text + ".")
		}
		switch {
		case remark.IsDoubt:
			doubts = append(doubts, sentence(remark))
		case remark.Column == "":
			others = append(others, sentence(remark))
		}
	}
	t.Description = strings.Join(slices.Concat([]string{origin}, doubts, others), " ")
}

var quotedCell = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// withholdPersonalData takes cells out of the remarks where samples would be withheld. A line's number says enough.
func (t *table) withholdPersonalData() {
	isPersonal := func(column analyst.TableColumn) bool { return personal.IsNamed(t.Name, column.Name) }
	hasPersonal := slices.ContainsFunc(t.Columns, isPersonal)
	var kept []tabular.Remark
	for _, remark := range t.Remarks {
		var cells []string
		for _, quoted := range quotedCell.FindAllString(remark.Text, -1) {
			cells = append(cells, phrasesIn(strings.Trim(quoted, `"`))...)
		}
		mayQuoteARow := remark.Column == "" && !remark.QuotesHeading
		// A quote may be cut short within an address.
		hasAddress := slices.ContainsFunc(cells, func(cell string) bool { return strings.Contains(cell, "@") })
		isWithheld := mayQuoteARow && hasPersonal || hasAddress || personal.Holds(t.Name, remark.Column, cells)
		if len(cells) > 0 && isWithheld {
			if remark.Column != "" && !remark.IsDoubt {
				continue
			}
			remark.Text = quotedCell.ReplaceAllString(remark.Text, `"…"`)
		}
		kept = append(kept, remark)
	}
	t.Remarks = kept
}

// phrasesIn returns each run of a quote's words, since a quoted row no longer shows where its cells end.
func phrasesIn(quote string) (phrases []string) {
	words := strings.Fields(quote)
	for first := range words {
		for last := first; last < len(words); last++ {
			phrases = append(phrases, strings.Trim(strings.Join(words[first:last+1], " "), ";,"))
		}
	}
	return phrases
}

// Cautions implements warehouse.Cautioner.
func (w *Warehouse) Cautions(ctx context.Context) (cautions []string) {
	e, err := w.store.current(ctx)
	if err != nil {
		return nil // Its catalog has said so.
	}
	for _, t := range e.tables {
		for _, remark := range t.Remarks {
			if remark.IsDoubt {
				cautions = append(cautions, sqlName(t.Name)+": "+sentence(remark))
			}
		}
	}
	return append(cautions, slices.Sorted(maps.Values(e.unread))...)
}

// report is the lines that tell an operator how a table was read.
func (t table) report(withRemarks bool) []string {
	lines := []string{fmt.Sprintf("%s is the table %s: %s, %s", t.File, sqlName(t.Name),
		counted(*t.RowEstimate, "row"), counted(int64(len(t.Columns)), "column"))}
	if !withRemarks {
		return lines
	}
	for _, remark := range t.Remarks {
		lines = append(lines, "  "+sentence(remark))
	}
	return lines
}

// doubtNamesakes marks a table whose name another file wants too, and may have had until this one came.
func (e *edition) doubtNamesakes(databases []imported) {
	files := map[string][]string{}
	for _, database := range databases {
		for _, t := range database.Tables {
			files[t.Name] = append(files[t.Name], t.File)
		}
	}
	for i, t := range e.tables {
		if namesakes := files[t.Name]; len(namesakes) > 1 {
			text := fmt.Sprintf("This is %s, though %s would each have this name; rename one", t.File, strings.Join(namesakes, " and "))
			e.tables[i].Remarks = append(slices.Clip(t.Remarks), tabular.Remark{Text: text, IsDoubt: true})
		}
	}
}

func counted(count int64, noun string) string {
	if count == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", count, noun)
}

// catalog lists a file that could not be read too, so that nobody takes the rest for all the data.
func (e *edition) catalog() (tables []analyst.Table) {
	for _, t := range e.tables {
		t.Columns = slices.Clone(t.Columns)
		tables = append(tables, t.Table)
	}
	for _, name := range slices.Sorted(maps.Keys(e.unread)) {
		unread := analyst.Table{Kind: "table", Description: e.unread[name], Columns: []analyst.TableColumn{}}
		tables = append(tables, table{Table: unread}.renamed(name).Table)
	}
	slices.SortFunc(tables, func(a, b analyst.Table) int { return strings.Compare(a.Name, b.Name) })
	return tables
}

// everyColumn matches the ways to select columns without naming them.
var everyColumn = regexp.MustCompile(
	`(?i)(select|distinct|,|\.)\s*\*|columns\s*\(|^\W*(from|table|summarize|unpivot)\b`)

// warn adds the doubts about what a query read. They are most often why one fails, so then they go into its error.
func (e *edition) warn(query *analyst.Query, named []reference) {
	var doubts []string
	sql, takesAll := strings.ToLower(query.SQL), everyColumn.MatchString(query.SQL)
	for _, t := range e.tables {
		for _, remark := range t.Remarks {
			isUsed := takesAll || strings.Contains(sql, strings.ToLower(strings.ReplaceAll(remark.Column, `"`, `""`)))
			if remark.IsDoubt && isUsed && slices.Contains(query.Tables, t.QualifiedName()) {
				doubts = append(doubts, sqlName(t.Name)+": "+sentence(remark))
			}
		}
	}
	if len(doubts) > maxNotes {
		more := fmt.Sprintf("There are %d more such notes, in the columns' descriptions.", len(doubts)-maxNotes+1)
		doubts = append(doubts[:maxNotes-1], more)
	}
	if query.Error == nil {
		for _, doubt := range doubts {
			query.Notes = append(query.Notes, analyst.Note{Code: FileReading, Message: doubt})
		}
		query.Notes = append(query.Notes, e.inherited...)
		if e.unchecked != "" {
			query.Checks = analyst.ChecksPartial
			query.ChecksReason = "it reads " + e.unchecked + ", which was not fully checked"
		}
		return
	}

	if strings.HasPrefix(query.Error.Message, "Catalog Error: Table with name") && e.hint != "" {
		query.Error.Message, _, _ = strings.Cut(query.Error.Message, "\n")
		doubts = append(doubts, e.hint)
	}
	for _, r := range named {
		if reason, isUnread := e.unread[r.name]; isUnread {
			query.Error.Message = reason
		}
	}
	query.Error.Message = strings.Join(append([]string{query.Error.Message}, doubts...), "\n")
}
