package analyst

import "fmt"

// Limits on a query and its result.
const (
	MaxSQLBytes  = 64 << 10
	MaxKeptRows  = 10_000
	MaxKeptBytes = 8 << 20
	MaxShownRows = 100
)

// Row holds the warehouse's own text for each value, or nil for NULL, so that no digit is lost.
type Row []*string

// Kind is what a column holds, whatever its warehouse calls the type.
type Kind string

// The kinds of column. The cells of a number read as decimals, and those of a date or a timestamp start with an ISO date.
const (
	KindNumber    Kind = "number"
	KindText      Kind = "text"
	KindBoolean   Kind = "boolean"
	KindDate      Kind = "date"
	KindTimestamp Kind = "timestamp"
	KindTime      Kind = "time"
	KindInterval  Kind = "interval"
	KindOther     Kind = "other"
)

// Column is a column of a result.
type Column struct {
	Name  string `json:"name"`
	Type  string `json:"type" doc:"The warehouse's own name for the type."`
	Kind  Kind   `json:"kind" enum:"number,text,boolean,date,timestamp,time,interval,other"`
	Whole bool   `json:"whole,omitempty" doc:"The type holds whole numbers only."`
}

// IsNumeric reports whether the column's cells are numbers.
func (c Column) IsNumeric() bool { return c.Kind == KindNumber }

// IsTemporal reports whether the column's cells are dates or times.
func (c Column) IsTemporal() bool {
	return c.Kind == KindDate || c.Kind == KindTimestamp || c.Kind == KindTime
}

// Note warns that a query which ran may not mean what it seems to.
type Note struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Checks says how far a query was searched for the mistakes that notes warn of.
type Checks string

// Only if the checks are done does the lack of a note mean anything.
const (
	ChecksDone    Checks = "done"
	ChecksPartial Checks = "partial"
	ChecksSkipped Checks = "skipped"
)

// Query is a statement that was run or refused, with its result.
type Query struct {
	ID         string   `json:"id" doc:"q1, q2 and so on through the session."`
	SQL        string   `json:"sql"`
	Tables     []string `json:"tables"`
	Columns    []Column `json:"columns"`
	Rows       []Row    `json:"rows" doc:"The first 100 kept rows."`
	RowCount   int      `json:"row_count" doc:"The number of kept rows."`
	Truncated  bool     `json:"truncated" doc:"More rows exist than were kept."`
	DurationMS int64    `json:"duration_ms"`
	Notes      []Note   `json:"notes"`
	Error      *Error   `json:"error"`

	Checks       Checks `json:"checks" enum:"done,partial,skipped" doc:"Unless done, a mistake may have no note."`
	ChecksReason string `json:"checks_reason,omitempty" doc:"Why the checks are not done."`

	Scratch   bool       `json:"scratch,omitempty" doc:"It ran on the session's files and results, not on the warehouse."`
	Metrics   []Metric   `json:"metrics,omitempty" doc:"The governed metrics that the SQL was compiled from."`
	Departure *Departure `json:"departure,omitempty" doc:"Set if a memory made the query depart from a governed metric."`

	// Kept is every kept row, on a query that has just run.
	Kept []Row `json:"-"`
	// AbridgedFrom is set if Rows were cut down to be held in memory. It is the bytes of text that they had.
	AbridgedFrom int `json:"-"`
	// TimedOut tells, of one that has just failed, that time was the reason.
	TimedOut bool `json:"-"`
}

// NewQuery returns the record of a statement that has no result yet.
func NewQuery(sql string) Query {
	return Query{
		SQL: sql, Tables: []string{}, Columns: []Column{}, Rows: []Row{}, Notes: []Note{},
		Checks: ChecksSkipped, ChecksReason: "no check was run",
	}
}

// ChecksWarning is a sentence for the reader of a result that was not fully checked. It is empty for any other.
func (q *Query) ChecksWarning() string {
	switch {
	case q.Error != nil || q.Checks == ChecksDone:
		return ""
	case q.Checks == ChecksPartial:
		return "Only partly checked: " + q.ChecksReason + "."
	}
	return "Not checked: " + q.ChecksReason + "."
}

// Keep sets the query's rows.
func (q *Query) Keep(rows []Row) {
	q.Kept, q.RowCount = rows, len(rows)
	q.Rows = append([]Row{}, rows[:min(len(rows), MaxShownRows)]...)
}

// Header is the columns' names as a row.
func (q *Query) Header() (names Row) {
	for _, column := range q.Columns {
		names = append(names, &column.Name)
	}
	return names
}

// CountRows says in words how many rows the query has.
func (q *Query) CountRows() string {
	text := fmt.Sprintf("%d rows", q.RowCount)
	if q.RowCount == 1 {
		text = "1 row"
	}
	if q.Truncated {
		return "more than " + text
	}
	return text
}
