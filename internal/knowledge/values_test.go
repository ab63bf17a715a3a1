package knowledge_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/knowledge/contextfile"
	"analyst/internal/testing/testenv"
)

// lineOf returns the line of a briefing that describes a column.
func lineOf(t *testing.T, text, column string) string {
	_, rest, found := strings.Cut(text, "\n  "+column+" ")
	require.True(t, found, "%s is not in:\n%s", column, text)
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

const numbers = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 300) "

// music has a lookup table that was never analysed, as most are not.
const music = `
	CREATE TABLE track AS ` + numbers + `SELECT
		CASE WHEN n % 2 = 0 THEN 'mp3' ELSE 'aac' END AS format,
		CASE WHEN n < 3 THEN 'São Paulo' WHEN n < 5 THEN 'IT' ELSE 'Town ' || (n % 40) END AS studio,
		CASE WHEN n < 9 THEN '` + tooLong + `' ELSE 'short' END AS remark,
		CASE WHEN n < 9 THEN 'Quimby' ELSE 'Other' || (n % 30) END AS last_name FROM numbers;
	ANALYZE;
	CREATE TABLE genre AS ` + numbers + `SELECT n AS id, 'Music of kind ' || n AS genre FROM numbers WHERE n <= 25;
	CREATE TABLE agent AS ` + numbers + `SELECT 'Pat Doe' || n AS name FROM numbers WHERE n <= 25;
	CREATE TABLE crew AS ` + numbers + `SELECT 'Sam Roe' || n AS who, 'x' AS phone FROM numbers WHERE n <= 25;`

const tooLong = "a remark that runs on and on, for longer than any sample is allowed to be"

func TestTheBriefingShowsTheValuesThatMatter(t *testing.T) {
	t.Parallel()
	postgres, _ := testenv.Warehouse(t, music)
	for _, url := range []string{postgres, testenv.SQLite(t, music)} {
		catalog := catalogAt(t, url)
		text := brief(catalog, contextfile.Context{}, "How many tracks is it?")
		assert.Regexp(t, `all values: '(aac' 'mp3|mp3' 'aac)'$`, lineOf(t, text, "format"))
		assert.Contains(t, lineOf(t, text, "remark"), "e.g. 'short' (")
		assert.NotContains(t, lineOf(t, text, "studio"), "all values")
		assert.NotContains(t, text, "São Paulo")
		assert.NotContains(t, text, "'IT'")
		assert.Contains(t, lineOf(t, text, "genre"), "all values: ")
		assert.Equal(t, 25, strings.Count(text, "'Music of kind "))

		text = brief(catalog, contextfile.Context{}, "Which tracks of quimby are from sao paulo or IT?")
		assert.Regexp(t, `e.g. ('São Paulo' 'IT'|'IT' 'São Paulo').* of about 42 values`, lineOf(t, text, "studio"))
		for _, personal := range []string{"Quimby", "Pat Doe", "Sam Roe"} {
			assert.NotContains(t, text, personal)
		}
	}
}

func TestAListThatStatisticsMayHaveMissedIsNotCalledWhole(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, `
		CREATE TYPE mood AS ENUM ('glad', 'sad');
		CREATE TABLE small AS SELECT CASE WHEN n = 1 THEN 'rare' ELSE 's' || n % 4 END AS status FROM generate_series(1, 500) n;
		CREATE TABLE large AS SELECT 'k' || n % 2 AS kind, 'sad'::mood AS mood FROM generate_series(1, 31000) n;
		CREATE TABLE parts (part text) PARTITION BY LIST (part);
		CREATE TABLE part_a PARTITION OF parts FOR VALUES IN ('a');
		CREATE TABLE part_b PARTITION OF parts FOR VALUES IN ('b');
		INSERT INTO parts VALUES ('a'), ('a'), ('b'), ('b');
		ANALYZE small, large, part_a`)
	text := brief(catalogAt(t, reader), contextfile.Context{}, "")
	assert.Contains(t, lineOf(t, text, "status"), "(4 of about 5 values)")
	assert.Contains(t, lineOf(t, text, "kind"), "(there may be others)")
	assert.Contains(t, lineOf(t, text, "part"), "e.g. 'a' (there may be others)")
	assert.Contains(t, lineOf(t, text, "mood"), "all values: 'glad' 'sad'")
}

func TestALookupTableIsNotReadUnderRowSecurityOrALock(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, `
		CREATE TABLE guarded AS SELECT 'EMEA' AS area UNION SELECT 'APAC';
		ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
		CREATE POLICY emea ON guarded USING (area = 'EMEA');
		ANALYZE guarded;
		CREATE TABLE locked AS SELECT 'shut' AS door;
		CREATE TABLE unlocked AS SELECT 'open' AS gate`)
	holder, err := testenv.Pool(t, admin).Begin(t.Context())
	require.NoError(t, err)
	defer func() { require.NoError(t, holder.Rollback(t.Context())) }()
	_, err = holder.Exec(t.Context(), "LOCK locked")
	require.NoError(t, err)

	text := brief(catalogAt(t, reader), contextfile.Context{}, "emea or apac?")
	assert.Equal(t, "text", lineOf(t, text, "area"))
	assert.Equal(t, "text", lineOf(t, text, "door"))
	assert.Equal(t, "text, all values: 'open'", lineOf(t, text, "gate"))
}

func TestTheBriefingSaysWhatAColumnOfSQLiteHolds(t *testing.T) {
	t.Parallel()
	text := brief(catalogAt(t, testenv.SQLite(t, `
		CREATE TABLE event (at datetime, created_at integer, julian date, ymd date, mixed timestamp, us date, iso date,
			price real, size integer, birth_date date);
		INSERT INTO event VALUES
			(1735725600, 1735725600000, 2460676.5, 20250101, 1735725600, '1/2/2025', '2025-01-01', '$5', 1735725600, 315532800),
			(1738404000, 0, 2460676.5, 20250101, '2025-02-01', '1/2/2025', '2025-01-01', 7, 1735725600, 315532800)`,
	)), contextfile.Context{}, "")
	for column, want := range map[string]string{
		"at":         "holds numbers, not ISO text, such as 1738404000 (Unix seconds: compare datetime(at, 'unixepoch')), seen 2025-01-01 to 2025-02-01",
		"created_at": "(Unix milliseconds: compare datetime(created_at / 1000, 'unixepoch')), seen 2025-01-01",
		"julian":     "such as 2460676.5 (Julian days: compare datetime(julian))",
		"ymd":        "such as 20250101 (YYYYMMDD)",
		"mixed":      "holds both text and numbers",
		"us":         `holds text that is not an ISO date, such as "1/2/2025"`,
		"price":      `holds text among its numbers, such as "$5"`,
	} {
		assert.Contains(t, lineOf(t, text, column), want)
	}
	assert.Equal(t, "date, seen 2025-01-01", lineOf(t, text, "iso"))
	assert.Equal(t, "integer", lineOf(t, text, "size"))
	assert.NotRegexp(t, `\d`, lineOf(t, text, "birth_date"))
}
