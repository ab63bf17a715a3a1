package duckdb_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/sandbox"
	"analyst/internal/warehouse"
	"analyst/internal/warehouse/duckdb"
)

func (c client) tableNames() (names []string) {
	tables, err := c.Catalog(c.t.Context())
	require.NoError(c.t, err)
	for _, table := range tables {
		names = append(names, table.Name)
	}
	return names
}

func TestAFolderOfEveryFormat(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "Q1 [final] 100%")
	require.NoError(t, os.Mkdir(folder, 0o700))
	for name, content := range map[string]string{
		"Sales (2025).CSV": "region,amount\nNorth,1.5\n",
		"tabs.tsv":         "region\tamount\nNorth\t1.5\n",
		"list.json":        "\ufeff" + `[{"region": "North", "amount": 1.5}]`,
		"lines.jsonl":      `{"region": "North", "amount": 1.5}` + "\n",
		"answer.json":      `{"page": 1, "data": [{"region": "North", "amount": 1.5}]}`,
		"tabs.json":        `[{"region": "North", "amount": 1.5}]`,
		"old.xls":          "\xd0\xcf\x11\xe0",
		"~$book.xlsx":      "open in Excel",
		"README.md":        "Not data.",
	} {
		writeFile(t, folder, name, content)
	}
	made := filepath.Join(t.TempDir(), "columns.parquet")
	createDatabase(t, fmt.Sprintf("COPY (SELECT 'North' AS region, 1.5 AS amount) TO '%s'", made))
	require.NoError(t, os.Rename(made, filepath.Join(folder, "columns.parquet")))
	book := excelize.NewFile()
	for _, sheet := range []string{"Plan", "Actual 2025"} {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow(sheet, "A1", &[]any{"region", "amount"}))
		require.NoError(t, book.SetSheetRow(sheet, "A2", &[]any{"North", 1.5}))
	}
	require.NoError(t, book.SaveAs(filepath.Join(folder, "book.xlsx")))

	w := open(t, "file://"+folder)
	readable := []string{
		"answer", "book_actual_2025", "book_plan", "columns", "lines", "list", "sales_2025", "tabs", "tabs_2",
	}
	assert.ElementsMatch(t, append(readable, "old"), w.tableNames())
	for _, name := range readable {
		assert.Equal(t, `[["North","1.5"]]`, w.rows(`SELECT * FROM main."`+name+`"`), name)
	}
	assert.ErrorContains(t, w.try("FROM old").Error, "save it as .xlsx")
	assert.ErrorContains(t, w.try("FROM sales").Error, "The tables are: answer, book_actual_2025")
	assert.Equal(t, analyst.CodeQueryRefused, analyst.CodeOf(w.try("FROM '"+folder+"/tabs.tsv'").Error))
}

func TestAFileIsImportedOnceAndAgainWhenItChanges(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, folder, "a.csv", "n\n1\n")
	changing := writeFile(t, folder, "b.csv", "n\n1\n")
	config := configFor(t, "file://"+folder)
	imports := func() []string {
		found, err := filepath.Glob(filepath.Join(config.Local.Imports, "*.duckdb"))
		require.NoError(t, err)
		return found
	}
	assert.Equal(t, `[["1","1"]]`, openWith(t, config).rows("FROM a, b"))
	first := imports()

	later := openWith(t, config)
	assert.Equal(t, `[["1","1"]]`, later.rows("FROM a, b"))
	assert.Equal(t, first, imports())

	writeFile(t, folder, "b.csv", "n\n22\n")
	assert.Equal(t, `[["1","22"]]`, later.rows("FROM a, b"))
	assert.Len(t, imports(), 2)
	assert.Len(t, intersect(first, imports()), 1, "only the changed file is imported")

	require.NoError(t, os.Remove(changing))
	assert.Equal(t, []string{"a"}, later.tableNames())
	require.NoError(t, openWith(t, config).Check(t.Context()))
	assert.Len(t, imports(), 1, "no copy of a deleted file stays")
}

func intersect(a, b []string) (both []string) {
	for _, item := range a {
		if slices.Contains(b, item) {
			both = append(both, item)
		}
	}
	return both
}

