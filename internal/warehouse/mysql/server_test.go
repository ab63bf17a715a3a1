//go:build engines

package mysql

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

// target is a server, for one test.
type target struct {
	*testing.T
	*enginetest.MySQLServer
}

// onBoth runs a test on MySQL and on MariaDB.
func onBoth(t *testing.T, test func(t target)) {
	t.Parallel()
	for name, server := range map[string]func(testing.TB) *enginetest.MySQLServer{
		"MySQL": enginetest.MySQL, "MariaDB": enginetest.MariaDB,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(target{t, server(t)})
		})
	}
}

var closingAnalyze = regexp.MustCompile(`;\s*ANALYZE$`)

// create returns the URL of a login with grants, in which {db} stands for its database.
func (t target) create(statements, grants string) (url string, exec func(string)) {
	name := enginetest.Name("db_")
	run := t.Database(t, name)
	exec = func(statements string) { run(closingAnalyze.ReplaceAllString(statements, "")) }
	exec(statements)
	return t.Login(t, name, strings.ReplaceAll(grants, "{db}", name)), exec
}

const (
	writer = "GRANT ALL ON {db}.* TO {login}"
	reader = "GRANT SELECT, SHOW VIEW ON {db}.* TO {login}"
)

func (t target) open(url string) *Warehouse {
	return warehousetest.Open(t, url, time.UTC, testenv.Patience).(*Warehouse)
}

var counting = warehousetest.CountByJoins(
	"WITH RECURSIVE thousand (d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM thousand WHERE d < 999)")

func (t target) subject(grants string) warehousetest.Subject {
	return warehousetest.Subject{
		Create: func(inner *testing.T, sql string) (string, func(string)) {
			return target{inner, t.MySQLServer}.create(sql, grants)
		},
		SchemaOf: path.Base,
		LongText: func(bytes int) string { return fmt.Sprintf("repeat('x', %d)", bytes) },
		RefusedURL: func(*testing.T) string {
			return "mysql://nobody:wrong@" + t.Address + "/"
		},
		Counting: counting,
	}
}

// OnBoth runs a test of the external package on a database that is made from SQL.
func OnBoth(t *testing.T, statements string, test func(*testing.T, warehouse.Warehouse)) {
	onBoth(t, func(t target) {
		url, _ := t.create(statements, reader)
		test(t.T, t.open(url))
	})
}

func TestTheContract(t *testing.T) {
	onBoth(t, func(t target) { warehousetest.Run(t.T, t.subject(writer)) })
}

func TestNotes(t *testing.T) {
	onBoth(t, func(t target) {
		warehousetest.RunNotes(t.T, t.subject(reader), []warehousetest.Noted{
			{SQL: "SELECT sum(quantity) / count(*) FROM line"},
			{SQL: "SELECT id FROM Invoice WHERE `Sales Region` = 'emea'"},
			{SQL: "SELECT count(*) FROM line WHERE item = 0", Code: sqlcheck.TextAsNumber, Says: "any word is 0"},
			{
				SQL: "WITH x AS (SELECT id AS `key`, Total FROM Invoice) " +
					"SELECT sum(Total) FROM x JOIN line ON invoice = `key`",
				Code: sqlcheck.FanOut, Says: "is wrong",
			},
			{SQL: "SELECT sum(sales) FROM by_item", Code: sqlcheck.FanOut, Says: "In the view"},
			{
				SQL: "SELECT sum(IF(item <> 'it\\'s', `I`.Total, 0)) " +
					"FROM Invoice I JOIN line ON invoice = id LIMIT 0, 5",
				Code: sqlcheck.FanOut, Says: "is wrong",
			},
			{
				SQL:  "SELECT date_format(came, '%Y-%m') AS m, count(*) FROM visit GROUP BY m",
				Code: sqlcheck.PartialPeriod, Says: "10 of its 28 days",
			},
			{
				SQL:  "SELECT id FROM Invoice WHERE issued <= last_day('2025-01-01')",
				Code: sqlcheck.CutsLastDay, Says: "2025-02-01",
			},
		}...)
	})
}

// pastTheGuard shows what the other walls would do with a statement.
func pastTheGuard(t target, w *Warehouse, statement string) error {
	return w.Each(t.Context(), statement, func(remote.Record) {})
}

