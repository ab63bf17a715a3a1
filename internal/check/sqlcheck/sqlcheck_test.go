package sqlcheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/sqlcheck"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// Films have no declared keys, as in many warehouses, and one of them has two categories.
const films = `
	CREATE TABLE film (id int, length int, shown timestamp); INSERT INTO film VALUES (1, 90, '2025-01-01'), (2, 90, '2025-01-02');
	CREATE TABLE film_category (film int, category text); INSERT INTO film_category VALUES (1, 'Drama'), (1, 'Comedy'), (2, 'Drama');
	CREATE TABLE payment (film int, amount numeric); INSERT INTO payment VALUES (1, 5), (1, 5), (2, 3);
	CREATE TABLE film_actor (film int, actor text); INSERT INTO film_actor VALUES (1, 'Ana'), (1, 'Bo'), (2, 'Ana');
	CREATE TABLE refund (film int, fee numeric, days int); INSERT INTO refund VALUES (1, 2, 3), (NULL, NULL, NULL);
	CREATE VIEW paid AS TABLE payment;
	CREATE VIEW paid_in_category AS SELECT category, amount FROM payment JOIN film_category USING (film);
	CREATE VIEW sales_by_category AS
		SELECT c.category, sum(p.amount) AS total_sales, count(*) AS sales FROM payment p JOIN film_category c ON c.film = p.film
		GROUP BY c.category ORDER BY sum(p.amount) DESC;
	CREATE VIEW takings AS SELECT sum(amount) AS takings FROM payment;
	CREATE VIEW rounded_sales AS SELECT category, round(total_sales) AS rounded FROM sales_by_category;
	CREATE VIEW sales_by_film AS SELECT id, sum(amount) AS total_sales FROM payment JOIN film ON id = film GROUP BY id;
	ANALYZE;`

// Visits come daily, shifts on weekdays, balances monthly and repairs now and then.
const series = `
	CREATE TABLE visit AS SELECT at FROM generate_series(timestamptz '2025-05-01 09:00Z', '2025-07-27 09:00Z', '1 day') AS at;
	CREATE TABLE shift AS SELECT at FROM generate_series(timestamp '2025-06-02', '2025-08-31', '1 day') AS at WHERE extract(isodow FROM at) < 6;
	CREATE TABLE balance AS SELECT at FROM generate_series(timestamp '2025-01-01', '2025-03-01', '1 month') AS at, generate_series(1, 50);
	CREATE TABLE repair (at date); INSERT INTO repair VALUES ('2025-03-03'), ('2025-03-20'), ('2025-04-02'), ('2025-04-18');
	ANALYZE`

type checked struct {
	warehouse.Warehouse
	index *knowledge.Index
}

func open(t testing.TB, url string) checked {
	w := stacktest.OpenWarehouse(t, url)
	catalog, err := w.Catalog(t.Context())
	require.NoError(t, err)
	return checked{w, knowledge.NewIndex(catalog, contextfile.Context{})}
}

func (c checked) run(t testing.TB, sql string) analyst.Query {
	query, err := c.Query(t.Context(), sql)
	require.NoError(t, err)
	require.Nil(t, query.Error, sql)
	return query
}

func (c checked) sources(probes sqlcheck.Warehouse) sqlcheck.Sources {
	return sqlcheck.Sources{Catalog: func() sqlcheck.Catalog { return c.index }, Warehouse: probes}
}

func (c checked) check(t testing.TB, sql string, probes sqlcheck.Warehouse) analyst.Query {
	query := c.run(t, sql)
	sqlcheck.Check(t.Context(), &query, c.sources(probes))
	return query
}

// notes also wants the checks to have finished.
func (c checked) notes(t testing.TB, sql string) []analyst.Note {
	query := c.check(t, sql, c)
	assert.Equal(t, analyst.ChecksDone, query.Checks, "%s: %s", sql, query.ChecksReason)
	return query.Notes
}

const (
	orders   = ` FROM "Sales"."order" o `
	lines    = orders + `JOIN "Sales".order_line l ON l.order_id = o.id `
	accounts = ` FROM "Sales"."CustomerAccount" a `
)

