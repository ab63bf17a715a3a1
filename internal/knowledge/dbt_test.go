package knowledge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
)

const manifest = `{
"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json"},
"sources": {"source.p.raw.people": {"resource_type": "source", "name": "people", "identifier": "people_v2", "schema": "raw", "description": "As loaded."}},
"nodes": {
	"test.p.link": {"resource_type": "test", "column_name": "person", "depends_on": {"nodes": ["model.p.orders", "source.p.raw.people"]},
		"test_metadata": {"name": "relationships", "kwargs": {"to": "source('raw', 'people')", "field": "ID", "model": "{{ get_where_subquery(ref('orders')) }}"}}},
	"test.p.key": {"resource_type": "test", "attached_node": "model.p.orders", "test_metadata": {"name": "unique", "kwargs": {"column_name": "id"}}},
	"test.p.partial": {"resource_type": "test", "attached_node": "model.p.orders", "config": {"where": "open"},
		"test_metadata": {"name": "unique", "kwargs": {"column_name": "person"}}},
	"test.p.values": {"resource_type": "test", "attached_node": "model.p.orders",
		"test_metadata": {"name": "accepted_values", "kwargs": {"column_name": "status", "values": ["paid", 2]}}},
	"model.p.orders": {"resource_type": "model", "name": "orders", "alias": "fct_orders", "schema": "dev_build", "description": "Each order.",
		"meta": {"owner": "Finance"}, "columns": {"status": {"description": "Its state."}, "gone": {"description": "Not in the warehouse."}}}
},
"semantic_models": {"s": {"name": "orders", "node_relation": {"schema_name": "marts", "alias": "fct_orders"}, "defaults": {"agg_time_dimension": "day"},
	"dimensions": [{"name": "day", "expr": "placed_at"}], "measures": [{"name": "total", "agg": "sum", "expr": "amount"}]}},
"metrics": {
	"a": {"name": "revenue", "label": "Sales", "description": "Money in.", "type": "simple", "type_params": {"measure": {"name": "total"}},
		"filter": {"where_filters": [{"where_sql_template": "{{ Dimension('order__status') }} = 'paid'"}]}},
	"b": {"name": "basket", "type": "ratio", "type_params": {"numerator": {"name": "revenue"}, "denominator": {"name": "orders"}}},
	"c": {"name": "growth", "type": "derived", "type_params": {"expr": "revenue - last",
		"metrics": [{"name": "revenue", "alias": "last", "offset_window": {"count": 1, "granularity": "month"}}]}},
	"d": {"name": "old", "calculation_method": "count", "expression": "id", "timestamp": "placed_at", "model": "ref('orders')",
		"depends_on": {"nodes": ["model.p.orders"]}, "filters": [{"field": "status", "operator": "=", "value": "'paid'"}]}
}}`

func TestADbtManifestIsContext(t *testing.T) {
	context, err := contextfile.Parse([]byte(manifest), true)
	require.NoError(t, err)
	assert.Equal(t, []contextfile.Metric{
		{Name: "old", Definition: "Calculated as count(id) over dev_build.fct_orders, dated by placed_at.", Filters: []string{"status = 'paid'"}},
	}, context.Metrics)
	assert.Len(t, context.Semantic.Metrics, 3, "the others are compiled, and never put into words")

	index := knowledge.NewIndex([]analyst.Table{table("fct_orders", "id", "person", "status"), table("people_v2", "id")}, context)
	orders := index.Table("public.fct_orders")
	assert.Equal(t, "Each order.", orders.Description)
	assert.Equal(t, "Finance", orders.Owner)
	assert.Equal(t, [][]string{{"id"}}, orders.UniqueKeys)
	assert.Equal(t, []analyst.ForeignKey{{Columns: []string{"person"}, Table: "public.people_v2", References: []string{"id"}}}, orders.ForeignKeys)
	assert.Equal(t, "Its state.", orders.Column("status").Description)
	assert.Equal(t, []string{"paid", "2"}, orders.Column("status").CommonValues)
	assert.Len(t, orders.Columns, 3)
}

func TestADbtRelationAnnotatesNoOtherOfItsName(t *testing.T) {
	relation := func(kind, schema, description string) string {
		return fmt.Sprintf(`"%[1]s.p.%[2]s": {"resource_type": %[1]q, "name": "orders", "schema": %[2]q,
			"columns": {"amount": {"description": %[3]q}}}`, kind, schema, description)
	}
	const testsOfTheSource = `
		"model.p.lines": {"resource_type": "model", "name": "lines", "schema": "analytics"},
		"test.p.key": {"resource_type": "test", "attached_node": "source.p.raw",
			"test_metadata": {"name": "unique", "kwargs": {"column_name": "id"}}},
		"test.p.link": {"resource_type": "test", "attached_node": "model.p.lines", "column_name": "id",
			"depends_on": {"nodes": ["source.p.raw"]},
			"test_metadata": {"name": "relationships", "kwargs": {"to": "source('raw', 'orders')", "field": "id"}}}`
	source, own := relation("source", "raw", "In cents."), relation("model", "analytics", "In dollars.")
	for name, c := range map[string]struct {
		relations []string
		want      string
	}{
		"a source that is not granted":        {[]string{source, own}, "In dollars."},
		"a model compiled for another schema": {[]string{source, relation("model", "dev", "In dollars.")}, "In dollars."},
		"a model that is not granted":         {[]string{relation("model", "staging", "In cents."), own}, "In dollars."},
		"two models, and neither is here":     {[]string{relation("model", "a", "A."), relation("model", "b", "B.")}, ""},
		"a source whose schema is here":       {[]string{source}, ""},
	} {
		context, err := contextfile.Parse([]byte(`{"metadata": {"dbt_schema_version": "manifest"}, "nodes": {`+
			strings.Join(c.relations, ",")+","+testsOfTheSource+"}}"), true)
		require.NoError(t, err, name)
		index := knowledge.NewIndex([]analyst.Table{
			inSchema("analytics", table("lines", "id")), inSchema("analytics", table("orders", "id", "amount")),
			inSchema("raw", table("events", "id")),
		}, context)

		orders := index.Table("analytics.orders")
		assert.Equal(t, c.want, orders.Column("amount").Description, name)
		assert.Empty(t, orders.UniqueKeys, name)
		assert.Empty(t, index.Table("analytics.lines").ForeignKeys, name)
	}
}