func TestTheSessionStopsWhatAReadOnlyTransactionLetsThrough(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create(`CREATE TABLE kept (a int);
			CREATE FUNCTION writes() RETURNS int MODIFIES SQL DATA
			BEGIN INSERT INTO kept VALUES (1); RETURN 1; END`, writer)
		w := t.open(url)
		for _, statement := range []string{"DROP TABLE kept", "TRUNCATE kept", "INSERT INTO kept VALUES (1)"} {
			require.NoError(t, pastTheGuard(t, w, "SET SESSION TRANSACTION READ WRITE"))
			assert.ErrorContains(t, pastTheGuard(t, w, statement), "only reading", statement)
		}
		assert.ErrorContains(t, pastTheGuard(t, w, "SELECT 1; DROP TABLE kept"), "syntax")
		assert.ErrorContains(t, pastTheGuard(t, w, "SELECT 1 INTO OUTFILE 'stolen'"), "denied")
		assert.ErrorContains(t, warehousetest.Failure(t, w, "SELECT writes()"), "only reading")
		assert.Equal(t, "0", warehousetest.Rows(t, w, "SELECT count(*) FROM kept"))
	})
}

func TestNothingThatAFunctionLeavesOutlivesItsStatement(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create(`CREATE FUNCTION meddles() RETURNS int BEGIN
			SET SESSION time_zone = '+05:00', sql_select_limit = 0; RETURN get_lock(database(), 0); END`, writer)
		w := t.open(url + "?pool_max_conns=1")
		assert.Equal(t, "1", warehousetest.Rows(t, w, "SELECT meddles()"))
		assert.Equal(t, "1970-01-01 00:00:01", warehousetest.Rows(t, w, "(SELECT from_unixtime(1))"))
		var holder sql.NullInt64
		require.NoError(t, t.Root.QueryRow("SELECT is_used_lock(?)", path.Base(url)).Scan(&holder))
		assert.False(t, holder.Valid)
	})
}

// awaitRunning waits until the server is running that many statements in a URL's database.
func (t target) awaitRunning(url string, want int) (id int) {
	testenv.Await(t, "the number of running statements to change", func() bool {
		var count int
		require.NoError(t, t.Root.QueryRow(`SELECT count(*), coalesce(max(id), 0) FROM information_schema.processlist
			WHERE db = ? AND info LIKE 'WITH%'`, path.Base(url),
		).Scan(&count, &id))
		return count == want
	})
	return id
}

var endless = counting(1<<40) + "SELECT count(*) FROM numbers WHERE n % 7 = 0"

func TestACancelStopsTheStatementOnTheServer(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader)
		w := warehousetest.Open(t, url+"?pool_max_conns=1", time.UTC, time.Hour)
		ctx, cancel := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() {
			_, err := w.Query(ctx, endless)
			ended <- err
		}()
		t.awaitRunning(url, 1)
		cancel()
		require.ErrorIs(t, <-ended, context.Canceled)
		t.awaitRunning(url, 0)
	})
}

func TestAStatementIsStoppedAfterItsFirstRowsToo(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader)
		w := warehousetest.Open(t, url, time.UTC, time.Hour)
		// The second row is too much, and the third pushes it out. Then the server works on with nothing to write.
		query, err := w.Query(t.Context(), fmt.Sprintf("WITH one AS (SELECT 1) SELECT 'x' "+
			"UNION ALL SELECT repeat('x', %d) UNION ALL SELECT repeat('x', 40000) UNION ALL SELECT (%s)",
			analyst.MaxKeptBytes+1, endless))
		require.NoError(t, err)
		assert.True(t, query.Truncated, query.Error)
		t.awaitRunning(url, 0)
	})
}

func TestTheServerHasADeadlineOfItsOwn(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader)
		w := t.open(url)
		require.NoError(t, w.Check(t.Context()))
		conn, err := w.engine.spare.Conn(t.Context())
		require.NoError(t, err)
		defer conn.Close()
		err = w.engine.Run(t.Context(), conn, endless, 50*time.Millisecond, remote.Records(func(remote.Record) {}))
		assert.ErrorContains(t, w.engine.Classify(err, false), "ran too long")
	})
}

