package knowledge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
)

const schemaYML = `
version: 2
sources:
  - name: raw
    schema: public
    tables: [{name: people, identifier: people_v2, description: As loaded.}]
models:
  - name: customers
    columns: [{name: id, tests: [unique, not_null]}]
  - name: orders
    description: Each order. {{ doc("more") }}
    config: {meta: {owner: Finance}}
    data_tests:
      - dbt_utils.unique_combination_of_columns: {arguments: {combination_of_columns: [id, person]}}
    columns:
      - name: status
        description: Its state.
        tests: [{accepted_values: {values: [paid, 2]}}]
      - name: person
        data_tests:
          - unique: {config: {where: status = 'open'}}
          - relationships: {arguments: {to: ref('customers'), field: id}}
metrics:
  - {name: revenue, type: simple, type_params: {measure: total}}
`

func TestADbtPropertyFileGivesDescriptionsAndTests(t *testing.T) {
	context, err := contextfile.Parse([]byte(schemaYML), false)
	require.NoError(t, err)
	catalog := []analyst.Table{table("customers", "id"), table("orders", "id", "person", "status"), table("people_v2", "id")}
	index := knowledge.NewIndex(catalog, context)

	orders := index.Table("public.orders")
	assert.Equal(t, "Each order.", orders.Description)
	assert.Equal(t, "Finance", orders.Owner)
	assert.Equal(t, [][]string{{"id", "person"}}, orders.UniqueKeys)
	assert.Equal(t, []analyst.ForeignKey{{Columns: []string{"person"}, Table: "public.customers", References: []string{"id"}}},
		orders.ForeignKeys)
	assert.Equal(t, []string{"paid", "2"}, orders.Column("status").CommonValues)
	assert.True(t, index.Table("public.customers").IsUnique("id"))
	assert.Equal(t, "As loaded.", index.Table("public.people_v2").Description)

	require.Len(t, context.Semantic.Problems, 1)
	assert.Contains(t, context.Semantic.Problems[0].String(), `metrics[0] ("revenue"): dbt's metrics are read from its manifest`)
}

func TestKeysOfOurOwnInWordsStillPassThrough(t *testing.T) {
	context, err := contextfile.Parse([]byte(`
models: [a key of the team's own]
tables: [{name: orders, key: the order and its line, joins: {customers: by customer_id}}]
metrics: [{name: aov, definition: Revenue by order., formula: revenue / orders, sql: SELECT 1}]`), false)
	require.NoError(t, err)
	assert.Len(t, context.Tables[0].Extra, 2)
	assert.Equal(t, map[string]any{"formula": "revenue / orders", "sql": "SELECT 1"}, context.Metrics[0].Extra)
	assert.Zero(t, context.Semantic)
}
