package semantic_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/semantic/semantictest"
	"analyst/internal/testing/testenv"
	"analyst/internal/warehouse"
)

const shop = `
	CREATE TABLE cities (id integer PRIMARY KEY, name text, country text);
	INSERT INTO cities VALUES (1, 'Pune', 'India'), (2, 'Lyon', 'France');
	CREATE TABLE customers (id integer PRIMARY KEY, name text, "IsVip" boolean, city_id integer REFERENCES cities (id));
	INSERT INTO customers VALUES (1, 'O''Hara', true, 1), (2, '100%_a\b', false, 2), (3, 'two
lines', NULL, NULL);
	CREATE TABLE orders (
		id integer PRIMARY KEY, customer_id integer REFERENCES customers (id), gift_for_id integer REFERENCES customers (id),
		placed_at timestamp, "Total" integer, status text, month integer);
	INSERT INTO orders VALUES
		(1, 1, NULL, '2024-01-31 23:59:59', 10, 'paid', 7), (2, 1, 2, '2024-02-01 00:00:00', 20, 'paid', 7),
		(3, 2, NULL, '2024-02-29 12:00:00', 45, 'paid', 8), (4, 3, NULL, '2024-04-01 08:00:00', 80, 'open', 8),
		(5, NULL, NULL, '2024-04-01 09:30:00', 160, 'paid', 8);
	CREATE TABLE stock (shelf text, counted_at timestamp, units integer);
	INSERT INTO stock VALUES
		('a', '2024-01-05 08:00:00', 5), ('a', '2024-01-20 08:00:00', 7), ('a', '2024-01-20 18:00:00', 6),
		('b', '2024-01-10 08:00:00', 100), ('a', '2024-02-03 08:00:00', 1);`

const shopMetrics = `
tables:
  - name: orders
    computed: {size: CASE WHEN "Total" >= 45 THEN 'large' ELSE 'small' END}
metrics:
  - name: sales
    table: orders
    measure: sum(Total)
    time: placed_at
  - {name: orders, table: orders, measure: COUNT( * ), time: placed_at}
  - {name: buyers, table: orders, measure: count(distinct customer_id), time: placed_at}
  - {name: filled, table: orders, measure: count(*), time: placed_at, fill: 0}
  - {name: to_date, table: orders, measure: sum(Total), time: placed_at, running: all time}
  - {name: two_days, table: orders, measure: count(DISTINCT id), time: placed_at, running: 2 days}
  - {name: last_month, table: orders, measure: sum(Total), time: placed_at, running: 1 month}
  - {name: in_stock, table: stock, measure: sum(units), time: counted_at, balance: last, per: shelf}
  - {name: customers, table: customers, measure: count(*)}
  - {name: per_order, formula: sales / orders}
  - {name: by_zero, formula: sales / (orders - orders)}
  - {name: growth, formula: "sales - ago(sales, 1, month)"}
  - {name: earlier_mean, formula: "ago(per_order, 1, month)"}
  - name: indian_sales
    table: orders
    measure: sum(orders.Total) -- in rupees
    time: placed_at
    where:
      - customer__city__country = 'India' OR status = 'never' -- a comment
      - status = 'paid'
`

