package sqlcheck_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

type tooSlow struct{}

func (tooSlow) Dialect() *warehouse.Dialect {
	return &warehouse.Dialect{DefinitionQuery: func(*analyst.Table) string { return "SELECT 'SELECT 1'" }}
}

func (tooSlow) Query(context.Context, string) (analyst.Query, error) {
	return analyst.Query{}, errors.New("too slow")
}

// watched records the probes that reach a warehouse, and how long they take.
type watched struct {
	sqlcheck.Warehouse
	probes []string
	took   time.Duration
}

func (w *watched) Query(ctx context.Context, sql string) (analyst.Query, error) {
	started := time.Now()
	query, err := w.Warehouse.Query(ctx, sql)
	w.probes, w.took = append(w.probes, sql), w.took+time.Since(started)
	return query, err
}

func TestDeclaredKeysStandInForAProbeThatFails(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, testenv.Awkward+films)
	w := open(t, reader)
	query := w.check(t, "SELECT sum(o.total)"+lines, tooSlow{})
	require.Len(t, query.Notes, 1)
	assert.Contains(t, query.Notes[0].Message, "may count")
	assert.Equal(t, analyst.ChecksPartial, query.Checks)
	assert.Equal(t, analyst.ChecksDone, w.check(t, "SELECT sum(quantity)"+lines, tooSlow{}).Checks)
}

func TestACheckThatGivesUpSaysSo(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, films+series)
	w := open(t, reader)
	for _, sql := range []string{
		"SELECT sum(amount) FROM payment JOIN film ON id = film",
		"SELECT count(*) FROM film_actor JOIN film_category USING (film)",
		"SELECT sum(total_sales) FROM sales_by_category",
		"SELECT 1 FROM film_category WHERE category = 'drama'",
		"SELECT 1 FROM film WHERE id NOT IN (SELECT film FROM refund)",
		"SELECT date_trunc('month', at), count(*) FROM visit GROUP BY 1",
	} {
		query := w.check(t, sql, tooSlow{})
		assert.Empty(t, query.Notes, sql)
		assert.Regexp(t, `^Only partly checked: a probe of .+ got no answer from the warehouse\.$`, query.ChecksWarning(), sql)
	}

	query := w.check(t, "SELECT sum(amount) FROM paid_in_category p JOIN (VALUES (1)) AS one (n) ON n = 1", w)
	assert.Contains(t, query.ChecksWarning(), "unless a later join drops the repeats")

	viewer := open(t, testenv.Login(t, admin, "GRANT SELECT ON sales_by_category, paid TO {login}"))
	query = viewer.check(t, "SELECT sum(total_sales) FROM sales_by_category", viewer)
	assert.Contains(t, query.ChecksWarning(), "joins tables that this login cannot read")
	assert.Empty(t, viewer.notes(t, "SELECT sum(amount) FROM paid"))

	query = w.run(t, "SELECT 1 FROM film")
	sqlcheck.Check(t.Context(), &query, sqlcheck.Sources{Catalog: func() sqlcheck.Catalog { return nil }, Warehouse: w})
	assert.Equal(t, "Not checked: the warehouse's catalog could not be read.", query.ChecksWarning())

	file := open(t, testenv.SQLite(t, "CREATE TABLE t (a text)"))
	assert.Equal(t, analyst.ChecksSkipped, file.check(t, "SELECT 1 FROM t WHERE a GLOB 'x*'", file).Checks)
}

func TestALoginWithSomeColumnsGetsItsNotes(t *testing.T) {
	t.Parallel()
	_, admin := testenv.Warehouse(t, films)
	w := open(t, testenv.Login(t, admin, "GRANT SELECT (id, length) ON film TO {login}; GRANT SELECT ON film_category TO {login}"))
	assert.Len(t, w.notes(t, "SELECT sum(length) FROM (SELECT id, length FROM film) f JOIN film_category ON id = film"), 1)
	assert.Len(t, w.notes(t, "SELECT sum(length) FROM film JOIN film_category ON id = film"), 1)
}

// queued is a user's place in the queue for a login's connections.
type queued struct {
	sqlcheck.Warehouse
	shared *warehouse.Shared
}

func (q queued) Query(ctx context.Context, sql string) (analyst.Query, error) {
	return q.shared.Query(ctx, "ana", sql)
}

func TestADoubledSumIsNotedWhileThePoolIsBusy(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, films)
	w := open(t, reader+"&pool_max_conns=1")
	query := w.run(t, "SELECT sum(amount) FROM payment JOIN film_category USING (film)")

	// Another user holds the one connection for longer than the probes may run.
	testenv.Exec(t, admin, "CREATE FUNCTION linger() RETURNS void LANGUAGE sql AS 'SELECT pg_sleep(4)'")
	shared, lingered := warehouse.Share(w), make(chan analyst.Query, 1)
	go func() {
		other, _ := shared.Query(t.Context(), "bo", "SELECT linger()")
		lingered <- other
	}()
	pool := testenv.Pool(t, admin)
	require.Eventually(t, func() (sleeping bool) {
		const sleeper = "SELECT count(*) > 0 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
		return pool.QueryRow(t.Context(), sleeper).Scan(&sleeping) == nil && sleeping
	}, testenv.Patience, 10*time.Millisecond)

	sqlcheck.Check(t.Context(), &query, w.sources(queued{w, shared}))
	assert.Nil(t, (<-lingered).Error)
	assert.Equal(t, analyst.ChecksDone, query.Checks, query.ChecksReason)
	require.Len(t, query.Notes, 1)
	assert.Contains(t, query.Notes[0].Message, "turns 3 rows into 5")
}

// uniqueKeys answers every probe as if it had read three rows with three keys.
type uniqueKeys struct{ tooSlow }

