package warehousetest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

// Noted is a statement with the code of its one note and words from it. Both are empty if it must have none.
type Noted struct{ SQL, Code, Says string }

// invoices has names in mixed case and no key. Visits come daily, and end on 10 February.
var invoices = `
	CREATE TABLE Invoice (id integer, Total decimal(10, 2), "Sales Region" varchar(20), issued timestamp);
	INSERT INTO Invoice VALUES
		(1, 10, 'EMEA', TIMESTAMP '2025-01-31 10:00:00'), (2, 20, 'APAC', TIMESTAMP '2025-01-05 09:00:00');
	CREATE TABLE line (invoice integer, item varchar(20), quantity integer);
	INSERT INTO line VALUES (1, 'pen', 1), (1, 'ink', 2), (2, 'pen', 4), (NULL, 'cap', 1);
	CREATE VIEW by_item AS SELECT item, sum(Total) AS sales FROM Invoice JOIN line ON invoice = id GROUP BY item;
	CREATE TABLE visit (came date);
	INSERT INTO visit VALUES ` + daysFrom(time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC), 41)

func daysFrom(first time.Time, count int) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf("(DATE '%s')", first.AddDate(0, 0, i).Format(time.DateOnly))
	}
	return strings.Join(rows, ", ")
}

const joined = " FROM Invoice i JOIN line l ON l.invoice = i.id "

var everywhere = []Noted{
	{"SELECT sum(i.Total)" + joined, sqlcheck.FanOut, "turns 2 rows into 3"},
	{"SELECT item, sum(Total)" + joined + "GROUP BY item", sqlcheck.FanOut, "add up to more"},
	{"WITH x AS (SELECT Total AS t" + joined + ") SELECT sum(CAST(t AS decimal(12, 2))) FROM x",
		sqlcheck.FanOut, "is wrong"},
	{"SELECT sum(quantity), count(*)" + joined, "", ""},
	{"SELECT sum(Total)" + joined + "WHERE item = 'pen' AND issued > DATE '2025-02-01' - INTERVAL '40' DAY", "", ""},
	{`SELECT count(*) FROM Invoice WHERE "Sales Region" = 'EMAE'`, sqlcheck.NoSuchValue, "nearest values are 'EMEA'"},
	{"SELECT id FROM Invoice WHERE issued > DATE '2026-01-01'", sqlcheck.NoSuchValue, "runs from 2025-01-05"},
	{"SELECT id FROM Invoice WHERE issued <= DATE '2025-01-31'", sqlcheck.CutsLastDay, "2025-02-01"},
	{"SELECT id FROM Invoice WHERE id NOT IN (SELECT invoice FROM line)", sqlcheck.NullValues, "There are NULLs"},
}

// Checked is a warehouse with its catalog, as the checks need them.
type Checked struct {
	warehouse.Warehouse
	tables map[string]*analyst.Table
}

// WithChecks reads the catalog.
func WithChecks(t testing.TB, w warehouse.Warehouse) Checked {
	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	checked := Checked{w, map[string]*analyst.Table{}}
	for i := range tables {
		checked.tables[tables[i].QualifiedName()] = &tables[i]
	}
	return checked
}

// Table implements sqlcheck.Catalog.
func (c Checked) Table(name string) *analyst.Table { return c.tables[name] }

// Noted runs a statement that must succeed, and gives it its notes.
func (c Checked) Noted(t testing.TB, sql string) analyst.Query {
	query, err := c.Query(t.Context(), sql)
	require.NoError(t, err, sql)
	require.Nil(t, query.Error, sql)
	query.DurationMS = testenv.Patience.Milliseconds() // The probes' time follows from it.
	sqlcheck.Check(t.Context(), &query, sqlcheck.Sources{Catalog: func() sqlcheck.Catalog { return c }, Warehouse: c})
	return query
}

// RunNotes tests the notes, whose probes must run on the engine, with some cases of its own.
func RunNotes(t *testing.T, subject Subject, own ...Noted) {
	url, _ := subject.Create(t, invoices)
	checked := WithChecks(t, Open(t, url, time.UTC, testenv.Patience))
	for _, want := range append(own, everywhere...) {
		query := checked.Noted(t, want.SQL)
		assert.Equal(t, analyst.ChecksDone, query.Checks, "%s: %s", want.SQL, query.ChecksReason)
		if want.Code == "" {
			assert.Empty(t, query.Notes, want.SQL)
		} else if assert.Len(t, query.Notes, 1, want.SQL) {
			assert.Equal(t, want.Code, query.Notes[0].Code, want.SQL)
			assert.Contains(t, query.Notes[0].Message, want.Says, want.SQL)
		}
	}
}

// Rows runs a statement that must succeed, and returns its rows with | between cells and NULL for none.
func Rows(t testing.TB, w warehouse.Warehouse, sql string) string {
	t.Helper()
	query, err := w.Query(t.Context(), sql)
	require.NoError(t, err, sql)
	require.Nil(t, query.Error, sql)
	var lines []string
	for _, row := range query.Kept {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = "NULL"; cell != nil {
				cells[i] = *cell
			}
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	return strings.Join(lines, "\n")
}

// Failure runs a statement that must fail by its own fault.
func Failure(t testing.TB, w warehouse.Warehouse, sql string) *analyst.Error {
	t.Helper()
	query, err := w.Query(t.Context(), sql)
	require.NoError(t, err, sql)
	require.NotNil(t, query.Error, sql)
	return query.Error
}
