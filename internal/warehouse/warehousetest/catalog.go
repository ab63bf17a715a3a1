package warehousetest

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
)

func catalogHasKeys(f *fixture) {
	customer, sale := f.table("customer"), f.table("sale")
	assert.Equal(f, [][]string{{"id"}}, customer.UniqueKeys)
	assert.Equal(f, []analyst.ForeignKey{
		{Columns: []string{"customer_id"}, Table: customer.QualifiedName(), References: []string{"id"}},
	}, sale.ForeignKeys)
}

func catalogHasSamples(f *fixture) {
	customer, sale := f.table("customer"), f.table("sale")
	assert.Equal(f, "view", f.table("large_sale").Kind)
	require.NotNil(f, customer.RowEstimate)
	assert.EqualValues(f, 3, *customer.RowEstimate)

	joined := customer.ColumnLike("Joined On")
	assert.Equal(f, analyst.KindDate, joined.Kind)
	assert.Equal(f, []string{"2025-01-31", "2025-03-01"}, []string{joined.Earliest, joined.Latest})
	assert.Equal(f, analyst.KindNumber, sale.ColumnLike("total").Kind)
	assert.Contains(f, customer.ColumnLike("region").CommonValues, "EMEA")
	assert.Empty(f, customer.ColumnLike("password").CommonValues)

	assert.Equal(f, 3, f.query("SELECT "+joined.SQLName+" FROM "+customer.SQLName).RowCount,
		"names can be used as they are shown")
}

func versionFollowsTheCatalog(f *fixture) {
	version := func() string {
		version, err := f.warehouse.CatalogVersion(f.Context())
		require.NoError(f, err)
		return version
	}
	for _, change := range []string{
		"CREATE TABLE added (a integer)", "ALTER TABLE added RENAME COLUMN a TO b", "DROP TABLE added",
	} {
		if f.VersionMissesColumns && strings.HasPrefix(change, "ALTER") {
			continue
		}
		before := version()
		f.exec(change)
		assert.NotEqual(f, before, version(), change)
	}
}

func catalogHasNoPersonalData(f *fixture) {
	f.exec(`
		CREATE TABLE employee (title text, last_name text, email text, phone text, address text,
			hired date, birth_date date, extra text);
		INSERT INTO employee VALUES
			('Clerk', 'Adams', 'a@example.com', 'x100', 'Elm', '2020-01-01', '1962-02-18', 'write to a@example.com'),
			('Clerk', 'Park', 'p@example.com', 'x200', 'Oak', '2021-01-01', '1947-09-19', 'none');
		ANALYZE`)
	var sampled []string
	for _, column := range f.table("employee").Columns {
		if len(column.CommonValues)+len(column.Samples) > 0 || column.Earliest != "" {
			sampled = append(sampled, column.Name)
		}
	}
	assert.Equal(f, []string{f.named("title"), f.named("hired")}, sampled)
}