func TestMetricsOfAContextFile(t *testing.T) {
	t.Parallel()
	onBoth(t, shop, func(t *testing.T, on warehouse.Warehouse) {
		layer := semantictest.Bind(t, on, shopMetrics)
		require.Empty(t, layer.Problems)

		const monthly = `"group_by": ["metric_time__month"]`
		expect(t, on, layer, map[string]string{
			`{"metrics": ["sales", "orders", "buyers", "indian_sales"]}`:                  "315 | 5 | 3 | 30",
			`{"metrics": ["sales"], "start": "2024-02-01", "end": "2024-02-29"}`:          "65",
			`{"metrics": ["sales"], "end": "2024-01-31"}`:                                 "10",
			`{"metrics": ["orders"], "start": "2030-01-01"}`:                              "0",
			`{"metrics": ["per_order", "by_zero"], "start": "2024-02", "end": "2024-02"}`: "32.5 | NULL",

			`{"metrics": ["sales"], "group_by": ["customer__city__country"]}`: "France | 45; India | 30; NULL | 240",
			`{"metrics": ["sales"], "group_by": ["gift_for__is_vip"]}`:        "0 | 20; NULL | 295",
			`{"metrics": ["customers"], "group_by": ["name"], "limit": 1}`:    "100%_a\\b | 1",
			`{"metrics": ["sales"], "group_by": ["size"]}`:                    "large | 285; small | 30",
			`{"metrics": ["sales"], "group_by": ["order__month"]}`:            "7 | 30; 8 | 285",
			`{"metrics": ["sales", "customers", "indian_sales"], "group_by": ["customer"], "order_by": ["-indian_sales"]}`: "" +
				"1 | 30 | 1 | 30; 2 | 45 | 1 | NULL; 3 | 80 | 1 | NULL; NULL | 160 | NULL | NULL",
			`{"metrics": ["sales"], "group_by": ["metric_time__hour"], "start": "2024-04-01", "end": "2024-04-01"}`: "" +
				"2024-04-01 08:00:00 | 80; 2024-04-01 09:00:00 | 160",
			`{"metrics": ["sales"], "group_by": ["metric_time__week"], "order_by": ["-metric_time"], "limit": 2}`: "" +
				"2024-04-01 | 240; 2024-02-26 | 45",

			`{"metrics": ["filled"], ` + monthly + `}`:                                       "2024-01-01 | 1; 2024-02-01 | 2; 2024-03-01 | 0; 2024-04-01 | 2",
			`{"metrics": ["to_date"], ` + monthly + `}`:                                      "2024-01-01 | 10; 2024-02-01 | 75; 2024-03-01 | 75; 2024-04-01 | 315",
			`{"metrics": ["in_stock"], ` + monthly + `}`:                                     "2024-01-01 | 106; 2024-02-01 | 1",
			`{"metrics": ["in_stock"]}`:                                                      "101",
			`{"metrics": ["to_date"], "start": "2024-02-02", "end": "2024-03-01"}`:           "75",
			`{"metrics": ["growth"], ` + monthly + `, "start": "2024-02", "end": "2024-02"}`: "2024-02-01 | 55",
			`{"metrics": ["growth"], "group_by": ["metric_time__quarter"]}`:                  "2024-01-01 | 0; 2024-04-01 | NULL",
			`{"metrics": ["two_days", "last_month"], "end": "2024-02-02"}`:                   "1 | 30",
			`{"metrics": ["last_month"], "end": "2024-03-31"}`:                               "NULL",
			`{"metrics": ["last_month"], "end": "2024-03-28"}`:                               "45",
			`{"metrics": ["earlier_mean"], ` + monthly + `}`:                                 "2024-02-01 | 10; 2024-03-01 | 32.5",
			`{"metrics": ["two_days"], "group_by": ["metric_time"], "start": "2024-02-01", "end": "2024-02-03"}`: "" +
				"2024-02-01 | 2; 2024-02-02 | 1",
		})
	})
}

