package sqltree_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/sqltext"
	"analyst/internal/sqltree"
)

var (
	lowerCase = sqltree.Translation{Syntax: sqltext.Syntax{Backticks: true, BackslashEscapes: true}, TextType: "char"}
	upperCase = sqltree.Translation{
		Syntax:    sqltext.Syntax{BackslashEscapes: true, DollarStrings: true},
		UpperCase: true, TextType: "varchar", OrdersRowNumbers: true,
	}
)

func roundTrip(t *testing.T, translation sqltree.Translation, sql string) string {
	back, err := translation.FromStandard(translation.ToStandard("SELECT "+sql), []string{"SELECT " + sql})
	require.NoError(t, err, translation.ToStandard(sql))
	return back[len("SELECT "):]
}

func TestAStatementComesBackWithItsMeaning(t *testing.T) {
	for sql, want := range map[string]string{
		"`Joined On`, o.Order FROM Shop.Orders o, user":         `"joined on", o."order" FROM Shop.Orders o, "user"`,
		"`rank`, rank() OVER () FROM t":                         `"rank", rank() OVER () FROM t`,
		`'it\'s', 'a\\', 'b\_', _utf8mb4'c'`:                    `'it''s', 'a\\', 'b\_', 'c'`,
		"CAST(a + 1 AS UNSIGNED INTEGER), CAST(b AS CHAR)":      "CAST(a + 1 AS unsigned integer), CAST(b AS char)",
		"CAST(CAST(a AS DECIMAL(10,2)) AS text)":                "CAST(CAST(a AS decimal(10, 2)) AS char)",
		"TIMESTAMP '2025-01-01 10:00:00'":                       "timestamp '2025-01-01 10:00:00'",
		"DATE '2025-01-01'":                                     "CAST('2025-01-01' AS date)",
		"date_sub(CURRENT_DATE(), INTERVAL weekday(d) + 7 DAY)": "date_sub(current_date, interval weekday(d) + 7 day)",
		"d - INTERVAL '1' MONTH, TIMESTAMPDIFF(DAY, a, b)":      "d - interval '1' month, timestampdiff(day, a, b)",
		"DATEDIFF(a, b), EXTRACT(YEAR FROM d)":                  "datediff(a, b), extract(year FROM d)",
		"LEFT(TRIM(a), 2), SUBSTRING(a, 1, 2)":                  "left(trim(a), 2), substring(a, 1, 2)",
		"IF(a && b, IFNULL(c, 0), 1)":                           "CASE WHEN a AND b THEN COALESCE(c, 0) ELSE 1 END",
		"GROUP_CONCAT(a ORDER BY a, b SEPARATOR ', ')":          "group_concat(a ORDER BY a, b separator ', ')",
		"a FROM t GROUP BY a, b WITH ROLLUP LIMIT 5, 10":        "a FROM t GROUP BY ROLLUP (a, b) LIMIT 10 OFFSET 5",
	} {
		assert.Equal(t, want, roundTrip(t, lowerCase, sql))
	}

	for sql, want := range map[string]string{
		`Id, "ID", "id", "Joined On", o.total`:      `"ID", "ID", "id", "Joined On", o.total`,
		`"ORDER", $$a\'$$`:                          `"ORDER", 'a\\'''`,
		"a::NUMBER(9, 2), TRY_CAST(a AS int)":       "CAST(a AS number(9, 2)), try_cast(a as int)",
		"DATEADD(day, -1, d), DATE_TRUNC(month, d)": "dateadd(day, -1, d), date_trunc('month', d)",
		"d + INTERVAL '1 day', COUNT_IF(a)":         "d + interval '1 day', count(CASE WHEN a THEN 1 END)",
		"row_number() OVER ()":                      "row_number() OVER (ORDER BY 1)",
	} {
		assert.Equal(t, want, roundTrip(t, upperCase, sql))
	}
}

func TestWhatHasNoStandardFormIsNotMisread(t *testing.T) {
	for _, sql := range []string{
		"SELECT a FROM t QUALIFY row_number() OVER (ORDER BY a) = 1", "SELECT a DIV 2", "SELECT v:path FROM t",
		"SELECT TOP 5 a FROM t", "SELECT 2024_total FROM t", "SELECT * EXCLUDE a FROM t", "SELECT 'open",
	} {
		_, err := sqltree.Parse(upperCase.ToStandard(sql))
		assert.Error(t, err, sql)
	}
}

func TestTheOriginsOfAnyEnginesColumnsAreRead(t *testing.T) {
	query, err := sqltree.ParseAny("SELECT IF(a, 4200, b) AS `the total` FROM t WHERE d > now() - INTERVAL 1 DAY")
	require.NoError(t, err)
	assert.Equal(t, []float64{4200}, query.Origins([]string{"the total"})[0].Constants)
}

func FuzzTranslation(f *testing.F) {
	f.Add("SELECT CAST(a AS char(2)), `b`::int, INTERVAL 1 DAY, group_concat(a SEPARATOR '?') FROM t LIMIT 1, 2")
	f.Add(`SELECT "f(?, ?"(1), extract(year FROM d), $$a$$, if(a, 'b\'', c) GROUP BY a WITH ROLLUP`)
	f.Fuzz(func(t *testing.T, sql string) {
		for _, translation := range []sqltree.Translation{lowerCase, upperCase} {
			if back, err := translation.FromStandard(translation.ToStandard(sql), nil); err == nil {
				assert.Less(t, len(back), 100+100*len(sql), "nothing may double at each level")
			}
		}
	})
}