func TestEverybodyIsToldHowAFileWasRead(t *testing.T) {
	t.Parallel()
	config := configFor(t, "file://"+writeFile(t, t.TempDir(), "sales.csv",
		"Sales in EUR\n\nday;amount;units\n01/02/2025;1.5;3\n03/04/2025;2.5;about 4\nTotal;4;\n"))
	var told []string
	config.Local.TellsRemarks = true
	config.Local.Tell = func(line string) { told = append(told, line) }
	w := openWith(t, config)

	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	for _, says := range []string{"Sales in EUR", `line 6, "Total 4"`, "semicolons", `"about 4" in line 5`, "either the day or the month"} {
		assert.Contains(t, tables[0].Description, says)
		assert.Contains(t, strings.Join(told, "\n"), says)
	}

	assert.Equal(t, `[["4.0"]]`, w.rows("SELECT sum(amount) FROM sales"))
	assert.Empty(t, w.try("SELECT sum(amount) FROM sales").Notes)
	assert.ErrorContains(t, w.try("SELECT sum(units) FROM sales").Error, `"about 4" in line 5 is not a number`)
	notes := w.try("SELECT max(day) FROM sales").Notes
	require.Len(t, notes, 1)
	assert.Equal(t, duckdb.FileReading, notes[0].Code)
	assert.Len(t, w.try("SELECT * FROM sales").Notes, 2)
}

func TestRemarksQuoteNoPersonalData(t *testing.T) {
	t.Parallel()
	w := open(t, "file://"+writeFile(t, t.TempDir(), "staff.csv",
		"last_name,phone,birth_date,zone\nAdams,+4930123456,18.02.1962,007\nADAMS,+4930123457,19.09.1947,008\n"))
	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	described := fmt.Sprint(tables[0], w.Warehouse.(warehouse.Cautioner).Cautions(t.Context()))
	assert.NotRegexp(t, "(?i)adams|4930|1962|1947", described)
	assert.Contains(t, described, `last_name has both "…" and "…"`)
	assert.Contains(t, described, `codes such as "007"`)
}

func TestASmallFileCannotFillTheDisk(t *testing.T) {
	t.Parallel()
	pool, folder := sandbox.NewPool(budget.ForWorker(2<<30)), t.TempDir()
	defer pool.Close()
	child, err := pool.Borrow(t.Context(), sandbox.Database{})
	require.NoError(t, err)
	defer child.Return()
	_, err = child.Import(t.Context(), sandbox.Import{
		Source: writeFile(t, folder, "t.csv", "a"+strings.Repeat(",a", 999)+strings.Repeat("\n1,2", 2000)),
		Target: filepath.Join(folder, "t.duckdb"), Name: "t", MaxBytes: 1 << 20, QuickFrom: 1 << 20,
	}, func(string) {})
	assert.ErrorContains(t, err, "unpacks to more than the limit of 1 MB")
}

func TestAFileThatGivesNoTableNamesTheCause(t *testing.T) {
	t.Parallel()
	for name, file := range map[string][2]string{
		"empty.csv":   {"", "it is empty"},
		"blank.csv":   {"\n,,\n", "it has no rows"},
		"page.xls":    {"<html><table>", "web page"},
		"cut.xlsx":    {"PK\x03\x04", "damaged"},
		"cut.json":    {`[{"a": 1}, {"a"`, "Malformed JSON"},
		"cut.parquet": {"PAR1", "cut.parquet"},
		"shifted.csv": {"a,b\nx,1\ny,1,234\n", "line 3 has 3 fields"},
	} {
		err := open(t, "file://"+writeFile(t, t.TempDir(), name, file[0])).Check(t.Context())
		assert.Equal(t, analyst.CodeWarehouseLoginRefused, analyst.CodeOf(err), name)
		assert.ErrorContains(t, err, file[1], name)
	}
}

func TestAFilesNameDoesNotPassToAnotherInSilence(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, folder, "broken.csv", "day,n\n1,100\n2,200,5,x\n")
	writeFile(t, folder, "broken.json", `[{"n": 7}]`)
	writeFile(t, folder, "sales.csv", "Secret title\n\nday,n\n1,100\n")
	writeFile(t, folder, "sales.json", `[{"n": 7}]`)
	config := configFor(t, "file://"+folder)
	var told strings.Builder
	config.Local.Tell = func(line string) { told.WriteString(line) }
	w := openWith(t, config)

	failure := w.try("SELECT sum(n) FROM broken").Error
	require.NotNil(t, failure)
	assert.Contains(t, failure.Message, "broken.csv")
	notes := w.try("SELECT sum(n) FROM sales").Notes
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0].Message, "This is sales.csv")

	assert.Contains(t, told.String(), "sales.csv is the table sales")
	assert.NotContains(t, told.String(), "Secret", "a log has no rows")
}

