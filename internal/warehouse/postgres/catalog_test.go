package postgres_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testenv"
)

func catalogOf(t *testing.T, url string) map[string]*analyst.Table {
	tables, err := open(t, url).Catalog(t.Context())
	require.NoError(t, err)
	byName := map[string]*analyst.Table{}
	for _, table := range tables {
		byName[table.QualifiedName()] = &table
	}
	return byName
}

func TestCatalogOfAnAwkwardWarehouse(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, testenv.Awkward+`CREATE TABLE "SalesOrder" ("Net Total" numeric, "user" text)`)
	tables := catalogOf(t, reader)
	assert.Len(t, tables, 10)

	assert.Equal(t, `public."SalesOrder"`, tables["public.SalesOrder"].SQLName)
	assert.Equal(t, `"user"`, tables["public.SalesOrder"].Column("user").SQLName)
	assert.Equal(t, "materialized view", tables["finance.yearly_balance"].Kind)
	assert.NotNil(t, tables["finance.budget"].Column("amount"))
	assert.NotNil(t, tables["hr.budget"].Column("headcount"))

	accounts := tables["Sales.CustomerAccount"]
	assert.Equal(t, "One row per paying company.", accounts.Description)
	assert.Equal(t, []string{"Starter", "Team", "Enterprise"}, accounts.Column("Plan").CommonValues)
	assert.ElementsMatch(t, []string{"EMEA", "APAC", "North America"}, accounts.Column("region").CommonValues)
	assert.Equal(t, [][]string{{"order_id", "line"}}, tables["Sales.order_line"].UniqueKeys)
	assert.Equal(t, []analyst.ForeignKey{{Columns: []string{"account_id"}, Table: "Sales.CustomerAccount", References: []string{"AccountId"}}},
		tables["Sales.order"].ForeignKeys)

	ledger := tables["finance.ledger"]
	assert.EqualValues(t, 2, *ledger.RowEstimate)
	assert.Equal(t, "numeric(24,4)", ledger.Column("amount").Type)
	assert.Equal(t, "2024-12-31", ledger.Column("booked_on").Earliest)
	assert.Equal(t, "2025-01-01", ledger.Column("booked_on").Latest)
}

func TestOnlyTypicalAndHarmlessValuesAreShown(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, `
		CREATE TABLE staff AS SELECT 'hunter2' AS password, 'English'::char(20) AS language,
			CASE WHEN n < 3 THEN 'London' ELSE 'City ' || n END AS city, 'Team ' || n % 30 AS team FROM generate_series(1, 300) n;
		ANALYZE`)
	staff := catalogOf(t, reader)["public.staff"]
	assert.Empty(t, append(staff.Column("password").CommonValues, staff.Column("password").Samples...))
	assert.Equal(t, []string{"English"}, staff.Column("language").CommonValues)
	assert.Empty(t, staff.Column("city").CommonValues)
	assert.Contains(t, staff.Column("city").Samples, "London")
	assert.Len(t, staff.Column("team").CommonValues, 4)
}

func TestPartitionsFoldIntoTheirParentWithTheirKeys(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, `
		CREATE TABLE account (id int PRIMARY KEY);
		CREATE TABLE event (id int, account int, day int) PARTITION BY LIST (day);
		DO $$ BEGIN FOR d IN 1..365 LOOP
			EXECUTE format('CREATE TABLE event_%s PARTITION OF event (PRIMARY KEY (id), FOREIGN KEY (account) REFERENCES account)
				FOR VALUES IN (%1$s)', d);
		END LOOP; END $$`)
	tables := catalogOf(t, reader)
	require.Len(t, tables, 2)
	assert.Equal(t, [][]string{{"id"}}, tables["public.event"].UniqueKeys)
	assert.Equal(t, []analyst.ForeignKey{{Columns: []string{"account"}, Table: "public.account", References: []string{"id"}}},
		tables["public.event"].ForeignKeys)
}

func TestTheCatalogFollowsTheLogin(t *testing.T) {
	t.Parallel()
	_, admin := testenv.Warehouse(t, testenv.Awkward)
	tables := catalogOf(t, testenv.Login(t, admin, `
		GRANT USAGE ON SCHEMA "Sales", hr TO {login};
		GRANT SELECT ON "Sales"."CustomerAccount", "Sales".order_line, finance."Umsätze" TO {login};
		GRANT SELECT (employee) ON hr.salary TO {login};
		ALTER TABLE "Sales"."CustomerAccount" ENABLE ROW LEVEL SECURITY;
		CREATE POLICY emea ON "Sales"."CustomerAccount" USING (region = 'EMEA')`))
	assert.Len(t, tables, 3)
	assert.Nil(t, tables["Sales.CustomerAccount"].RowEstimate)
	assert.Empty(t, tables["Sales.order_line"].ForeignKeys, "its target cannot be read")
	everything, err := json.Marshal(tables)
	require.NoError(t, err)
	for _, hidden := range []string{"APAC", "Müller", `"pay"`, "Umsätze", "2025-02-28"} {
		assert.NotContains(t, string(everything), hidden)
	}
}

func TestCatalogVersionSeesEveryKindOfChange(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, "CREATE TABLE t (a int)")
	w := open(t, reader)
	version := func() string {
		v, err := w.CatalogVersion(t.Context())
		require.NoError(t, err)
		return v
	}
	for _, change := range []string{
		"CREATE TABLE u ()", "ALTER TABLE t RENAME a TO b", "COMMENT ON TABLE t IS 'x'", "GRANT SELECT (b) ON t TO PUBLIC",
		"ALTER TABLE t ENABLE ROW LEVEL SECURITY", "DROP TABLE u",
	} {
		before := version()
		require.Equal(t, before, version())
		testenv.Exec(t, admin, change)
		assert.NotEqual(t, before, version(), change)
	}
}
