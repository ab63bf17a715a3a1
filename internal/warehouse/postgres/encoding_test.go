package postgres_test

import (
	"crypto/rand"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
)

// warehouseIn returns a reader of a database in that encoding. An E'\xf1' in its SQL is one byte.
func warehouseIn(t *testing.T, encoding, sql string) string {
	server, name := testenv.Postgres(t), "db_"+strings.ToLower(rand.Text())
	testenv.Exec(t, server.URL("postgres"), "CREATE DATABASE "+name+" TEMPLATE template0 LOCALE 'C' ENCODING "+encoding)
	testenv.Exec(t, server.URL(name), sql)
	return testenv.Login(t, server.URL(name), testenv.ReadEverything)
}

const brands = `
	CREATE TABLE product (brand text, colour text);
	INSERT INTO product SELECT brand, 'red' FROM unnest(ARRAY[E'Mu\xf1oz', 'Acme']) AS brand, generate_series(1, 200);`

func TestBytesOfNoKnownEncodingLoseOnlyThemselves(t *testing.T) {
	t.Parallel()
	reader := warehouseIn(t, "SQL_ASCII", brands+`
		INSERT INTO product SELECT 'Müller', 'red' FROM generate_series(1, 200);
		DO $$ BEGIN
			EXECUTE E'COMMENT ON TABLE product IS ''Cat\xe1logo''; CREATE TABLE a\xf1o (n int);
				CREATE TYPE size AS ENUM (''peque\xf1o''); CREATE TABLE box (size size, due\xf1o text)';
		END $$;
		ANALYZE`)
	tables := catalogOf(t, reader)
	require.Len(t, tables, 2)
	product := tables["public.product"]
	assert.ElementsMatch(t, []string{"Acme", "Müller"}, product.Column("brand").CommonValues)
	assert.Equal(t, []string{"red"}, product.Column("colour").CommonValues)
	assert.Equal(t, "Cat\uFFFDlogo", product.Description)
	assert.Len(t, tables["public.box"].Columns, 1)

	w := open(t, reader+"&pool_max_conns=1")
	assert.Equal(t, "Mu\uFFFDoz", cell(t, w, "SELECT brand FROM product WHERE brand LIKE 'Mu%'"))
	assert.Equal(t, "200", cell(t, w, "SELECT count(*) FROM product WHERE brand = 'Müller'"))
	assert.Equal(t, "due\uFFFDo", run(t, w, "TABLE box").Columns[1].Name)
	assert.ErrorContains(t, run(t, w, "SELECT max(brand)::int FROM product WHERE brand LIKE 'Mu%'").Error, "Mu\uFFFDoz")
}

func TestAnOldEncodingIsTranslated(t *testing.T) {
	t.Parallel()
	reader := warehouseIn(t, "LATIN1", brands+"ANALYZE")
	brand := catalogOf(t, reader)["public.product"].Column("brand")
	assert.ElementsMatch(t, []string{"Acme", "Muñoz"}, brand.CommonValues)
	assert.Equal(t, "Muñoz", cell(t, open(t, reader), "SELECT brand FROM product WHERE brand = 'Muñoz'"))
}

// UTF-8 that was loaded into WIN1252 leaves such bytes.
func TestAByteThatItsEncodingLeavesUndefinedLosesOnlyItsColumnsSamples(t *testing.T) {
	t.Parallel()
	reader := warehouseIn(t, "WIN1252", `
		CREATE TABLE quote AS SELECT E'\x9d' AS first, 'a' AS second, E'\x81' AS third, 'b' AS fourth
			FROM generate_series(1, 200);
		COMMENT ON COLUMN quote.first IS E'\x9d';
		ANALYZE`)
	var samples [][]string
	for _, column := range catalogOf(t, reader)["public.quote"].Columns {
		samples = append(samples, column.CommonValues)
	}
	assert.Equal(t, [][]string{nil, {"a"}, nil, {"b"}}, samples)
}
