package knowledge_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/briefing"
	"analyst/internal/knowledge/contextfile"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func catalogAt(t testing.TB, url string) []analyst.Table {
	catalog, err := stacktest.OpenWarehouse(t, url).Catalog(t.Context())
	require.NoError(t, err)
	return catalog
}

func names(tables []analyst.Table) (found []string) {
	for _, table := range tables {
		found = append(found, table.QualifiedName())
	}
	return found
}

func table(name string, columns ...string) analyst.Table {
	t := analyst.Table{Schema: "public", Name: name, SQLName: "public." + name, Kind: "table"}
	for _, column := range columns {
		t.Columns = append(t.Columns, analyst.TableColumn{Name: column, SQLName: column, Type: "text"})
	}
	return t
}

func fillers(n int) (tables []analyst.Table) {
	for i := range n {
		tables = append(tables, table(fmt.Sprint("filler_", i), "id", "name", "created_at"))
	}
	return tables
}

func TestAwkwardNamesAreFoundAndShownQuoted(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, testenv.Awkward+`
		CREATE TABLE "SalesOrder" ("Net Total" numeric, "user" text);
		CREATE SCHEMA archive; CREATE TABLE finance.invoice (id int); CREATE TABLE archive.invoice (id int);
		CREATE TABLE "订单" ("城市" text, "金额" int); CREATE TABLE "клиенты" ("город" text)`)
	index := knowledge.NewIndex(catalogAt(t, reader), contextfile.Context{})
	for question, want := range map[string]string{
		"net total of sales orders": "public.SalesOrder",
		"上海的订单金额是多少":                "public.订单",
		"Сколько у нас клиентов?":   "public.клиенты",
		"umsatze nach Grösse":       "finance.Umsätze",
		"the yearly balances":       "finance.yearly_balance",
		"paying companies":          "Sales.CustomerAccount",
		"anything on Müller?":       "Sales.CustomerAccount",
		"headcount":                 "hr.budget",
		`"Sales"."order"`:           "Sales.order",
	} {
		assert.Equal(t, []string{want}, names(index.SearchTables(question, 1)), question)
	}
	assert.ElementsMatch(t, []string{"finance.invoice", "archive.invoice"}, names(index.SearchTables("invoices", 2)))
	assert.Empty(t, index.SearchTables("xylophone", 10))

	text, _ := index.Brief("上海的订单金额是多少", nil, nil)
	assert.Contains(t, text, "public.\"SalesOrder\" (table)\n  \"Net Total\" numeric\n  \"user\" text\n")
	assert.Contains(t, text, "## Tables (all of them)\npublic.\"订单\"")
}

func TestTablesThatJoinTheHitsComeWithThem(t *testing.T) {
	bridge := table("xref", "a", "b")
	bridge.ForeignKeys = []analyst.ForeignKey{{Columns: []string{"a"}, Table: "public.authors", References: []string{"id"}}}
	index := knowledge.NewIndex(append(fillers(500), table("authors", "id"), bridge, table("dim_genre", "gk", "shelf_id"), table("shelves", "shelf_id")), contextfile.Context{})
	assert.Equal(t, []string{"public.authors", "public.xref"}, names(index.SearchTables("Who is the best author?", 10)))
	assert.Equal(t, []string{"public.dim_genre", "public.shelves"}, names(index.SearchTables("genres", 10)))
	assert.Empty(t, index.SearchTables("genres", 0))
}

func TestContextLeadsToItsTables(t *testing.T) {
	index := knowledge.NewIndex(append(fillers(100), table("t_17", "x"), table("t_18", "x"), table("t_19", "x")), contextfile.Context{
		Queries: []contextfile.ReviewedQuery{{Description: "Churn by month", SQL: "SELECT x FROM t_17"}},
		Metrics: []contextfile.Metric{{Name: "gross_margin", Definition: "The mean of public.t_18.x."}},
		Tables:  []contextfile.TableNote{{Name: "T_19", Description: "Support tickets", Owner: "Care"}},
	})
	for question, want := range map[string]string{"How is churn?": "public.t_17", "gross margins": "public.t_18", "open ticket": "public.t_19"} {
		assert.Equal(t, []string{want}, names(index.SearchTables(question, 1)), question)
	}
}