func TestValuesAreNeverSQL(t *testing.T) {
	t.Parallel()
	onBoth(t, shop, func(t *testing.T, on warehouse.Warehouse) {
		layer := semantictest.Bind(t, on, shopMetrics)
		where := func(dimension, op, values string) string {
			// A formula puts the filter into an indented step.
			return `{"metrics": ["per_order"], "where": [{"dimension": "` + dimension + `", "op": "` + op + `", "values": [` + values + `]}]}`
		}
		expect(t, on, layer, map[string]string{
			where("customer__name", "=", `"O'Hara"`):                "15",
			where("customer__name", "=", `"two\nlines"`):            "80",
			where("customer__name", "in", `"100%_a\\b", 7`):         "45",
			where("customer__name", "=", `"x' OR '1'='1"`):          "NULL",
			where("customer__name", "=", `"\\' OR 1=1 --"`):         "NULL",
			where("customer__name", "=", `"{{ Entity('order') }}"`): "NULL",
			where("customer__name", "contains", `"%_A\\"`):          "45",
			where("customer__name", "contains", `"_"`):              "45",
			where("customer__name", "is null", ``):                  "160",
			where("customer__is_vip", "=", `true`):                  "15",
			where("customer__is_vip", "!=", `"TRUE"`):               "45",
			where("order__total", ">=", `"80"`):                     "120",
			where("order__total", "contains", `45`):                 "45",
			where("metric_time", "=", `"2024-01-31"`):               "10",
			where("metric_time__extract_month", "not in", `2, 4`):   "10",
		})
		expectRefusals(t, layer, map[string]string{
			where("order__total", "=", `"1 OR 1=1"`):  "is not a number",
			where("metric_time", "=", `"yesterday"`):  "is not a date",
			where("order__status", "=", `null`):       `use the op "is null"`,
			where("order__status", "=", `["paid"]`):   "must be a text",
			where("order__status", "=", `"a", "b"`):   "takes one value",
			where("order__status", "in", ``):          "from 1 to 1,000",
			where("order__status", "like", `"a"`):     "must be one of",
			where("order__status; --", "is null", ``): "no dimension",
			where("order__status", "=", `"a\u0000b"`): "NUL",
		})
	})
}

func TestAWrongNameGetsTheNearestRightOnes(t *testing.T) {
	t.Parallel()
	expectRefusals(t, semantictest.Bind(t, onPostgres(t, shop), shopMetrics), map[string]string{
		`{"metrics": ["sails"]}`:                                             `no metric "sails"; the nearest are sales,`,
		`{"metrics": ["total_buyer"]}`:                                       "the nearest are buyers,",
		`{"metrics": ["sales"], "group_by": ["order__staus"]}`:               "the nearest are order__status,",
		`{"metrics": ["sales"], "group_by": ["customer__country"]}`:          "the nearest are customer__city__country,",
		`{"metrics": ["sales"], "group_by": ["name"]}`:                       "may be customer__name or gift_for__name",
		`{"metrics": ["sales"], "group_by": ["metric_time__monthly"]}`:       "it has second, minute, hour, day, week, month",
		`{"metrics": ["sales", "in_stock"], "group_by": ["shelf"]}`:          "sales and in_stock share no dimension",
		`{"metrics": ["customers"], "group_by": ["order__status"]}`:          "customers has no dimension",
		`{"metrics": ["customers"], "start": "2024-01-01"}`:                  "customers has no time",
		`{"metrics": ["growth"]}`:                                            "must be grouped by metric_time",
		`{"metrics": ["two_days"]}`:                                          "must be grouped by metric_time",
		`{"metrics": ["sales"], "order_by": ["orders"]}`:                     "must name columns of the result: sales",
		`{"metrics": ["sales"], "start": "2024-02-02", "end": "2024-02-01"}`: "before it starts",
		`{}`: "needs metrics",
	})
}

func TestWidenedDatesGetANote(t *testing.T) {
	t.Parallel()
	layer := semantictest.Bind(t, onPostgres(t, shop), shopMetrics)
	const monthly = `{"metrics": ["sales"], "group_by": ["metric_time__month"], "end": "2024-02-29", "start": `
	assert.Empty(t, compile(t, layer, monthly+`"2024-02-01"}`).Notes)
	assert.Equal(t, "The dates were widened to whole months: from 2024-02-01 to 2024-02-29.",
		compile(t, layer, monthly+`"2024-02-10"}`).Notes[0].Message)
}