var cases = []struct{ sql, code, says string }{
	{"SELECT sum(o.total)" + lines, sqlcheck.FanOut, `the join with "Sales".order_line turns 3 rows into 6`},
	{"SELECT avg(total)" + lines, sqlcheck.FanOut, "avg(total)"},
	{"SELECT account_id, count(o.id)" + lines + "GROUP BY 1", sqlcheck.FanOut, "count(o.id)"},
	{"SELECT o.id, sum(o.total)" + lines + "GROUP BY o.id", sqlcheck.FanOut, "is wrong"},
	{"SELECT sum(CASE WHEN quantity > 0 THEN total ELSE 0 END)" + lines, sqlcheck.FanOut, "is wrong"},
	{`SELECT (SELECT sum(total)` + orders + `, "Sales".order_line WHERE order_id = id)`, sqlcheck.FanOut, "is wrong"},
	{`WITH o AS (SELECT id, total` + orders + `), s AS (SELECT sum(total) FROM o JOIN "Sales".order_line ON order_id = id) TABLE s`, sqlcheck.FanOut, "rows of o"},
	{"SELECT category, sum(amount) FROM payment JOIN film_category USING (film) GROUP BY ROLLUP (category)", sqlcheck.FanOut, "add up to more than the true total"},
	{"SELECT category AS c, sum(amount) FROM paid JOIN film_category USING (film) GROUP BY c", sqlcheck.FanOut, "3 rows are counted 5 times"},
	{"WITH x AS (SELECT account_id, o.total AS t" + lines + ") SELECT account_id, sum(t) FROM x GROUP BY 1", sqlcheck.FanOut, "turns 3 rows into 6"},
	{"WITH x AS (SELECT o.*, l.quantity" + lines + ") SELECT sum(total) FROM x", sqlcheck.FanOut, "turns 3 rows into 6"},
	{"WITH x AS (SELECT *" + lines + "), y AS (SELECT * FROM x WHERE quantity > 0) SELECT date(placed_at), sum(1.2 * total) FROM y GROUP BY 1", sqlcheck.FanOut, "is wrong"},
	{"SELECT sum(l.quantity * 2 + o.total)" + lines, sqlcheck.FanOut, "sum(o.total)"},
	{"SELECT sum(o.total) OVER (PARTITION BY account_id)" + lines, sqlcheck.FanOut, "is wrong"},
	{"SELECT sum(l.quantity) OVER (PARTITION BY account_id), count(o.id) OVER (PARTITION BY o.id)" + lines, "", ""},
	{"SELECT sum(total) FROM (SELECT o.*, row_number() OVER (PARTITION BY o.id) AS n" + lines + ") x WHERE n = 1", "", ""},
	{"SELECT a.shown, sum(b.length) FROM film a JOIN film b ON b.shown <= a.shown GROUP BY 1", "", ""},
	{"WITH x AS (SELECT DISTINCT o.id, o.total" + lines + ") SELECT sum(total) FROM x", "", ""},
	{"SELECT sum(total) FROM (SELECT total, line" + lines + ") x WHERE line = 1", "", ""},
	{"SELECT sum(l.quantity), sum(l.quantity * o.total), count(*), count(DISTINCT o.id), max(o.total)" + lines, "", ""},
	{"SELECT sum(o.total)" + lines + "WHERE l.line = 1", "", ""},
	{"SELECT sum(o.total) FILTER (WHERE quantity = 5)" + lines, "", ""},
	{"SELECT o.id, count(o.id)" + lines + "GROUP BY 1", "", ""},
	{"SELECT sum(total)" + orders + `JOIN (SELECT order_id, count(*) FROM "Sales".order_line GROUP BY 1) n ON order_id = id`, "", ""},
	{"SELECT sum(amount) FROM paid JOIN film ON id = film", "", ""},
	{"SELECT category, avg(length), count(id) FROM film JOIN film_category ON id = film GROUP BY 1", "", ""},
	{"SELECT sum(o.total)" + orders + `JOIN "Sales".order_line l ON l.order_id = o.id + 0`, sqlcheck.FanOut, "turns 3 rows into 6"},
	{"SELECT sum((o.total > 0)::int)" + lines, "", ""},
	{"SELECT sum(amount) FROM finance.ledger, film_actor WHERE reference = film", sqlcheck.FanOut, "turns 1 rows into 2"},
	{"SELECT sum(amount) FROM finance.ledger JOIN film ON reference > id", sqlcheck.FanOut, "turns 1 rows into 2"},
	{"SELECT avg(coalesce(fee, 0)) FROM film_actor a LEFT JOIN refund r ON r.film = a.film AND actor = 'Bo'", "", ""},

	{"SELECT count(*) AS orders" + lines, sqlcheck.FanOut, "turns 3 rows into 6"},
	{"SELECT account_id, count(1) AS paid_order_count" + lines + "GROUP BY 1", sqlcheck.FanOut, "turns 3 rows into 6"},
	{"WITH x AS (SELECT o.id" + lines + ") SELECT count(*) AS n_orders FROM x", sqlcheck.FanOut, "turns 3 rows into 6"},
	{"SELECT count(*) FROM film_actor JOIN film_category USING (film)", sqlcheck.FanOut, "many to many"},
	{"SELECT count(*) AS order_lines, count(*) AS lines_per_order, count(*) AS n" + lines, "", ""},
	{"SELECT category, count(*) FROM film_actor JOIN film_category USING (film) GROUP BY 1", "", ""},
	{"SELECT category, count(*) AS films FROM film JOIN film_category ON id = film GROUP BY 1", "", ""},
	{"SELECT count(*) FROM film LEFT JOIN payment ON id = film", "", ""},
	{"SELECT count(*) FROM film_actor a JOIN film_actor b USING (film)", "", ""},

	{"SELECT sum(total_sales) FROM sales_by_category", sqlcheck.FanOut, "In the view public.sales_by_category, `sum(p.amount)` counts a row"},
	{"WITH r AS (SELECT * FROM rounded_sales) SELECT sum(rounded) FROM r", sqlcheck.FanOut, "In the view public.sales_by_category"},
	{"SELECT sum(amount) FROM paid_in_category", sqlcheck.FanOut, "turns 3 rows into 5"},
	{"SELECT sum(amount) FROM paid_in_category WHERE category = 'Drama'", "", ""},
	{"SELECT sum(total_sales) FROM sales_by_category WHERE category = 'Drama'", "", ""},
	{"SELECT category, sum(total_sales), avg(total_sales) FROM sales_by_category GROUP BY 1", "", ""},
	{"SELECT sum(total_sales) FROM sales_by_film", "", ""},
	{"SELECT sum(takings) FROM takings, film", sqlcheck.FanOut, "turns 1 rows into 2"},

	{"SELECT count(*) FROM film WHERE id NOT IN (SELECT film FROM refund)", sqlcheck.NullValues, "NULLs in `film`"},
	{"WITH r AS (TABLE refund) SELECT 1 FROM film WHERE id = 1 OR id <> ALL (SELECT film FROM r)", sqlcheck.NullValues, "NOT EXISTS"},
	{"SELECT 1 FROM film WHERE id NOT IN (SELECT 1 UNION SELECT film FROM refund LIMIT 5)", sqlcheck.NullValues, "NULLs in the subquery"},
	{"SELECT 1 FROM film WHERE id NOT IN (1, NULL)", sqlcheck.NullValues, "never true"},
	{"SELECT 1 FROM refund WHERE fee = NULL", sqlcheck.NullValues, "never true"},
	{"SELECT count(*) FROM refund WHERE days = 0", sqlcheck.NullValues, "`days IS NULL`"},
	{"SELECT count(*) FROM refund WHERE fee = 0", sqlcheck.NullValues, "`fee IS NULL`"},
	{"SELECT 1 FROM film WHERE id NOT IN (SELECT film FROM refund WHERE film IS NOT NULL)", "", ""},
	{"SELECT 1 FROM film WHERE id NOT IN (SELECT film FROM payment)", "", ""},

	{"SELECT date_trunc('month', at), count(*) FROM visit GROUP BY 1", sqlcheck.PartialPeriod, "ends on 2025-07-27, so the last month has data for 27 of its 31 days"},
	{"WITH m AS (SELECT to_char(at, 'YYYY-MM') AS month, count(*) AS n FROM visit GROUP BY month) SELECT month, lag(n) OVER () FROM m", sqlcheck.PartialPeriod, "27 of its 31"},
	{"SELECT date_trunc('month', at)::date, count(*) FROM visit WHERE at < '2025-07-01' GROUP BY 1", "", ""},
	{"SELECT date_trunc('week', at)::date, count(*) FROM visit GROUP BY 1", "", ""},
	{"SELECT date_trunc('month', at), count(*) FROM shift GROUP BY 1", "", ""},
	{"SELECT date_trunc('month', at), count(*) FROM balance GROUP BY 1", "", ""},
	{"SELECT date_trunc('month', at), count(*) FROM repair GROUP BY 1", "", ""},

	{"SELECT 1" + accounts + "WHERE region = 'emea'", sqlcheck.NoSuchValue, "The nearest values are 'EMEA', "},
	{"SELECT count(*)" + accounts + "WHERE a.region IN ('America', 'APAC') AND false", sqlcheck.NoSuchValue, "are 'North America', "},
	{`SELECT count(*), count(*) FILTER (WHERE lower("Display Name") LIKE 'muller%')` + accounts, sqlcheck.NoSuchValue, "are 'Müller & Söhne'"},
	{"WITH r AS (SELECT region AS area" + accounts + ") SELECT * FROM r WHERE 'it''s' = area", sqlcheck.NoSuchValue, "area = 'it''s'"},
	{"SELECT sum(total)" + orders + "WHERE placed_at >= '2026-01-01' AND placed_at < '2026-02-01'", sqlcheck.NoSuchValue,
		"runs from 2025-03-01 10:00:00+00 to 2025-04-01 00:30:00+00"},
	{"SELECT 1" + orders + "WHERE extract(year FROM placed_at) = 2019", sqlcheck.NoSuchValue, "outside the data"},
	{"SELECT 1 FROM film_category WHERE category != 'Dramma'", sqlcheck.NoSuchValue, "are 'Drama'"},
	{"SELECT 1 FROM film_category WHERE category IN ('Comedy', 'drama')", sqlcheck.NoSuchValue, "are 'Drama'"},
	{"SELECT 1 FROM film_category WHERE category = 'Comedy' OR category = 'drama'", sqlcheck.NoSuchValue, "are 'Drama'"},
	{"SELECT 1 FROM film_category WHERE category NOT IN ('Drama', 'Western')", "", ""},
	{"SELECT 1" + orders + "WHERE placed_at::date = '2025-03-15'", "", ""},
	{"SELECT 1" + accounts + "WHERE region = 'EMEA' AND \"Plan\" = 'Team'", "", ""},
	{"SELECT 1" + accounts + "WHERE region IN ('EMEA', 'Mars')", "", ""},

	{"SELECT count(region) / count(*)" + accounts, sqlcheck.IntegerDivision, "count(region) / count(*)"},
	{"SELECT 100 * sum(CASE WHEN line = 1 THEN 1 ELSE 0 END) / nullif(sum(quantity), 0)" + lines, sqlcheck.IntegerDivision, ""},
	{"WITH n AS (SELECT count(*) AS k" + orders + ") SELECT (k / (SELECT count(*)" + accounts + "))::numeric FROM n", sqlcheck.IntegerDivision, ""},
	{"SELECT sum(pay / 100) FROM hr.salary", sqlcheck.IntegerDivision, "pay / 100"},
	{"SELECT 100.0 * count(region) / count(*), count(*)::numeric / 3, 10 / 2" + accounts, "", ""},
	{"SELECT sum(reference) / count(*) FROM finance.ledger", "", ""},
	{"SELECT pay / 1000 + 1, max(pay / 1000 * 1000) FROM hr.salary GROUP BY 1", "", ""},

	{"SELECT 1" + orders + "WHERE placed_at BETWEEN '2025-03-01' AND '2025-03-31'", sqlcheck.CutsLastDay, "`placed_at < '2025-04-01'`"},
	{"SELECT 1" + orders + "WHERE date '2025-03-31' >= o.placed_at AT TIME ZONE 'UTC'", sqlcheck.CutsLastDay, ""},
	{"WITH p AS (SELECT date '2025-03-01' AS s, date '2025-03-31' AS e) SELECT 1" + orders + ", p WHERE placed_at BETWEEN s AND e", sqlcheck.CutsLastDay, "< '2025-04-01'"},
	{"SELECT 1" + orders + "WHERE placed_at <= date '2025-03-01' + interval '1 month - 1 day'", sqlcheck.CutsLastDay, "< '2025-04-01'"},
	{"SELECT 1" + orders + "WHERE placed_at <= date '2025-04-01' - interval '1 day'", sqlcheck.CutsLastDay, "< '2025-04-01'"},
	{"SELECT 1" + orders + "WHERE placed_at = '2025-03-31'", sqlcheck.CutsLastDay, "`placed_at >= '2025-03-31' AND placed_at < '2025-04-01'`"},
	{"SELECT 1" + orders + "WHERE placed_at <= now() - interval '1 day'", "", ""},
	{"SELECT 1" + orders + "WHERE placed_at::date <= '2025-03-31' AND placed_at <= '2025-03-31 23:59:59' AND placed_at < '2025-04-01'", "", ""},
	{"SELECT 1" + accounts + "WHERE last_update <= '2025-03-01'", "", ""},
	{"SELECT 1 FROM film WHERE shown <= '2025-01-02'", "", ""},
}

