package postgres_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/testenv"
)

const inherited = `
	CREATE TABLE shop (id int PRIMARY KEY); INSERT INTO shop VALUES (1);
	CREATE TABLE sale (id int PRIMARY KEY, shop int, day date, channel text);
	DO $$ BEGIN FOR m IN 1..40 LOOP
		EXECUTE format('CREATE TABLE sale_%s (PRIMARY KEY (id), FOREIGN KEY (shop) REFERENCES shop) INHERITS (sale);
			INSERT INTO sale_%1$s SELECT n, 1, date ''2025-01-01'' + %1$s, ''web'' FROM generate_series(1, 1000) n', m);
	END LOOP; END $$;`

func TestChildrenByInheritanceAreOneTable(t *testing.T) {
	t.Parallel()
	reader, admin := testenv.Warehouse(t, inherited+`
		CREATE TABLE sale_1_late () INHERITS (sale_1); INSERT INTO sale_1_late (id) VALUES (0); ANALYZE`)
	tables := catalogOf(t, reader)
	require.ElementsMatch(t, []string{"public.sale", "public.shop"}, slices.Collect(maps.Keys(tables)))
	sale := tables["public.sale"]
	assert.EqualValues(t, 40_001, *sale.RowEstimate)
	assert.Equal(t, "2025-01-02", sale.Column("day").Earliest)
	assert.Equal(t, "2025-02-10", sale.Column("day").Latest)
	assert.Equal(t, []string{"web"}, sale.Column("channel").CommonValues)
	assert.Len(t, sale.ForeignKeys, 1)
	assert.Empty(t, sale.UniqueKeys, "each child has the same ids")
	assert.NotEqual(t, analyst.RepeatsNever, sale.Column("id").Repeats)

	tables = catalogOf(t, testenv.Login(t, admin, "GRANT SELECT ON sale_1, sale_2 TO {login}"))
	require.Len(t, tables, 2, "without the parent, the children are all there is")
	assert.EqualValues(t, 1001, *tables["public.sale_1"].RowEstimate)
}

func TestAChildWithColumnsOfItsOwnStaysATable(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, `
		CREATE TABLE city (name text); INSERT INTO city VALUES ('Lyon');
		CREATE TABLE capital (country text PRIMARY KEY) INHERITS (city); INSERT INTO capital VALUES ('Paris', 'FR');
		CREATE TABLE port (name text); CREATE TABLE port_city () INHERITS (city, port);
		ANALYZE;
		CREATE TABLE log (line text); CREATE TABLE log_1 () INHERITS (log); INSERT INTO log_1 VALUES ('a'); ANALYZE log`)
	tables := catalogOf(t, reader)
	require.Len(t, tables, 5)
	assert.EqualValues(t, 2, *tables["public.city"].RowEstimate)
	assert.Equal(t, [][]string{{"country"}}, tables["public.capital"].UniqueKeys)
	assert.Contains(t, tables, "public.port_city")
	assert.Nil(t, tables["public.log"].RowEstimate, "its child has not been counted")
}

// This lays tables out as TimescaleDB does. timescale_test.go has the real one.
func TestTimescalesWorkingsAreNotShown(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, `
		CREATE TABLE reading (at date PRIMARY KEY);
		CREATE SCHEMA _timescaledb_internal; SET search_path = _timescaledb_internal;
		CREATE TABLE _hyper_1_1_chunk () INHERITS (public.reading); INSERT INTO _hyper_1_1_chunk VALUES ('2025-01-01');
		CREATE TABLE compress_hyper_2_2_chunk (at bytea); CREATE VIEW _partial_view_3 AS TABLE public.reading;
		ANALYZE`)
	tables := catalogOf(t, reader)
	require.Len(t, tables, 1)
	assert.EqualValues(t, 1, *tables["public.reading"].RowEstimate)
	assert.Equal(t, [][]string{{"at"}}, tables["public.reading"].UniqueKeys)
}

func TestAParentsOwnRowsSayNothingOfItsValues(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, `
		CREATE TABLE part (code text); INSERT INTO part VALUES ('a'), ('b');
		CREATE TABLE part_1 () INHERITS (part); INSERT INTO part_1 SELECT 'c' || n FROM generate_series(1, 500) n; ANALYZE`)
	code := catalogOf(t, reader)["public.part"].Column("code")
	assert.Zero(t, code.DistinctValues)
	assert.False(t, code.AllValues)
}