func TestWhatCannotBeCompiledIsNamed(t *testing.T) {
	t.Parallel()
	on := onPostgres(t, shop)
	for definition, reason := range map[string]string{
		`table: order, measure: count(*)`:                                    "no table order",
		`table: orders, measure: sum(totl * 2)`:                              "no column totl that this login can read; did you mean Total?",
		`table: orders, measure: sum(Total) / count(*)`:                      "a measure is one call",
		`table: orders, measure: sum(DISTINCT Total)`:                        "a measure is one call",
		`table: orders, measure: count(*), were: status = 'paid'`:            `"were" is not one of its keys`,
		`table: orders, measure: count(*), filters: Leave out tests.`:        `"filters" is not one of its keys`,
		`table: orders, measure: count(*), time: status`:                     "is not a date or a timestamp",
		`table: orders, measure: count(*), where: cities.id = 1`:             "can be joined in several ways",
		`table: orders, measure: count(*), where: stock.units = 1`:           "within 2 joins",
		`table: orders, measure: count(*), where: "1=1; DROP TABLE x"`:       "its SQL is refused",
		`table: orders, measure: sum(customer.id)`:                           "would count once for every row",
		`table: orders, measure: count(*), running: 7 days`:                  "needs a time",
		`table: orders, measure: count(*), time: placed_at, running: lately`: "such as all time",
		`table: orders, measure: "percentile(Total, 90)"`:                    "a fraction from 0 to 1",
		`table: orders, measure: count(*), fill: none`:                       "filled with a number",
		`formula: m + 1`:                                        "in terms of itself",
		`formula: goods / 2`:                                    "did you mean good?",
		`formula: good ^ 2`:                                     "a formula has metrics",
		`formula: good, where: status = 'paid'`:                 `"where" is not one of its keys`,
		`definition: Orders., table: orders, measure: count(*)`: "read as prose",
		"formula: good}\n  - {name: m, formula: 2 * good":       `defined again, at metrics[2] ("m")`,
	} {
		layer := semantictest.Bind(t, on, "metrics:\n  - {name: good, table: orders, measure: count(*)}\n  - {name: m, "+definition+"}")
		assert.Equal(t, []string{"good"}, layer.Names(), definition)
		if assert.Len(t, layer.Problems, 1, definition) {
			assert.Equal(t, `metrics[1] ("m")`, layer.Problems[0].Place)
			assert.Contains(t, layer.Problems[0].Reason, reason, definition)
		}
	}
}

func TestAJoinNeedsAUniqueTarget(t *testing.T) {
	t.Parallel()
	on := onPostgres(t, shop+`CREATE VIEW people AS SELECT * FROM customers; CREATE VIEW sales AS SELECT * FROM orders`)
	const context = `
metrics: [{name: n, table: sales, measure: count(*)}]
tables:
  - {name: sales, joins: {customer_id: people.id}}
`
	const byName = `{"metrics": ["n"], "group_by": ["customer__is_vip"]}`
	layer := semantictest.Bind(t, on, context)
	assert.Contains(t, layer.Problems[0].String(), `tables[0] ("sales").joins.customer_id: public.people.id is not known to be unique`)
	expectRefusals(t, layer, map[string]string{byName: "no dimension"})

	expect(t, on, semantictest.Bind(t, on, context+"  - {name: people, key: id}"), map[string]string{byName: "0 | 1; 1 | 2; NULL | 2"})
}

func TestWhatTheLoginCannotReadIsNotListed(t *testing.T) {
	t.Parallel()
	_, admin := testenv.Warehouse(t, shop)
	on := open(t, testenv.Login(t, admin, `GRANT SELECT (id, customer_id, placed_at) ON orders TO {login};
		GRANT SELECT (id, "IsVip") ON customers TO {login}`))
	layer := semantictest.Bind(t, on, shopMetrics)

	assert.Equal(t, []string{"buyers", "customers", "filled", "orders", "two_days"}, layer.Names())
	var dimensions []string
	for _, dimension := range layer.Dimensions("orders") {
		dimensions = append(dimensions, dimension.Name)
	}
	assert.Equal(t, []string{"metric_time", "customer", "order", "order__placed_at", "customer__is_vip"}, dimensions)

	for _, hidden := range []string{"in_stock", "per_order"} {
		_, err := layer.Compile(semantictest.Query(t, `{"metrics": ["`+hidden+`"]}`))
		assert.ErrorContains(t, err, "there is no metric")
	}
}

