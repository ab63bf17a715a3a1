package knowledge_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/knowledge/briefing"
	"analyst/internal/knowledge/contextfile"
)

func inSchema(schema string, table analyst.Table) analyst.Table {
	table.Schema, table.SQLName = schema, schema+"."+table.Name
	return table
}

func brief(catalog []analyst.Table, context contextfile.Context, question string) string {
	text, _ := knowledge.NewIndex(catalog, context).Brief(question, nil, nil)
	return text
}

// describedIn lists the tables that a briefing describes, in its order.
func describedIn(text string) (names []string) {
	for line := range strings.Lines(text) {
		if name, _, found := strings.Cut(line, " (table"); found {
			names = append(names, name)
		}
	}
	return names
}

func TestContextThatFitsIsShownThoughItSharesNoWord(t *testing.T) {
	fiscal := contextfile.Document{Title: "Calendar", Text: "Our fiscal year starts on 1 February."}
	handbook := func(bytes int) contextfile.Document {
		return contextfile.Document{Text: strings.Repeat("Be kind. ", bytes/9) + "The end."}
	}
	const question = "revenue in 2025?"

	text := brief(fillers(500), contextfile.Context{
		Documents: []contextfile.Document{handbook(4_000), fiscal},
		Queries:   []contextfile.ReviewedQuery{{Description: "Churn", SQL: "TABLE churn"}},
	}, question)
	for _, want := range []string{fiscal.Text, "The end.", "TABLE churn"} {
		assert.Contains(t, text, want)
	}

	text = brief(fillers(3), contextfile.Context{Documents: []contextfile.Document{handbook(10_000)}}, question)
	assert.Contains(t, text, "The end.", "few tables leave it room")
	assert.Len(t, describedIn(text), 3)

	text = brief(
		fillers(500),
		contextfile.Context{Documents: []contextfile.Document{handbook(50_000), fiscal}},
		question,
	)
	assert.Contains(t, text, fiscal.Text)
	assert.NotContains(t, text, "Be kind.")
	assert.Contains(t, text, "more; search_context finds them")
}

func TestAPinnedEntryIsShownWholeWhateverElseMatches(t *testing.T) {
	long := strings.Repeat("Be kind. ", 400) + "The end."
	context, err := contextfile.Parse([]byte(`
tables: [{name: calendar, pinned: true}]
metrics: [{name: churn, definition: Who left., pinned: yes}]
query_history: [{description: Days, sql: TABLE days, pinned: True}]
documents: [{text: `+long+`, pinned: true}, {text: Not for everyone., pinned: false}]`), false)
	require.NoError(t, err)
	for i := range 500 {
		context.Metrics = append(
			context.Metrics,
			contextfile.Metric{Name: fmt.Sprint("filler ", i), Definition: "Fillers."},
		)
		context.Documents = append(context.Documents, contextfile.Document{Text: "On fillers."})
		context.Queries = append(context.Queries, contextfile.ReviewedQuery{Description: "Fillers", SQL: "SELECT 1"})
	}
	index := knowledge.NewIndex(append(fillers(500), table("calendar", "day")), context)

	text, _ := index.Brief("How many fillers?", nil, nil)
	for _, want := range []string{long, "Who left.", "TABLE days", "public.calendar (table)"} {
		assert.Equal(t, 1, strings.Count(text, want), want)
	}
	assert.NotContains(t, text, "Not for everyone.")
	assert.NotContains(t, text, "pinned:")
	assert.LessOrEqual(t, len(text), briefing.MaxBytes)

	found, _ := index.DescribeContext("churn", nil)
	assert.Contains(t, found, "Who left.")
}

func TestPinnedTablesTakeNoRoomFromThoseThatMatch(t *testing.T) {
	var columns []string
	for i := range 200 {
		columns = append(columns, fmt.Sprint("column_", i))
	}
	catalog := append(fillers(100), table("orders", columns...))
	var context contextfile.Context
	for i := range contextfile.MaxPinnedTables {
		catalog = append(catalog, table(fmt.Sprint("wide_", i), columns...))
		context.Tables = append(context.Tables, contextfile.TableNote{Name: fmt.Sprint("wide_", i), Pinned: true})
	}

	text := brief(catalog, context, "How many orders?")
	described := describedIn(text)
	assert.Equal(t, "public.orders", described[0])
	assert.Len(t, described, 1+contextfile.MaxPinnedTables)
	assert.Contains(t, text, "column_199")
	assert.LessOrEqual(t, len(text), briefing.MaxBytes)
}

