package knowledge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
)

func TestTheContextNamesATableAsAnyEngineWritesIt(t *testing.T) {
	catalog := []analyst.Table{{Schema: "lake.sales", Name: "orders"}}
	for _, name := range []string{"orders", "sales.orders", "LAKE.SALES.ORDERS", "`sales`.`orders`"} {
		notes := []contextfile.TableNote{{Name: name, Description: "One for each sale"}}
		index := knowledge.NewIndex(catalog, contextfile.Context{Tables: notes})
		assert.Equal(t, "One for each sale", index.Table("lake.sales.orders").Description, name)
	}
}