func TestNotes(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, testenv.Awkward+films+series)
	w := open(t, reader)
	for _, c := range cases {
		notes := w.notes(t, c.sql)
		if c.code == "" {
			assert.Empty(t, notes, c.sql)
		} else if assert.Len(t, notes, 1, c.sql) {
			assert.Equal(t, c.code, notes[0].Code, c.sql)
			assert.Contains(t, notes[0].Message, c.says)
		}
	}
}

func TestNotesOnSQLiteReadEveryKindOfQuotedName(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, `
		CREATE TABLE Orders (OrderID integer PRIMARY KEY, [Ship Via] text, Freight real);
		INSERT INTO Orders VALUES (1, 'Air', 5);
		CREATE TABLE [Order Details] (OrderID integer, Quantity integer);
		INSERT INTO [Order Details] VALUES (1, 2), (1, 3);
		CREATE VIEW [All Freight] AS
			SELECT sum([Freight]) AS [The Sum] FROM [Orders] JOIN [Order Details] USING (OrderID)`))
	for sql, says := range map[string]string{
		"SELECT sum(o.[Freight]) FROM Orders o JOIN [Order Details] d ON d.OrderID = o.OrderID": "turns 1 rows into 2",
		"SELECT sum(Freight) FROM Orders JOIN `Order Details` USING (OrderID)":                  "turns 1 rows into 2",
		"SELECT 1 FROM Orders WHERE [Ship Via] = '[air]'":                                       "[air]",
		"SELECT sum([The Sum]) FROM [All Freight]":                                              "In the view",
	} {
		if notes := w.notes(t, sql); assert.Len(t, notes, 1, sql) {
			assert.Contains(t, notes[0].Message, says)
		}
	}
}