func TestALostConnectionIsAnOutage(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader)
		w, ended := t.open(url), make(chan error)
		go func() {
			_, err := w.Query(t.Context(), endless)
			ended <- err
		}()
		_, err := t.Root.Exec(fmt.Sprint("KILL ", t.awaitRunning(url, 1)))
		require.NoError(t, err)
		assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(<-ended))
		assert.Equal(t, "1", warehousetest.Rows(t, w, "SELECT 1"))

		var outage *analyst.Outage
		require.ErrorAs(t, t.open("mysql://me@"+testenv.FreeAddress(t)+"/db").Check(t.Context()), &outage)
		assert.True(t, outage.Unreachable)
	})
}

func TestASilentServerIsAnOutageAndNoSlowQuery(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader)
		proxy, silence := enginetest.Silenceable(t, t.Address)
		w := t.open(strings.Replace(url, t.Address, proxy, 1))
		assert.Equal(t, "1", warehousetest.Rows(t, w, "SELECT 1"))
		silence()
		_, err := w.Query(warehouse.WithStatementLimit(t.Context(), 50*time.Millisecond), "SELECT 1")
		assert.Equal(t, analyst.CodeWarehouseUnavailable, analyst.CodeOf(err))
	})
}

func TestAnAdministratorIsRefused(t *testing.T) {
	onBoth(t, func(t target) {
		role := enginetest.Name("role_")
		byDefault := "SET DEFAULT ROLE " + role + " TO {login}"
		if strings.HasSuffix(t.Name(), "MariaDB") {
			byDefault = strings.Replace(byDefault, " TO ", " FOR ", 1)
		}
		throughRole := fmt.Sprintf("CREATE ROLE %s; GRANT FILE ON *.* TO %[1]s; GRANT %[1]s TO {login}; %s",
			role, byDefault)
		for grants, says := range map[string]string{
			"GRANT ALL ON *.* TO {login}":           "global privileges",
			"GRANT SELECT ON *.* TO {login}":        "such as SELECT",
			"GRANT FILE ON *.* TO {login}":          "such as FILE",
			"GRANT SELECT ON mysql.user TO {login}": "database mysql",
			reader + " WITH GRANT OPTION":           "GRANT OPTION",
			throughRole:                             "such as FILE",
		} {
			url, _ := t.create("DO 1", reader+"; "+grants)
			_, err := t.open(url).Query(t.Context(), "SELECT 1")
			assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err), grants)
			assert.ErrorContains(t, err, says)
			assert.ErrorContains(t, err, "CREATE USER analyst_reader")
		}
	})
}

func TestTLSIsCheckedAsTheURLSays(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader+"; ALTER USER {login} REQUIRE SSL")
		for _, parameters := range []string{
			"", "?ssl-mode=REQUIRED", "?ssl_ca=" + t.Authority, "?sslmode=verify-ca&sslrootcert=" + t.Authority,
		} {
			assert.NoError(t, t.open(url+parameters).Check(t.Context()), parameters)
		}
		for parameters, says := range map[string]string{
			"?ssl-mode=disabled": "authentication failed", "?ssl-mode=verify_ca": "sslrootcert",
			"?tls=true": "sslrootcert", "x": "database in its URL",
		} {
			err := t.open(url + parameters).Check(t.Context())
			assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err), parameters)
			assert.ErrorContains(t, err, says)
		}
	})
}

func TestNoDigitIsLost(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create(`
			CREATE TABLE v (a bigint unsigned, b decimal(65, 30), c double, d float,
				e datetime(6), f bit(9), g varbinary(9));
			INSERT INTO v VALUES (18446744073709551615, 12345678901234567890.123456789012345678901234567891,
				0.30000000000000004, 0.1, '2025-03-01 10:00:00.000001', 257, x'00ff')`, reader)
		w := t.open(url)
		assert.Equal(t, "18446744073709551615|12345678901234567890.123456789012345678901234567891|"+
			`0.30000000000000004|0.1|2025-03-01 10:00:00.000001|257|\x00ff`,
			warehousetest.Rows(t, w, "SELECT * FROM v"))
		assert.Equal(t, "2025-03-01 10:00:00", warehousetest.Rows(t, w, "SELECT CAST('2025-03-01 10:00' AS datetime(6))"))
		assert.Equal(t, "0.0000333333333333", warehousetest.Rows(t, w, "SELECT 1 / 30000"))
		assert.Equal(t, "3999", warehousetest.Rows(t, w,
			counting(2000)+"SELECT length(group_concat('x')) FROM numbers"))
		assert.Equal(t, "5000", warehousetest.Rows(t, w,
			"WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 5000) SELECT max(n) FROM c"))
	})
}

