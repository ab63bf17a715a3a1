package knowledge_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/contextfile"
)

// prose is text of about that many bytes, from a vocabulary of 20,000 words.
func prose(dice *rand.Rand, bytes int) string {
	var text strings.Builder
	for text.Len() < bytes {
		for word := 1000 + dice.IntN(20_000); word > 0; word /= 26 {
			text.WriteByte(byte('a' + word%26))
		}
		text.WriteByte(' ')
	}
	return text.String()
}

// largeContext has half of its text in documents, and half in the descriptions of tables.
func largeContext(bytes int) (catalog []analyst.Table, context contextfile.Context) {
	const each = 10_000
	dice := rand.New(rand.NewPCG(1, 2))
	catalog = fillers(bytes / 2 / each)
	for _, described := range catalog {
		context.Tables = append(context.Tables, contextfile.TableNote{Name: described.Name, Description: prose(dice, each)})
		context.Documents = append(context.Documents, contextfile.Document{Text: prose(dice, each)})
	}
	return catalog, context
}

func TestAnIndexWithAnotherCatalogIsAsGoodAsANewOne(t *testing.T) {
	catalog, context := largeContext(200_000)
	context.Queries = []contextfile.ReviewedQuery{{Description: "Churn by month", SQL: "SELECT x FROM added"}}
	changed := append(slices.Clone(catalog[1:]), table("added", "x"))
	changed[0] = table(changed[0].Name, "favourite_fruit")

	reused, fresh := knowledge.NewIndex(catalog, context).WithCatalog(changed), knowledge.NewIndex(changed, context)
	for _, question := range []string{"churn", "fruit", context.Tables[3].Description[:50]} {
		require.NotEmpty(t, fresh.SearchTables(question, 5), question)
		assert.Equal(t, fresh.SearchTables(question, 5), reused.SearchTables(question, 5), question)
	}
}

// BenchmarkLimitsOfALargeContext sets what one CREATE TABLE costs against the first indexing of 50 MB.
func BenchmarkLimitsOfALargeContext(b *testing.B) {
	catalog, context := largeContext(50e6)
	var index *knowledge.Index
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			index = knowledge.NewIndex(catalog, context)
		}
	})
	b.Run("after a new table", func(b *testing.B) {
		for b.Loop() {
			index.WithCatalog(append(catalog, table("added", "x"))).Brief("What was added?", nil, nil)
		}
	})
}

func BenchmarkLimitsOfManyMemories(b *testing.B) {
	dice, index := rand.New(rand.NewPCG(1, 2)), knowledge.NewIndex(nil, contextfile.Context{})
	memories := make([]analyst.Memory, 1000)
	for i := range memories {
		memories[i] = analyst.Memory{Note: prose(dice, 4000), Status: analyst.MemoryActive}
	}
	question := prose(dice, 100)
	began := time.Now()
	index.Brief(question, nil, memories)
	first := time.Since(began)
	for b.Loop() {
		index.Brief(question, nil, memories)
	}
	b.ReportMetric(float64(first.Nanoseconds()), "first-ns")
}