func (uniqueKeys) Query(context.Context, string) (analyst.Query, error) {
	return analyst.Query{Kept: []analyst.Row{{new("3"), new("3")}}}, nil
}

func TestWhatIsLearntOfAKeyServesOtherQueriesForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		probes := &watched{Warehouse: uniqueKeys{}}
		sources := sqlcheck.Sources{Catalog: func() sqlcheck.Catalog { return anyTable{} }, Warehouse: probes, Learnt: &sqlcheck.Learnt{}}
		probesAfter := func(sql string) int {
			query := analyst.Query{SQL: sql, Tables: []string{"s.t", "s.u"}}
			sqlcheck.Check(t.Context(), &query, sources)
			assert.Equal(t, analyst.ChecksDone, query.Checks)
			return len(probes.probes)
		}
		assert.Equal(t, 1, probesAfter("SELECT sum(t.total) FROM t JOIN u USING (id)"))
		assert.Equal(t, 1, probesAfter("SELECT avg(a.total) FROM t a JOIN u b ON b.id = a.id WHERE b.region = 'EMEA'"))
		time.Sleep(time.Hour)
		assert.Equal(t, 2, probesAfter("SELECT sum(t.total) FROM t JOIN u USING (id)"))
	})
}

// sales makes a year of them, with no key declared. The shipments were loaded twice, so a sale's two lie far apart.
func sales(rows int) string {
	return fmt.Sprintf(`
		CREATE UNLOGGED TABLE sale AS SELECT id, id %% 500 AS store, id %% (%[1]d / 10) AS customer,
			date '2025-01-01' + (id * 360::bigint / %[1]d)::int AS day, 1 + id %% 97 AS amount FROM generate_series(1, %[1]d) AS id;
		CREATE INDEX ON sale (day);
		CREATE UNLOGGED TABLE store AS SELECT id, id %% 7 AS region FROM generate_series(0, 499) AS id;
		CREATE UNLOGGED TABLE store_version AS SELECT id, version FROM store, generate_series(1, 2) AS version;
		CREATE UNLOGGED TABLE edition (version, name) AS VALUES (1, 'old'), (2, 'new');
		CREATE UNLOGGED TABLE customer AS SELECT id, id %% 5 AS segment FROM generate_series(0, %[1]d / 10 - 1) AS id;
		CREATE UNLOGGED TABLE shipment AS SELECT generate_series(1, %[1]d / 2) AS sale FROM generate_series(1, 2);
		ANALYZE`, rows)
}

func TestLargeTablesAreCheckedWithoutBeingRead(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, sales(100_000))
	w := open(t, reader)
	check := func(sql string) (analyst.Query, []string) {
		query, probes := w.run(t, sql), &watched{Warehouse: w}
		query.DurationMS = 1 // A slow machine must not make a whole table affordable.
		sqlcheck.Check(t.Context(), &query, w.sources(probes))
		return query, probes.probes
	}

	for sql, wantProbes := range map[string]int{
		"SELECT sum(amount) FROM sale JOIN customer c ON c.id = customer":                   0,
		"SELECT sum(amount) FROM sale JOIN store s ON s.id = customer % 500":                1,
		"SELECT sum(amount) FROM sale JOIN store s ON s.id + 0 = store":                     1,
		"SELECT sum(amount) FROM sale JOIN store s ON store::text = lower(s.id::text)":      1,
		"SELECT sum(amount), count(*) FROM sale JOIN store s ON s.id = store":               1,
		"SELECT sum(amount) FROM sale JOIN store_version v ON v.id = store AND version > 1": 2,

		"SELECT name, count(*) FROM sale JOIN store_version v ON v.id = store JOIN edition USING (version) GROUP BY name": 3,
	} {
		query, probes := check(sql)
		assert.Empty(t, query.Notes, sql)
		assert.Equal(t, analyst.ChecksDone, query.Checks, sql)
		assert.Len(t, probes, wantProbes, sql)
		assert.NotContains(t, fmt.Sprint(probes), "sale", sql)
	}

	for _, doubled := range []string{
		"store_version v ON v.id = store",
		"shipment ON sale = id",
		"store s ON s.id % 250 = store", // The column is a key, and the expression is not.
		"store s ON s.id + 0 = store OR s.id + 1 = store",
		"edition e ON true JOIN store s ON s.id + 0 = store + e.version",
	} {
		query, _ := check("SELECT sum(amount) FROM sale JOIN " + doubled)
		assert.Equal(t, analyst.ChecksDone, query.Checks, doubled)
		if assert.Len(t, query.Notes, 1, doubled) {
			assert.Contains(t, query.Notes[0].Message, "in a sample, so the result is wrong")
		}
	}

	query, _ := check("SELECT sum(amount) FROM sale JOIN customer c ON c.id + 0 = customer")
	assert.Empty(t, query.Notes)
	assert.Contains(t, query.ChecksWarning(), "only a sample of it was looked at")
}

func TestAProbeOfOneDayUsesTheQuerysIndex(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, sales(100_000)+"; CREATE VIEW sold AS TABLE sale")
	w := open(t, reader)
	for _, from := range []string{"sale", "sold"} {
		probes := &watched{Warehouse: w}
		query := w.check(t, "SELECT sum(amount) FROM "+from+" JOIN store_version v ON v.id = store WHERE day = '2025-03-01'", probes)
		require.Len(t, query.Notes, 1)
		for _, probe := range probes.probes {
			var plan string
			require.NoError(t, testenv.Pool(t, admin).QueryRow(t.Context(), "EXPLAIN (FORMAT YAML) "+probe).Scan(&plan))
			assert.NotRegexp(t, `Seq Scan"\n(.*\n){0,4} *Relation Name: "sale"`, plan, probe)
		}
	}
}
