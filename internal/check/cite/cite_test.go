package cite_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/check/results"
	"analyst/internal/testing/testrows"
)

var set = func() results.Set {
	page := testrows.Query("q3", "n:whole", "1", "2")
	page.RowCount = 500
	return results.Of([]analyst.Query{
		testrows.Query("q1", "name revenue:number orders:whole", "Ann Lee|1500.505|4", "b*|1000|2", "Cy||0"),
		testrows.Query("q2", "month:date store_id:whole revenue:number",
			"2022-04-01|1|100", "2022-04-01|2|200", "2022-05-01|1|110", "2022-05-01|2|180"),
		page,
	})
}()

func TestACitationComesToItsValue(t *testing.T) {
	for formula, want := range map[string]float64{
		`q1.revenue[1]`:                           1500.505,
		`q1.Revenue["ann lee"]`:                   1500.505,
		`q1[2].orders`:                            2,
		`q2.revenue[-1]`:                          180,
		`q2.revenue[month="2022-05", store_id=1]`: 110,
		`sum(q2.revenue["2022-05"])`:              290,
		`sum(q2.revenue[1:2,4])`:                  480,
		`avg(q1.revenue)`:                         1250.2525,
		`count(q2[revenue>105])`:                  3,
		`count(q3)`:                               500,
		`abs(q2.revenue[4]-q2.revenue[2])/2*3`:    30,
		`max(q2.revenue) - min(q2.revenue)`:       100,
	} {
		answer := cite.Expand(t.Context(), "It is **5{{"+formula+"}}**.", set)
		assert.Equal(t, "It is **5**.", answer.Text)
		require.Len(t, answer.Citations, 1, formula)
		assert.InDelta(t, want, answer.Citations[0].Number, 1e-9, formula)
	}
}

func TestAWrongCitationSaysWhy(t *testing.T) {
	for formula, fault := range map[string]string{
		`q7.n`: "no result", `q1.profit[1]`: "no column", `q1.revenue[4]`: "rows 1 to 3", `q1.revenue["Bo"]`: "no row",
		`q1.revenue`: "3 rows", `q1.revenue[3]`: "no value", `q1.orders[1]/q1.orders[3]`: "no value",
		`sum(q3.n)`: "compute this in SQL", `median(q1.orders)`: "no function", `q1.name[1]+1`: "text",
	} {
		answer := cite.Expand(t.Context(), "5{{"+formula+"}}", set)
		assert.Equal(t, "5", answer.Text)
		assert.Contains(t, answer.Citations[0].Fault, fault, formula)
	}
}

func TestCodeWritesTablesAndLoneValues(t *testing.T) {
	for reply, want := range map[string]string{
		"Top:\n{{table q1 | name=Customer | revenue=Revenue:$1,234.56 | revenue/sum(revenue)=Share:12,3 %}}\n" +
			"| Total | 9 |\nEnd.": "Top:\n\n" +
			"| Customer | Revenue | Share |\n| --- | ---: | ---: |\n| Ann Lee | $1,500.51 | 60,0 % |\n" +
			"| b\\* | $1,000.00 | 40,0 % |\n| Cy | — | — |\n" +
			"| Total | 9 |\nEnd.",
		"{{table q2[store_id=2] | month=Month:Jan 2006 | revenue/prev(revenue)-1=Growth:+1%}}": "| Month | Growth |\n" +
			"| --- | ---: |\n| Apr 2022 | — |\n| May 2022 | -10% |",
		"{{table q2[2:2] | revenue-prev(revenue)=Step:+1}}":                         "| Step |\n| ---: |\n| +100 |",
		"{{q2.month[1]:Q1 2020}}, {{q2.month[3]:2020-Q4}} and {{q2.month[3]:2020}}": "Q2 2022, 2022-Q2 and 2022",
		"{{table q3}}": "| n |\n| ---: |\n| 1 |\n| 2 |\n| … |",
		"Revenue was {{q1.revenue[1]:1.2k}} for {{q1.name[1]}}.": "Revenue was 1.5k for Ann Lee.",
		"Use {{ ref('orders') }} and {a}.":                       "Use {{ ref('orders') }} and {a}.",
		"It is 4.29{{12000/2800}}, or 5{{explain_change}}.":      "It is 4.29, or 5.",
		"It is 5{{q1.reve": "It is 5",
	} {
		answer := cite.Expand(t.Context(), reply, set)
		assert.Equal(t, want, answer.Text)
		assert.Empty(t, answer.Faults)
	}
}

func TestAChartIsPlacedByReference(t *testing.T) {
	answer := cite.Expand(t.Context(),
		"Up.\n\n{{chart q2 bar x=month y=a,b y2=c title=\"By month, 2022\" y2_label=%}}\n\nEnd.", set)
	assert.Equal(t, "Up.\n\nEnd.", answer.Text)
	assert.Equal(t, []analyst.ChartSpec{
		{QueryID: "q2", Kind: "bar", X: "month", Y: []string{"a", "b"}, Y2: []string{"c"}, Title: "By month, 2022",
			Y2Label: "%"},
	}, answer.Charts)
}

func TestWhatCannotBePlacedIsAFault(t *testing.T) {
	for _, notation := range []string{"table q9", "table q1 | profit", "chart q1 bar line", "q1.profit[1]"} {
		assert.Len(t, cite.Expand(t.Context(), "See {{"+notation+"}}", set).Faults, 1, notation)
	}
}

const mixed = "Ann has **$1,501{{q1.revenue[1]}}** {{{q1.orders[1]}}} {a} é {{ x }}\n\n{{table q1 | name | orders}}\n" +
	"| Total | 6 {{sum(q1.orders)} |\n" +
	"{{chart q2 line x=month y=revenue}}\nEnd {{q1.name[1]}} {{q1"

func streamed(ctx context.Context, reply string, dice *rand.Rand) (text string) {
	expander := cite.NewExpander(ctx, set)
	for characters := []rune(reply); len(characters) > 0; {
		size := min(len(characters), 1+dice.IntN(6))
		text += expander.Add(string(characters[:size]))
		characters = characters[size:]
	}
	return text + expander.End()
}

func TestAStreamGivesTheSameTextHoweverItIsCut(t *testing.T) {
	whole := cite.Expand(t.Context(), mixed, set).Text
	assert.NotContains(t, whole, "q1")
	for seed := range uint64(200) {
		require.Equal(t, whole, streamed(t.Context(), mixed, rand.New(rand.NewPCG(seed, 1))))
	}
}

func FuzzExpand(f *testing.F) {
	f.Add(mixed)
	f.Add(`{{table q2[1:3, store_id=1] | abs(revenue-prev(revenue))*1e9=A:+1.234,5 € | month:2022-05}} ` +
		`1{{count(q2["2022-04"])}}`)
	f.Fuzz(func(t *testing.T, reply string) {
		reply = analyst.Storable(reply)
		answer := cite.Expand(t.Context(), reply, set)
		require.Equal(t, answer.Text, streamed(t.Context(), reply, rand.New(rand.NewPCG(1, 1))))
		for _, citation := range answer.Citations {
			require.LessOrEqual(t, citation.End, len(answer.Text))
		}
	})
}