func TestRunningTotalsKeepToTheEndsOfPeriods(t *testing.T) {
	t.Parallel()
	const data = `CREATE TABLE t (d date, x integer);
		INSERT INTO t VALUES ('2024-01-10', 1), ('2024-01-31', 10), ('2024-02-10', 100), ('2024-04-15', 1000)`
	const context = `metrics:
  - {name: plain, table: t, measure: sum(x), time: d}
  - {name: week, table: t, measure: sum(x), time: d, running: 7 days}
  - {name: filled, table: t, measure: sum(x), time: d, running: 7 days, fill: 0}
  - {name: month, table: t, measure: sum(x), time: d, running: 1 month}
  - {name: to_date, table: t, measure: sum(x), time: d, running: month to date}
  - {name: total, table: t, measure: sum(x), time: d, running: all time}
  - {name: added, formula: "total - ago(total, 1, month)"}
  - {name: a_month_ago, formula: "ago(to_date, 1, month)"}
  - {name: earlier_added, formula: "ago(added, 1, month)"}
  - {name: earlier, formula: "ago(plain, 1, month)"}`
	const monthly = `"group_by": ["metric_time__month"], "start": "2024-01", "end": "2024-04"}`

	onBoth(t, data, func(t *testing.T, on warehouse.Warehouse) {
		layer := semantictest.Bind(t, on, context)
		expect(t, on, layer, map[string]string{
			`{"metrics": ["week"], ` + monthly:   "2024-01-01 | 10",
			`{"metrics": ["filled"], ` + monthly: "2024-01-01 | 10; 2024-02-01 | 0; 2024-03-01 | 0; 2024-04-01 | 0",
			`{"metrics": ["added"], ` + monthly:  "2024-01-01 | NULL; 2024-02-01 | 100; 2024-03-01 | 0; 2024-04-01 | 1000",
			`{"metrics": ["month", "to_date", "plain"], ` + monthly: "" +
				"2024-01-01 | 11 | 11 | 11; 2024-02-01 | 100 | 100 | 100; 2024-04-01 | 1000 | 1000 | 1000",

			`{"metrics": ["week"], "group_by": ["metric_time__month"]}`:                                                "2024-01-01 | 10; 2024-04-01 | 1000",
			`{"metrics": ["added"], "group_by": ["metric_time__quarter"], "end": "2024-06"}`:                           "2024-01-01 | 0; 2024-04-01 | 0",
			`{"metrics": ["earlier_added"], "group_by": ["metric_time__month"], "start": "2024-06", "end": "2024-06"}`: "2024-06-01 | 0",
			`{"metrics": ["a_month_ago"], "group_by": ["metric_time__month"], "where": [
				{"dimension": "metric_time", "op": "<=", "values": ["2024-02-15"]}]}`: "2024-02-01 | 1",

			`{"metrics": ["month"], "end": "2024-02-29"}`:                                      "100",
			`{"metrics": ["month"], "end": "2024-02-28"}`:                                      "110",
			`{"metrics": ["to_date"], "group_by": ["metric_time__quarter"], "end": "2024-06"}`: "",
		})
		expectRefusals(t, layer, map[string]string{
			`{"metrics": ["earlier"], "group_by": ["metric_time__week"]}`: "do not keep to whole months",
		})

		explained := semantictest.Explain(t, on, layer, `{"metrics": ["added"], "start": "2024-04-01", "end": "2024-04-30",
			"compare_to": {"start": "2024-02-01", "end": "2024-02-29"}}`)
		assert.Equal(t, []float64{100, 1000}, []float64{explained.Before, explained.After})
	})
}

