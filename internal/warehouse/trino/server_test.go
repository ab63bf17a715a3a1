//go:build engines

package trino

import (
	"context"
	"database/sql"
	"fmt"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/testing/enginetest"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/remote"
	"analyst/internal/warehouse/warehousetest"
)

func TestMain(m *testing.M) { enginetest.Main(m) }

// respellings turn the suite's SQL into Trino's, which has no keys and takes no string for a date.
var respellings = []struct{ pattern, with string }{
	{` PRIMARY KEY|,\s*FOREIGN KEY .* \(id\)|;\s*ANALYZE$`, ""},
	{`\btext\b`, "varchar"},
	{`, ('\d{4}-\d\d-\d\d')`, ", DATE $1"},
	{`, ('\d{4}-\d\d-\d\d [\d:]+')`, ", TIMESTAMP $1"},
}

// create returns the URL of a login to a new schema of a catalog.
func create(t *testing.T, catalog, statements string) (url string, exec func(string)) {
	server, schema := enginetest.Trino(t), enginetest.Name("s_")
	admin := server.Connect(t, catalog, schema)
	exec = func(statements string) {
		for _, respelling := range respellings {
			statements = regexp.MustCompile(respelling.pattern).ReplaceAllString(statements, respelling.with)
		}
		for statement := range strings.SplitSeq(strings.TrimSuffix(statements, ";"), ";") {
			_, err := admin.Exec(statement)
			require.NoError(t, err, "%.300s", statement)
		}
	}
	exec("CREATE SCHEMA " + schema + ";" + statements)
	return fmt.Sprintf("trino://ana@%s/%s/%s", server.Address, catalog, schema), exec
}

func openURL(t *testing.T, url string) *Warehouse {
	return warehousetest.Open(t, url, time.UTC, testenv.Patience).(*Warehouse)
}

// Made gives the external package a schema that is made from SQL.
func Made(t *testing.T, statements string) warehouse.Warehouse {
	url, _ := create(t, "memory", statements)
	return openURL(t, url)
}

func tiny(t *testing.T, user string) string {
	return "trino://" + user + "@" + enginetest.Trino(t).Address + "/tpch/tiny"
}

var counting = warehousetest.CountByJoins("WITH thousand AS (SELECT d FROM unnest(sequence(0, 999)) AS t (d))")

var subject = warehousetest.Subject{
	Create:   func(t *testing.T, sql string) (string, func(string)) { return create(t, "memory", sql) },
	SchemaOf: func(url string) string { return "memory." + path.Base(url) },
	// Of a constant, the server would put all the rows in one reply.
	LongText: func(bytes int) string { return fmt.Sprintf("rpad(CAST(random(9) AS varchar), %d, 'x')", bytes) },
	RefusedURL: func(t *testing.T) string {
		server := enginetest.Trino(t)
		return "trino://reader:wrong@" + server.Secure + "/tpch?sslrootcert=" + server.Authority
	},
	Counting:             counting,
	VersionMissesColumns: true,
	Skip:                 map[string]string{"the catalog has keys": "Trino has none"},
}

func TestTheContract(t *testing.T) {
	t.Parallel()
	warehousetest.Run(t, subject)
}

func TestNotes(t *testing.T) {
	t.Parallel()
	warehousetest.RunNotes(t, subject, []warehousetest.Noted{
		{SQL: "SELECT sum(quantity) / count(*) FROM line", Code: sqlcheck.IntegerDivision, Says: "double"},
		{SQL: "SELECT 1.0 * sum(quantity) / count(*) FROM line", Code: sqlcheck.IntegerDivision, Says: "0.3"},
		{SQL: "SELECT CAST(sum(quantity) AS double) / count(*) FROM line"},
		{SQL: "SELECT sum(sales) FROM by_item", Code: sqlcheck.FanOut, Says: "In the view"},
		{
			SQL:  "SELECT date_trunc('month', came), count(*) FROM visit GROUP BY 1",
			Code: sqlcheck.PartialPeriod, Says: "10 of its 28 days",
		},
	}...)

	checked := warehousetest.WithChecks(t, openURL(t, tiny(t, "ana")))
	query := checked.Noted(t,
		"SELECT sum(r.regionkey) FROM TPCH.tiny.region r JOIN tiny.nation n ON n.regionkey = r.regionkey")
	assert.Equal(t, []string{"tpch.tiny.nation", "tpch.tiny.region"}, query.Tables)
	require.Len(t, query.Notes, 1)
	assert.Equal(t, sqlcheck.FanOut, query.Notes[0].Code)
}