func TestAQuestionInAnotherLanguageGetsTheTablesOfItsMetric(t *testing.T) {
	catalog := append(
		fillers(138),
		table("payment", "amount", "rental_id"),
		table("rental", "rental_id"),
		table("staff", "pay"),
	)
	const japanese = "先月の売上はいくらでしたか？"
	other := contextfile.Metric{Name: "人件費", Definition: "public.staff の合計"}
	for name, c := range map[string]struct {
		question string
		metrics  []contextfile.Metric
	}{
		"a qualified name":      {japanese, []contextfile.Metric{other, {Name: "売上", Definition: "The sum of payment.amount."}}},
		"no spaces around it":   {japanese, []contextfile.Metric{other, {Name: "売上", Definition: "売上はpayment.amountの合計"}}},
		"a bare name":           {japanese, []contextfile.Metric{other, {Name: "売上", Definition: "payment テーブルの amount の合計"}}},
		"plain words":           {japanese, []contextfile.Metric{other, {Name: "売上", Definition: "All payments."}}},
		"no metric matches":     {japanese, []contextfile.Metric{{Name: "revenue", Definition: "The sum of payment.amount."}}},
		"a word that misleads":  {"Wie hoch war der Umsatz im Monat 12?", []contextfile.Metric{{Name: "Umsatz", Definition: "All payments."}}},
		"a synonym":             {japanese, []contextfile.Metric{other, {Name: "revenue", Definition: "All payments.", Extra: map[string]any{"label": "売上"}}}},
		"made of other metrics": {japanese, []contextfile.Metric{other, {Name: "売上", Definition: "metric takings less tax"}, {Name: "takings", Definition: "public.payment"}}},
	} {
		described := describedIn(brief(catalog, contextfile.Context{Metrics: c.metrics}, c.question))
		assert.Equal(t, "public.payment", described[0], name)
		assert.Contains(t, described, "public.rental", name)
	}

	described := describedIn(brief(catalog, contextfile.Context{}, japanese))
	assert.ElementsMatch(
		t,
		[]string{"public.payment", "public.rental"},
		described[:2],
		"with no context, those that join",
	)
}

func TestASchemaThatTheQuestionNamesComesFirst(t *testing.T) {
	catalog := append(fillers(100), table("orders", "total"), table("sales", "total"), table("holidays", "day"))
	for _, schema := range []string{"archive", "sales", "sales_eu", "yelp"} {
		catalog = append(catalog, inSchema(schema, table("facts", "order_total")))
	}
	for i := range 60 {
		catalog = append(catalog, inSchema("yelp", table(fmt.Sprint("extra_", i), "x")))
	}
	catalog = append(catalog, inSchema("archive", table("public_holidays", "day")))
	for question, want := range map[string]string{
		"What is the total of orders in the sales schema?":        "sales.facts",
		"In sales, what is the total of orders?":                  "sales.facts",
		"total of orders for sales_eu":                            "sales_eu.facts",
		"What is the total of orders on Yelp?":                    "yelp.facts",
		"archiveスキーマの注文は何件？":                                      "archive.facts",
		"Total of orders in sales_eu.facts":                       "sales_eu.facts",
		"And the orders of archive?\nThe total of orders on Yelp": "archive.facts",
		"What is the total of sales?":                             "public.sales",
		"Which are public holidays?":                              "archive.public_holidays",
	} {
		assert.Equal(t, want, describedIn(brief(catalog, contextfile.Context{}, question))[0], question)
	}
}

func TestALongSectionDoesNotPushOutTheOthersWhenShortened(t *testing.T) {
	text := "# Briefing\nToday.\n\n## Earlier queries\n" + strings.Repeat("- SELECT 1\n", 700) +
		"\n" + brief(fillers(30), contextfile.Context{Documents: []contextfile.Document{{Text: "A rule.\n## Its heading", Pinned: true}}}, "")
	short := briefing.Shorten(text, 2_000)
	assert.Less(t, len(short), 2_200)
	for _, want := range []string{"Today.", "- SELECT 1", "A rule.\n ## Its heading", "public.filler_0 (table)"} {
		assert.Contains(t, short, want)
	}
}
