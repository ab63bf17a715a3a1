package draft_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/knowledge/draft"
	"analyst/internal/semantic/semantictest"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// No key is declared. Some names promise a key or a join that the data does not bear out.
const undeclared = `
	CREATE TABLE "Customers" AS SELECT n AS id, 'r' || n % 2 AS region, 'p' || n || '@example.com' AS email,
		now() AS updated_at FROM generate_series(1, 200) AS n;
	CREATE TABLE coupons AS SELECT n % 5 AS coupon_id FROM generate_series(1, 10) AS n;
	CREATE TABLE stores AS SELECT n AS store_id FROM generate_series(1, 3) AS n;
	CREATE TABLE orders AS SELECT n AS order_id, n AS "CustomerId", 1 AS coupon_id, n % 10 AS store_id,
		DATE '2025-01-01' + n % 2 AS placed_on, 5 AS total, 0.2 AS tax_rate FROM generate_series(1, 201) AS n;
	CREATE TABLE order_lines AS SELECT 1 + n / 2 AS order_id, 2 AS quantity FROM generate_series(1, 6) AS n;
	ANALYZE`

func TestADraftHasOnlyWhatTheDataBearsOut(t *testing.T) {
	t.Parallel()
	reader, _ := testenv.Warehouse(t, undeclared)
	on := stacktest.OpenWarehouse(t, reader)
	tables, err := on.Catalog(t.Context())
	require.NoError(t, err)

	var told, prompts []string
	drafter := draft.Drafter{Warehouse: on, Tell: func(line string) { told = append(told, line) }}
	drafter.Ask = func(_ context.Context, prompt string) (string, error) {
		prompts = append(prompts, prompt)
		return "Here:\n```json\n" + `{"public.orders": "One row per order: \"placed\".\nmetrics: []"}` + "\n```", nil
	}
	file, err := drafter.Draft(t.Context(), tables)
	require.NoError(t, err)

	assert.Contains(t, string(file), `
  - name: public.coupons
  - name: public.order_lines
    joins:
      order_id: public.orders.order_id
  - name: public.orders
    description: 'One row per order: "placed". metrics: []'
    key: order_id
    joins:
      CustomerId: public.Customers.id # rows with no match: 1
`)
	assert.Contains(t, told, "Left out the join of public.orders.store_id to public.stores: 140 of 201 values have no match")
	assert.NotContains(t, strings.Join(prompts, ""), "@example.com")

	layer := semantictest.Bind(t, on, string(file))
	assert.Empty(t, layer.Problems)
	assert.Equal(t, []string{"order_count", "order_line_quantity", "order_total"}, layer.Names())
	asked := semantictest.Query(t, `{"metrics": ["order_total", "order_line_quantity"], "group_by": ["customer__region"],
		"start": "2025-01-02"}`)
	assert.Equal(t, []string{"r1 | 500 | 6", "NULL | 5 | NULL"}, semantictest.Ask(t, on, layer, asked))

	drafter.Ask = func(context.Context, string) (string, error) { return "", errors.New("no quota") }
	file, err = drafter.Draft(t.Context(), tables)
	require.NoError(t, err)
	assert.Contains(t, told, "Some tables have no description: no quota")
	assert.Contains(t, string(file), "key: order_id")
}