func TestTheModelIsWarnedOfDivision(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "0|0.3", warehousetest.Rows(t, openURL(t, tiny(t, "ana")), "SELECT 1 / 2, 1.0 / 3;"))
	assert.Contains(t, dialect.Advice, "1 / 2 is 0, 1.0 / 3 is 0.3")
}

func TestTheTransactionStopsAWrite(t *testing.T) {
	t.Parallel()
	url, _ := create(t, "memory", "CREATE TABLE kept (a integer)")
	w := openURL(t, url)
	for _, statement := range []string{"INSERT INTO kept VALUES 1", "DROP TABLE kept", "CREATE TABLE b (a int)"} {
		assert.ErrorContains(t, w.Each(t.Context(), statement, func(remote.Record) {}), "only reading", statement)
	}
	assert.Equal(t, "0", warehousetest.Rows(t, w, "SELECT count(*) FROM kept"))
}

var endless = counting(1<<40) + "SELECT count(*) FROM numbers WHERE n % 7 = 0"

// awaitEndless waits until the server has a user's endless statement in a state, or ended by an error of that name.
func awaitEndless(t *testing.T, user, state string) {
	admin := enginetest.Trino(t).Connect(t, "system", "runtime")
	testenv.Await(t, "the statement to be "+state, func() bool {
		var count int
		require.NoError(t, admin.QueryRow(fmt.Sprintf(`SELECT count(*) FROM queries
			WHERE "user" = '%s' AND query LIKE 'WITH%%' AND '%s' IN (state, error_code)`, user, state)).Scan(&count))
		return count == 1
	})
}

func TestACancelStopsTheStatementOnTheServer(t *testing.T) {
	t.Parallel()
	user := enginetest.Name("u_")
	w := warehousetest.Open(t, tiny(t, user), time.UTC, time.Hour)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := w.Query(ctx, endless)
		ended <- err
	}()
	awaitEndless(t, user, "RUNNING")
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	awaitEndless(t, user, "USER_CANCELED")
}

func TestTheServerHasADeadlineOfItsOwn(t *testing.T) {
	t.Parallel()
	w := openURL(t, tiny(t, "ana"))
	db := sql.OpenDB(w.engine.connector)
	defer db.Close()
	conn, err := db.Conn(t.Context())
	require.NoError(t, err)
	defer conn.Close()
	err = w.engine.Run(t.Context(), conn, endless, 50*time.Millisecond, remote.Records(func(remote.Record) {}))
	assert.ErrorContains(t, w.engine.Classify(err, false), "ran too long")
}

func TestASilentServerIsAnOutageAndNoSlowQuery(t *testing.T) {
	t.Parallel()
	proxy, silence := enginetest.Silenceable(t, enginetest.Trino(t).Address)
	w := openURL(t, "trino://ana@"+proxy+"/tpch/tiny")
	assert.Equal(t, "1", warehousetest.Rows(t, w, "SELECT 1"))
	silence()
	_, err := w.Query(warehouse.WithStatementLimit(t.Context(), 50*time.Millisecond), "SELECT 1")
	assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(err))
}

