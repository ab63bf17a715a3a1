package sqltext_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/sqltext"
)

var everything = sqltext.Syntax{
	Backticks: true, BackslashEscapes: true, DollarStrings: true, LineComment: "#", DashesNeedSpace: true,
}

func scan(t *testing.T, sql string) sqltext.Tokens {
	tokens, err := everything.Scan(sql)
	require.NoError(t, err, sql)
	return tokens
}

func TestCommentsAreLeftOutAndLinesKept(t *testing.T) {
	for sql, want := range map[string]string{
		"a -- it's\nb":             "a \nb",
		"a # it's\nb":              "a \nb",
		"a/* it's\n*/b":            "a \nb",
		`'-- \' /*' "#" $$ ' $$ b`: `'-- \' /*' "#" $$ ' $$ b`,
		"1--1":                     "1- -1",
		"1--/**/'\n'":              "1- - '\n'",
		"\uFEFFa\u00A0b":           " a b",
	} {
		assert.Equal(t, want, scan(t, sql).String())
	}
}

func TestWhatCannotBeScannedSaysWhy(t *testing.T) {
	for sql, says := range map[string]string{
		`'a\'`: "quote is not closed", "$$ a": "quote is not closed", "/*/": "comment is not closed",
		"(a": ") is missing", "(a]": "] closes nothing", `\N`: "outside quotes", "‘a’": "outside quotes",
		"a$$ ' $$": "has $$", strings.Repeat("(", analyst.MaxSQLBytes): "too deeply",
	} {
		_, err := everything.Scan(sql)
		assert.ErrorContains(t, err, says, "%.20s", sql)
	}
}

func TestTablesAreFoundWhereverTheyStand(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT 1 FROM a x, s.b JOIN c.s.`d e` ON f(1, g), h WHERE i IN (j, k) ORDER BY l, m": "a s.b c.s.d e h",
		"SELECT extract(year FROM d), a IS DISTINCT FROM b, (SELECT 1 FROM t) FROM dual":      "t",
		"SELECT 1 FROM ((a JOIN b USING (c, d)), (SELECT e, f FROM g) h)":                     "a b g",
		"WITH a AS (TABLE a), b AS (SELECT 1 FROM a) SELECT 1 FROM B, s.b":                    "a s.b",
		"WITH RECURSIVE a (n) AS (SELECT n FROM a) SELECT 1 FROM a UNION SELECT x, y FROM z":  "z",
		"SELECT 1 FROM (WITH a AS (SELECT 1) TABLE a) x, a":                                   "a",
		"SELECT 1 FROM a, LATERAL flatten(b), unnest(c), TABLE(d(1)), (VALUES (e), (f))":      "a",
		"SELECT 1 FROM s.order, b": "s.order b",
	} {
		var names []string
		for _, table := range scan(t, sql).Tables() {
			var parts []string
			for _, part := range table {
				parts = append(parts, part.Name())
			}
			names = append(names, strings.Join(parts, "."))
		}
		assert.Equal(t, want, strings.Join(names, " "), sql)
	}
}

func TestALimitIsAddedOrLoweredButNeverRaised(t *testing.T) {
	for sql, want := range map[string]string{
		"SELECT a FROM (SELECT a LIMIT 900) ORDER BY a": "SELECT a FROM (SELECT a LIMIT 900) ORDER BY a\nLIMIT 100",
		"SELECT a LIMIT 900 OFFSET 800":                 "SELECT a LIMIT 100 OFFSET 800",
		"SELECT a LIMIT 800, 900":                       "SELECT a LIMIT 800, 100",
		"SELECT a FETCH FIRST 900 ROWS ONLY":            "SELECT a FETCH FIRST 100 ROWS ONLY",
		"SELECT TOP 900 a":                              "SELECT TOP 100 a",
	} {
		assert.Equal(t, want, scan(t, sql).Limited(100))
	}
	for _, sql := range []string{"SELECT a LIMIT 5", "SELECT a LIMIT ALL", "(SELECT a LIMIT 5)", "SELECT a OFFSET 5"} {
		assert.Equal(t, sql, scan(t, sql).Limited(100))
	}
}