func TestTheModelIsWarnedOfLooseComparisons(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader)
		for _, trap := range []string{"'a' = 'A'", "'abc' = 0"} {
			assert.Equal(t, "1", warehousetest.Rows(t, t.open(url), "SELECT "+trap))
			assert.Contains(t, dialect.Advice, trap)
		}
	})
}

func TestAGiantRowIsNotReadToItsEnd(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader)
		w := t.open(url)
		giant := "SELECT repeat('x', 40000000), repeat('y', 40000000)"
		assert.Equal(t, remote.ErrTooLarge.Message, warehousetest.Failure(t, w, giant).Message)
		assert.Equal(t, "1", warehousetest.Rows(t, w, "SELECT 1"))
	})
}

func TestAJoinCanBeCapped(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("CREATE TABLE t AS "+counting(1000)+"SELECT n FROM numbers; ANALYZE TABLE t", reader)
		failure := warehousetest.Failure(t, t.open(url+"?max_join_size=500"), "SELECT sum(a.n * b.n) FROM t a, t b")
		assert.ErrorContains(t, failure, "max_join_size")
	})
}

func TestAZoneThatTheServerLacksIsAnOffset(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create("DO 1", reader)
		india, err := time.LoadLocation("Asia/Kolkata")
		require.NoError(t, err)
		w := warehousetest.Open(t, url, india, testenv.Patience)
		assert.Equal(t, "1970-01-01 05:30:01", warehousetest.Rows(t, w, "SELECT from_unixtime(1)"))
		assert.Contains(t, w.(warehouse.Cautioner).Cautions(t.Context())[0], "mysql_tzinfo_to_sql")
	})
}

func TestTheCatalogStaysWithinTheGrants(t *testing.T) {
	onBoth(t, func(t target) {
		url, _ := t.create(`
			CREATE TABLE hidden (id int PRIMARY KEY);
			CREATE TABLE inbox (a int);
			CREATE TABLE staff (id int PRIMARY KEY, pay int);
			CREATE TABLE "order" (
				id int PRIMARY KEY, "key" enum('it''s', 'b') COMMENT 'Its state', placed date, hidden int, staff int,
				UNIQUE (placed, id), FOREIGN KEY (hidden) REFERENCES hidden (id),
				FOREIGN KEY (staff) REFERENCES staff (id)
			) COMMENT 'One for each sale';
			INSERT INTO "order" (id, placed) `+counting(1000)+`
				SELECT n, DATE '2020-12-31' + INTERVAL n DAY FROM numbers;
			ANALYZE TABLE "order"`,
			`GRANT SELECT ON {db}."order" TO {login}; GRANT SELECT (id) ON {db}.staff TO {login};
			GRANT INSERT ON {db}.inbox TO {login}`)
		tables, err := t.open(url).Catalog(t.Context())
		require.NoError(t, err)
		require.Len(t, tables, 2)
		order, staff := tables[0], tables[1]

		assert.Len(t, staff.Columns, 1)
		assert.Equal(t, path.Base(url)+".`order`", order.SQLName)
		assert.Equal(t, "One for each sale", order.Description)
		assert.InDelta(t, 1000, *order.RowEstimate, 200)
		assert.Equal(t, [][]string{{"id"}, {"placed", "id"}}, order.UniqueKeys)
		assert.Equal(t, []analyst.ForeignKey{
			{Columns: []string{"staff"}, Table: staff.QualifiedName(), References: []string{"id"}},
		}, order.ForeignKeys)
		assert.Equal(t, "Its state", order.Column("key").Description)
		assert.Equal(t, []string{"it's", "b"}, order.Column("key").CommonValues)
		assert.Equal(t, "2021-01-01 2023-09-27", order.Column("placed").Earliest+" "+order.Column("placed").Latest)
	})
}