func TestScanningIsCappedForProbesToo(t *testing.T) {
	t.Parallel()
	url, _ := create(t, "lake", "CREATE TABLE part AS SELECT * FROM tpch.tiny.part; GRANT SELECT ON part TO USER ana")
	w := openURL(t, url+"?max_scan=1KB")
	// The server looks at what was scanned once a second, so the statement must go on for that long.
	scan := counting(1<<40) + "SELECT max(n + length(name)) FROM numbers CROSS JOIN part"
	assert.ErrorContains(t, warehousetest.Failure(t, w, scan), "more than the limit of 1.0 kB")
	probe, err := w.Query(warehouse.WithStatementLimit(t.Context(), testenv.Patience/2), scan)
	require.NoError(t, err)
	assert.ErrorContains(t, probe.Error, "more than the limit of 1.0 kB")
}

func TestTheCatalogHasCommentsAndStatisticsWithinTheGrants(t *testing.T) {
	t.Parallel()
	url, _ := create(t, "lake", `
		CREATE TABLE hidden (a integer);
		CREATE TABLE "order" COMMENT 'One for each sale' WITH (partitioned_by = ARRAY['orderstatus'])
			AS SELECT orderdate, orderstatus FROM tpch.tiny.orders;
		COMMENT ON COLUMN "order".orderdate IS 'When it was placed';
		GRANT SELECT ON "order" TO USER ana`)
	w := openURL(t, url)
	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	require.Len(t, tables, 1)
	order := tables[0]

	assert.Equal(t, "lake."+path.Base(url)+`."order"`, order.SQLName)
	assert.Equal(t, "One for each sale", order.Description)
	assert.Equal(t, new(int64(15_000)), order.RowEstimate)
	placed := order.Column("orderdate")
	assert.Equal(t, "When it was placed 1992-01-01 1998-08-02",
		placed.Description+" "+placed.Earliest+" "+placed.Latest)
	assert.Equal(t, "partition key", order.Column("orderstatus").Description)
	assert.ErrorContains(t, warehousetest.Failure(t, w, "SELECT * FROM hidden"), "Access Denied")
}

func TestLogins(t *testing.T) {
	t.Parallel()
	server := enginetest.Trino(t)
	secure := "trino://reader:" + testenv.Password + "@" + server.Secure + "/tpch/tiny"
	assert.Equal(t, "reader",
		warehousetest.Rows(t, openURL(t, secure+"?sslrootcert="+server.Authority), "SELECT current_user"))

	for url, says := range map[string]string{
		secure: "sslrootcert",
		"trino://admin@" + server.Address + "/lake":      "the role admin",
		"trino://admin@" + server.Address:                "the role admin",
		"trino://ana@" + server.Address + "/nowhere":     "catalog in its URL",
		"trino://ana:secret@" + server.Address + "/tpch": "does not speak TLS",
	} {
		err := openURL(t, url).Check(t.Context())
		assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err), url)
		assert.ErrorContains(t, err, says)
	}

	var outage *analyst.Outage
	require.ErrorAs(t, openURL(t, "trino://ana@"+testenv.FreeAddress(t)).Check(t.Context()), &outage)
	assert.True(t, outage.Unreachable)
}

func TestNoDigitIsLost(t *testing.T) {
	t.Parallel()
	berlin, err := time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	w := warehousetest.Open(t, tiny(t, "ana"), berlin, testenv.Patience)
	for expression, want := range map[string]string{
		"DECIMAL '1234567890123456789012345678.1234567891'": "1234567890123456789012345678.1234567891",
		"1e-1 + 2e-1, nan(), -infinity(), true, x'00ff'":    `0.30000000000000004|NaN|-Infinity|true|\x00ff`,
		// The clocks skip this time there.
		"TIMESTAMP '2025-03-30 02:30:00.123456789'":                    "2025-03-30 02:30:00.123456789",
		"TIMESTAMP '2025-07-01 10:00:00 UTC'":                          "2025-07-01 12:00:00+02",
		"current_timezone(), TIME '10:00:01'":                          "Europe/Berlin|10:00:01",
		"ARRAY[ROW(9007199254740993, 'a')], MAP(ARRAY['k'], ARRAY[1])": `[[9007199254740993,"a"]]|{"k":1}`,
	} {
		assert.Equal(t, want, warehousetest.Rows(t, w, "SELECT "+expression))
	}
}