func TestJSONDatesAreNotGuessed(t *testing.T) {
	t.Parallel()
	w := open(t, "file://"+writeFile(t, t.TempDir(), "t.json",
		`[{"a": "01-02-2025", "b": "2025-02-01", "c": "2025-02-01T10:00:00+02:00", "d": 9007199254740993, "e": "007",
		"f": "10-11-12"}]`))
	assert.Equal(t, `[["01-02-2025","DATE","2025-02-01 08:00:00+00","9007199254740993","007","10-11-12"]]`,
		w.rows("SELECT a, typeof(b), c::timestamptz, d, e, f FROM t"))
}

func TestJSONThatIsNoPlainListIsReadOrDoubted(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, folder, "deep.json", `{"data": {"it's": {"rows": [{"n": 1}, {"n": 2}]}}, "errors": [{"message": "x"}]}`)
	writeFile(t, folder, "near.json", `{"schema": {"fields": [{"name": "n"}]}, "data": [{"n": 3}]}`)
	writeFile(t, folder, "links.json", `{"links": [{"n": 3}], "meta": {"sort": [{"by": "n"}]}}`)
	writeFile(t, folder, "record.json", `{"id": 1, "n": 3, "customer": {"addresses": [{"n": 9}]}}`)
	writeFile(t, folder, "pandas.json", `{"n": {"0": 1, "1": 2}}`)
	writeFile(t, folder, "ids.json", `[{"n": 123456789012345678901234}]`)
	w := open(t, "file://"+folder)

	for _, table := range []string{"deep", "near", "links", "record"} {
		assert.Equal(t, `[["3"]]`, w.rows("SELECT sum(n) FROM "+table), table)
	}
	for table, doubt := range map[string]string{"pandas": "orient='records'", "ids": "may have merged"} {
		notes := w.try("SELECT n FROM " + table).Notes
		if assert.Len(t, notes, 1, table) {
			assert.Contains(t, notes[0].Message, doubt)
		}
	}
}

func TestJSONTimesKeepTheirZone(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	const record = `{"utc": "2025-01-31T23:30:00.000Z", "offset": "2025-02-01T01:30:00+02:00", ` +
		`"local": "2025-02-01T00:30:00", "in": {"a b": [{"at": "2025-01-31T23:30:00Z", "n": 1}]}}`
	writeFile(t, folder, "list.json", "["+record+"]")
	writeFile(t, folder, "answer.json", `{"data": [`+record+`]}`)
	writeFile(t, folder, "mixed.json", `[{"t": "2025-01-31T23:30:00.000Z"}, {"t": "2025-01-31T23:30:00"}]`)
	config := configFor(t, "file://"+folder)
	var err error
	config.Timezone, err = time.LoadLocation("Europe/Berlin")
	require.NoError(t, err)
	w := openWith(t, config)

	for _, table := range []string{"list", "answer"} {
		for _, value := range []string{"utc", `"offset"`, "local", `"in"."a b"[1]."at"`} {
			sql := fmt.Sprintf("SELECT strftime(%s, '%%m-%%d %%H:%%M') FROM %s", value, table)
			assert.Equal(t, `[["02-01 00:30"]]`, w.rows(sql), sql)
		}
	}
	notes := w.try("SELECT max(t) FROM mixed").Notes
	require.Len(t, notes, 1)
	assert.Contains(t, notes[0].Message, "only some of its times have a time zone")
}

func TestRowsThatAreLeftOutOrRefusedAreNotQuotedWithPersonalData(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for name, content := range map[string]string{
		"wide.csv":   "a,b,n\nx,y,1\nAdams,adams@example.com,+4930123456,7\n",
		"total.csv":  "last_name,team,n\nLee,x,1\nDay,y,2\nAdams total,,3\n",
		"stale.csv":  "a,b,n\nx,y,1\nz,y,2\nTotal,+49 30 123456,9\n",
		"title.csv":  "Made by adams@example.com\n\na,n\nx,1\n",
		"euros.csv":  "Pay in EUR\n\nlast_name,n\nLee,1\n",
		"twice.json": `[{"who": "Adams", "mail": "adams@example.com", "mail": "+4930123456"}]`,
	} {
		writeFile(t, folder, name, content)
	}
	w := open(t, "file://"+folder)
	tables, err := w.Catalog(t.Context())
	require.NoError(t, err)
	told := fmt.Sprint(w.Warehouse.(warehouse.Cautioner).Cautions(t.Context()), w.try("FROM wide").Error)
	for _, table := range tables {
		told += table.Description + "\n"
	}
	assert.NotRegexp(t, "(?i)adams|123456", told)
	for _, says := range []string{"line 3 has 4 fields", "totals of the other rows: line 4", "Pay in EUR", "duplicate"} {
		assert.Contains(t, told, says)
	}
}