func TestEveryRequestStaysWithinItsBudget(t *testing.T) {
	wide := table("survey")
	for i := range 1200 {
		wide.Columns = append(wide.Columns, table("", fmt.Sprint("answer_", i)).Columns...)
	}
	wide.Columns[1100] = table("", "favourite_fruit").Columns[0]
	var context contextfile.Context
	var memories []analyst.Memory
	for i := range 500 {
		long := strings.Repeat("survey words ", i)
		context.Metrics = append(context.Metrics, contextfile.Metric{Name: "survey", Definition: long})
		context.Documents = append(context.Documents, contextfile.Document{Text: long})
		context.Queries = append(context.Queries, contextfile.ReviewedQuery{Description: long, SQL: "TABLE survey"})
		memories = append(memories, analyst.Memory{Note: fmt.Sprint("Rule ", i), Status: analyst.MemoryActive})
	}
	memories[499].Note = "A survey is complete after ten answers."
	index := knowledge.NewIndex(append(fillers(2000), wide), context)

	text, shown := index.Brief("What does the survey say?", nil, memories)
	assert.LessOrEqual(t, len(text), briefing.UsualBytes)
	assert.Equal(t, memories[499], shown[0])
	assert.Contains(t, text, fmt.Sprintf("(%d more; search_context", 500-len(shown)))
	assert.Regexp(t, `… \d+ more columns are not shown`, text)
	assert.NotContains(t, text, "favourite_fruit")
	assert.Contains(t, index.DescribeTables("favourite fruits"), "favourite_fruit")
	for _, query := range []string{"", "survey", "filler", "xylophone"} {
		described, _ := index.DescribeContext(query, memories)
		assert.Less(t, max(len(index.DescribeTables(query)), len(described)), 17_000, query)
	}
}

func TestChangesArePickedUpWithoutARestart(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, "CREATE TABLE old (a int)")
	file := stacktest.WriteFile(t, "c.yaml", "tables: [{name: old, owner: First}]")
	library, err := knowledge.NewLibrary(stacktest.OpenWarehouse(t, reader), []string{file}, zap.NewNop())
	require.NoError(t, err)
	index := func() *knowledge.Index {
		current, err := library.Index(t.Context())
		require.NoError(t, err)
		return current
	}
	require.Equal(t, 1, index().Size())

	require.NoError(t, os.WriteFile(file, []byte("tables: [{"), 0o600))
	testenv.Exec(t, admin, "CREATE TABLE new (a int); GRANT SELECT ON new TO PUBLIC")
	testenv.Await(t, "the new table", func() bool { return index().Size() == 2 })
	assert.Equal(t, "First", index().Table("public.old").Owner, "a malformed file leaves the last good context")

	require.NoError(t, os.WriteFile(file, []byte("tables: [{name: old, owner: Second}]"), 0o600))
	testenv.Await(t, "the new context", func() bool { return index().Table("public.old").Owner == "Second" })
}

// BenchmarkTenThousandTables loads and searches a real catalog. The bare listing of its columns is the floor.
func BenchmarkTenThousandTables(b *testing.B) {
	_, admin := testenv.Warehouse(b, "")
	nouns := "'{" + strings.Join(strings.Fields(`order customer product invoice payment shipment refund account session event campaign
		ticket contract vendor store region employee budget forecast lead`), ",") + "}'::text[]"
	for schema := range 50 {
		testenv.Exec(b, admin, fmt.Sprintf(`CREATE SCHEMA s%[1]d; DO $$ DECLARE n text[] = %[2]s; t text; BEGIN FOR i IN 0..199 LOOP
			t = format('s%[1]d.%%s_%%s', n[i %% 20 + 1], n[i / 20 + 1]);
			EXECUTE format('CREATE TABLE %%s (id int PRIMARY KEY, %%s_id int, %%s_key int, status text, amount numeric, created_at date,
				w%%s text, w%%s_total int, note text, country text);
				COMMENT ON TABLE %%1$s IS ''One row for each %%2$s of a %%3$s.'';
				INSERT INTO %%1$s (id, status, country, created_at) SELECT g, ''open'', md5(g::text), current_date - g FROM generate_series(1, 5) g;
				ANALYZE %%1$s', t, n[i * 7 %% 20 + 1], n[i * 3 %% 20 + 1], translate(md5(t), '0123456789', 'ghijklmnop'), i);
			END LOOP; END $$`, schema, nouns))
	}
	reader := testenv.Login(b, admin, "GRANT pg_read_all_data TO {login}; ANALYZE pg_class, pg_attribute, pg_statistic, pg_description, pg_type")
	w := stacktest.OpenWarehouse(b, reader)
	var index *knowledge.Index
	b.Run("floor", func(b *testing.B) {
		for b.Loop() {
			testenv.Exec(b, reader, "SELECT table_schema, table_name, column_name, data_type FROM information_schema.columns")
		}
	})
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			catalog, err := w.Catalog(b.Context())
			require.NoError(b, err)
			index = knowledge.NewIndex(catalog, contextfile.Context{})
		}
		require.Equal(b, 10_000, index.Size())
	})
	b.Run("search", func(b *testing.B) {
		for b.Loop() {
			require.Len(b, index.SearchTables("What was the total amount of open customer invoices by country and status last month?", 10), 10)
		}
	})
}
