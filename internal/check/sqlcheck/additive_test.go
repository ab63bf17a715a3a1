package sqlcheck_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/check/sqlcheck"
	"analyst/internal/testing/testenv"
)

// The same hundred people come on each of fourteen days. Each stays in one region.
const logins = `
	CREATE TABLE login AS WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 1399)
	SELECT i AS id, i % 100 AS person, i % 2 AS region, i / 100 AS day, 1 + i % 7 AS cents,
		CASE WHEN i < 700 THEN 'before' ELSE 'after' END AS period FROM n`

func byDay(measure string) string {
	return "SELECT period, " + measure + " AS value, day FROM login GROUP BY period, day ORDER BY day"
}

func half(period, measure, by string) string {
	return "SELECT '" + period + "' AS period, " + measure + " AS value, " + by + " AS part FROM login WHERE period = '" +
		period + "' GROUP BY 3"
}

func TestOnlyWhatAddsUpMayBeAdded(t *testing.T) {
	t.Parallel()
	const people, wrong = "count(DISTINCT person)", "add up to 700, but the true count is 100"
	cases := map[string]string{
		byDay(people):                          wrong,
		byDay("coalesce(" + people + ", 0)"):   wrong,
		byDay("avg(cents)"):                    "an average or a ratio",
		byDay("round(avg(cents), 2)"):          "an average or a ratio",
		byDay("1.0 * sum(cents) / count(*)"):   "an average or a ratio",
		byDay("sum(cents) / nullif(day, 0.0)"): "an average or a ratio",
		byDay("max(cents)"):                    "a maximum",
		byDay("sum(sum(cents)) OVER ()"):       "a window",

		"WITH d AS (" + byDay(people) + ") SELECT * FROM d":                                     "in a subquery",
		"WITH d AS (" + byDay(people) + ") SELECT period, sum(value), day FROM d GROUP BY 1, 3": "in a subquery",
		"WITH d AS (" + byDay("avg(cents)") + ") SELECT period, value, day FROM d":              "an average or a ratio",
		byDay("count(DISTINCT id)") + " LIMIT 10":                                               "could not be checked",
		half("before", people, "day") + " UNION ALL " + half("after", people, "day"):            wrong,
		half("before", people, "region") + " UNION ALL " + half("before", people, "region"):     "could not be checked",

		half("before", people, "region") + " UNION ALL " + half("after", people, "region"): "",
		"SELECT period, " + people + " FROM login GROUP BY 1":                              "",
		"SELECT period, avg(cents) FROM login GROUP BY 1":                                  "",

		"SELECT period, count(*), day FROM (SELECT DISTINCT period, day, person FROM login) d GROUP BY 1, 3": "",
		"SELECT period, sum(top), day FROM (SELECT period, day, max(cents) AS top FROM login GROUP BY 1, 2, id) d " +
			"GROUP BY 1, 3": "",

		byDay("count(DISTINCT id)"):                                               "",
		byDay("sum(cents) / 100.0"):                                               "",
		byDay("sum(cents / (1.0 + day))"):                                         "",
		byDay("count(*) - sum(region)"):                                           "",
		byDay("sum(cents) / CASE WHEN period = 'before' THEN 31.0 ELSE 30.0 END"): "",
	}

	reader, _ := testenv.Warehouse(t, logins)
	for _, w := range []checked{open(t, reader), open(t, testenv.SQLite(t, logins))} {
		for sql, says := range cases {
			note := sqlcheck.CheckAdditive(t.Context(), w.run(t, sql), w.sources(w), 0, []int{1})
			if says == "" {
				assert.Nil(t, note, sql)
			} else if assert.NotNil(t, note, sql) {
				assert.Contains(t, note.Message, says, sql)
			}
		}
	}
}

func TestRowsThatCannotBeShownToAddUpAreNotAdded(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, logins)
	w, file := open(t, reader), open(t, testenv.SQLite(t, logins))
	why := func(w checked, probes sqlcheck.Warehouse, sql string, measures ...int) string {
		note := sqlcheck.CheckAdditive(t.Context(), w.run(t, sql), w.sources(probes), 0, measures)
		require.NotNil(t, note, sql)
		return note.Message
	}

	assert.Contains(t, why(w, tooSlow{}, byDay("count(DISTINCT id)"), 1), "could not be checked")
	assert.Contains(t, why(w, w, "SELECT period, count(*), day FROM login GROUP BY period, ROLLUP (day)", 1), "subtotals")
	assert.Contains(t, why(w, w, "SELECT period, count(*), count(DISTINCT person) AS base FROM login GROUP BY 1, day", 1, 2),
		"`base` is a distinct count")
	assert.Contains(t, why(file, file, "SELECT period, avg(cents) FROM login WHERE period GLOB '*' GROUP BY 1, day", 1),
		"cannot read it")
}