func TestNotesOnSQLite(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, `CREATE TABLE sale (n bigint, price real, status text, at text);
		INSERT INTO sale VALUES (1, 0.5, 'paid', '2025-03-31T10:00:00'), (2, 1.5, 'open', '2025-03-01T10:00:00');
		CREATE TABLE Orders (Id integer PRIMARY KEY, Status text, Total real); INSERT INTO Orders VALUES (1, 'Completed', 5);
		CREATE TABLE returns (order_id integer, reason text); INSERT INTO returns VALUES (1, 'late'), (1, 'broken'), (NULL, 'lost');
		CREATE VIEW By_Reason AS SELECT reason, sum(Total) AS Refunded FROM returns JOIN Orders ON Id = order_id GROUP BY reason;
		CREATE TABLE event (at datetime, day date); INSERT INTO event VALUES (1735725600, '2025-01-01');
		CREATE TABLE visit (at text);
		WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 56) INSERT INTO visit SELECT datetime('2025-06-01', i || ' days') FROM n`))
	const returned = " FROM returns r JOIN orders o ON o.id = r.order_id"
	for sql, says := range map[string]string{
		"SELECT sum(status = 'paid') / count(*) FROM sale":                 "divides whole numbers",
		"SELECT sum(iif(status = 'paid', 1, 0)) / count(*) FROM sale":      "divides whole numbers",
		"SELECT CAST(sum(n) AS decimal(10, 2)) / count(*) FROM sale":       "divides whole numbers",
		"SELECT 1 FROM sale WHERE strftime('%Y', at) = 2025":               "compares text with a number",
		"SELECT 1 FROM sale WHERE at <= '2025-03-31 23:59:59'":             "all of 2025-03-31 is left out",
		"SELECT sum(price) / 2, CAST(sum(n) AS real) / count(*) FROM sale": "",

		"SELECT sum(o.status = 'Completed'), sum(iif(o.total > 0, 1, 0))" + returned: "",
		"SELECT sum(o.total)" + returned:                                             "turns 1 rows into 2",
		"SELECT sum(refunded) FROM by_reason":                                        "In the view By_Reason",
		"SELECT 1 FROM sale WHERE n NOT IN (SELECT order_id FROM returns)":           "NULLs",
		"SELECT strftime('%Y-%m', at), count(*) FROM visit GROUP BY 1":               "27 of its 31 days",

		"SELECT count(*) FROM event WHERE at < '2025-01-01'":                                                        "compare `datetime(at, 'unixepoch')`",
		"SELECT count(*) FROM event WHERE at >= date('now', '-7 days')":                                             "holds numbers",
		"SELECT strftime('%Y', at), count(*) FROM event GROUP BY 1":                                                 "add the modifier 'unixepoch'",
		"SELECT 1 FROM event WHERE date(at, 'unixepoch') < '2026-01-01' AND at > 1735689600 AND day < '2026-01-01'": "",
	} {
		if notes := w.notes(t, sql); says == "" {
			assert.Empty(t, notes, sql)
		} else if assert.Len(t, notes, 1, sql) {
			assert.Contains(t, notes[0].Message, says)
		}
	}
}

type anyTable struct{}

func (anyTable) Table(name string) *analyst.Table {
	return &analyst.Table{SQLName: name, Columns: []analyst.TableColumn{
		{Name: "id", Type: "integer"}, {Name: "total", Type: "integer"}, {Name: "region", Type: "text"}, {Name: "placed_at", Type: "timestamptz"},
	}}
}

// FuzzNotes passes if no statement, valid or not, can crash a worker.
func FuzzNotes(f *testing.F) {
	for _, c := range cases {
		f.Add(c.sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		for _, note := range checkBlindly(t.Context(), sql).Notes {
			require.NotEqual(t, sqlcheck.NoSuchValue, note.Code, "only a probe can show that a value is missing")
		}
	})
}

func TestANoteShowsNoPersonalValues(t *testing.T) {
	t.Parallel()
	w := open(t, testenv.SQLite(t, `CREATE TABLE staff (email text, extra text); INSERT INTO staff VALUES ('ana@example.com', 'bo@example.com')`))
	for _, column := range []string{"email", "extra"} {
		notes := w.notes(t, "SELECT 1 FROM staff WHERE "+column+" = 'a'")
		require.Len(t, notes, 1)
		assert.NotContains(t, notes[0].Message, "example.com")
	}
}
