// Package warehousetest is the suite that every warehouse driver passes.
package warehousetest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

// Subject is what the suite needs of a driver.
type Subject struct {
	// Create makes a database from SQL. It returns the URL of a login that may even write, so that only the driver
	// stands in the way, and a function that runs further SQL as the database's owner.
	Create func(t *testing.T, sql string) (url string, exec func(sql string))
	// Schema is where Create's tables are found. Where that differs from test to test, SchemaOf finds it from the URL.
	Schema   string
	SchemaOf func(url string) string
	// LongText is an expression for a text of that many bytes.
	LongText func(bytes int) string
	// RefusedURL is one that the driver takes, and that no waiting would make work.
	RefusedURL func(t *testing.T) string

	// The rest may be set, for an engine that needs it.

	// Counting is a WITH clause whose query, numbers, has n from 1 to a count. It is recursive by default.
	Counting func(count int) string
	// UpperCase says that a name without quotes is kept in upper case.
	UpperCase bool
	// VersionMissesColumns says that the catalog's version follows only which tables there are.
	VersionMissesColumns bool
	// Skip has the tests that this server cannot show anything of, each with the reason.
	Skip map[string]string
}

const shop = `
	CREATE TABLE customer (id integer PRIMARY KEY, region text, password text, "Joined On" date);
	INSERT INTO customer VALUES (1, 'EMEA', 'hunter2', '2025-01-31'), (2, 'EMEA', 'hunter2', '2025-03-01'),
		(3, '', NULL, NULL);
	CREATE TABLE sale (id bigint PRIMARY KEY, customer_id integer, total double precision, sold timestamp,
		FOREIGN KEY (customer_id) REFERENCES customer (id));
	INSERT INTO sale VALUES (9007199254740993, 1, 0.5, '2025-03-01 10:00:00');
	CREATE VIEW large_sale AS SELECT * FROM sale WHERE total > 100;
	ANALYZE`

// countless is more rows than any server makes while a test waits.
const countless = 1 << 50

func countRecursively(count int) string {
	const recursion = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < %d) "
	return fmt.Sprintf(recursion, count)
}

// Run tests a driver against the contract.
func Run(t *testing.T, subject Subject) {
	if subject.Counting == nil {
		subject.Counting = countRecursively
	}
	for name, test := range map[string]func(*fixture){
		"cells lose nothing":                  cellsLoseNothing,
		"columns have kinds":                  columnsHaveKinds,
		"a query names its tables":            queryNamesItsTables,
		"a mistake is the query's own":        mistakeIsTheQuerys,
		"nothing is written":                  nothingIsWritten,
		"results are limited":                 resultsAreLimited,
		"a result is charged for":             resultIsChargedFor,
		"a slow query times out":              slowQueryTimesOut,
		"a context can lower the timeout":     contextLowersTheTimeout,
		"a cancel stops a query":              cancelStopsAQuery,
		"an endless result is cut short":      endlessResultIsCutShort,
		"the catalog has keys":                catalogHasKeys,
		"the catalog has samples":             catalogHasSamples,
		"the catalog has no personal data":    catalogHasNoPersonalData,
		"the catalog's version follows it":    versionFollowsTheCatalog,
		"a bad login is refused, not awaited": badLoginIsRefused,
	} {
		t.Run(name, func(t *testing.T) {
			if reason := subject.Skip[name]; reason != "" {
				t.Skip(reason)
			}
			t.Parallel()
			f := &fixture{T: t, Subject: subject}
			f.url, f.exec = subject.Create(t, shop)
			if subject.SchemaOf != nil {
				f.Schema = subject.SchemaOf(f.url)
			}
			f.warehouse = f.open(f.url, testenv.Patience)
			test(f)
		})
	}
}

type fixture struct {
	*testing.T
	Subject
	url       string
	exec      func(sql string)
	warehouse warehouse.Warehouse
}

func (f *fixture) open(url string, timeout time.Duration) warehouse.Warehouse {
	return Open(f.T, url, time.UTC, timeout)
}

// named is how the warehouse keeps a name that was written without quotes.
func (f *fixture) named(name string) string {
	if f.UpperCase {
		return strings.ToUpper(name)
	}
	return name
}

func (f *fixture) qualified(table string) string { return f.Schema + "." + f.named(table) }

func (f *fixture) endless() string {
	return f.Counting(countless) + "SELECT count(*) FROM numbers WHERE n % 7 = 0"
}

// try runs a statement that may fail.
func (f *fixture) try(sql string) analyst.Query {
	f.Helper()
	query, err := f.warehouse.Query(f.Context(), sql)
	require.NoError(f, err, sql)
	return query
}

// query runs a statement that must succeed.
func (f *fixture) query(sql string) analyst.Query {
	f.Helper()
	query := f.try(sql)
	require.Nil(f, query.Error, sql)
	return query
}

func (f *fixture) rows(sql string) string {
	f.Helper()
	encoded, err := json.Marshal(f.query(sql).Rows)
	require.NoError(f, err)
	return string(encoded)
}

func (f *fixture) table(name string) *analyst.Table {
	f.Helper()
	tables, err := f.warehouse.Catalog(f.Context())
	require.NoError(f, err)
	i := slices.IndexFunc(tables, func(t analyst.Table) bool { return t.QualifiedName() == f.qualified(name) })
	require.GreaterOrEqual(f, i, 0, "the catalog lacks %s", name)
	return &tables[i]
}