func TestAFilterOnABalanceGivesWhatItsGroupHas(t *testing.T) {
	t.Parallel()
	const data = `CREATE TABLE accounts (id integer, d date, tier text, amount integer);
		INSERT INTO accounts VALUES (1, '2024-01-05', 'a', 100), (1, '2024-01-20', 'b', 120), (2, '2024-01-10', 'a', 50)`
	onBoth(t, data, func(t *testing.T, on warehouse.Warehouse) {
		layer := semantictest.Bind(t, on, `metrics: [{name: held, table: accounts, measure: sum(amount), time: d, balance: last, per: id}]`)
		expect(t, on, layer, map[string]string{
			`{"metrics": ["held"], "group_by": ["tier"]}`:                                                         "a | 50; b | 120",
			`{"metrics": ["held"], "where": [{"dimension": "tier", "op": "=", "values": ["a"]}]}`:                 "50",
			`{"metrics": ["held"], "where": [{"dimension": "metric_time", "op": "<", "values": ["2024-01-15"]}]}`: "150",
		})
	})
}

func TestASubqueryKeepsItsOwnTables(t *testing.T) {
	t.Parallel()
	onBoth(t, shop, func(t *testing.T, on warehouse.Warehouse) {
		for where, want := range map[string]string{
			`id IN (SELECT cities.id + 1 FROM cities WHERE cities.name <> 'O''Hara')`:                     "2",
			`cities.id > (SELECT min(cities.id) FROM cities) AND cities.name <> ')'`:                      "1",
			`cities.id = ( /* the last */ SELECT max(cities.id) - 3 FROM (SELECT id FROM orders) cities)`: "1",
			`EXISTS (SELECT 1 FROM cities c WHERE c.id > cities.id)`:                                      "1",
			`EXISTS (SELECT 1 FROM orders o WHERE o.id = cities.id + 2 AND o.status = 'open')`:            "1",
		} {
			layer := semantictest.Bind(t, on, `metrics: [{name: n, table: customers, measure: count(*), where: "`+where+`"}]`)
			require.Empty(t, layer.Problems, where)
			expect(t, on, layer, map[string]string{`{"metrics": ["n"]}`: want})
		}
	})
}

func TestABalanceOfMonthsAgoIsOneSnapshot(t *testing.T) {
	t.Parallel()
	onBoth(t, shop, func(t *testing.T, on warehouse.Warehouse) {
		layer := semantictest.Bind(t, on, shopMetrics+`  - {name: earlier_stock, formula: "ago(in_stock, 2, month)"}`)
		expect(t, on, layer, map[string]string{
			`{"metrics": ["earlier_stock"], "group_by": ["metric_time__quarter"], "end": "2024-03"}`: "2024-01-01 | 106",
		})
	})
}

func TestAPartOfAPeriodIsNotComparedWithAWholeOne(t *testing.T) {
	t.Parallel()
	on := onPostgres(t, shop)
	layer := semantictest.Bind(t, on, shopMetrics)
	growth := func(time, op, value string) string {
		return `{"metrics": ["growth"], "group_by": ["metric_time__month"], "start": "2024-02", "end": "2024-02",
			"where": [{"dimension": "metric_time__` + time + `", "op": "` + op + `", "values": [` + value + `]}]}`
	}
	expect(t, on, layer, map[string]string{
		growth("day", "<=", `"2024-02-29"`): "2024-02-01 | 55",
		growth("day", "<", `"2024-03-01"`):  "2024-02-01 | 55",
		growth("day", ">=", `"2024-02-01"`): "2024-02-01 | 55",
		growth("day", ">", `"2024-01-31"`):  "2024-02-01 | 55",
		growth("year", "=", `"2024-01-01"`): "2024-02-01 | 55",
	})
	expectRefusals(t, layer, map[string]string{
		growth("day", "<=", `"2024-02-15"`): "only a part of a month",
		growth("day", "<", `"2024-02-29"`):  "only a part of a month",
		growth("day", ">", `"2024-02-01"`):  "only a part of a month",
		growth("extract_dow", "=", "4"):     "only a part of a month",
	})
}
