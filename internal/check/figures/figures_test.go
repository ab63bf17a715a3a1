package figures_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/check/figures"
	"analyst/internal/check/results"
	"analyst/internal/markdown"
	"analyst/internal/testing/testrows"
)

var evidence = figures.Evidence{
	Asked: []string{"Which regions sold more than 750 units?"},
	Queries: []analyst.Query{
		testrows.Query("q1", "region revenue:number orders:whole rate:number",
			"EMEA|1234567.89|4210|0.1834", "APAC|987654.32|3377|0.251", "Zone 51|-4500.00|2024|"),
		testrows.Query("q2", "id:whole price year:whole", "9007199254740993|$1,999.50|2025"),
	},
}

// describe writes each figure as its text and the first letter of its status.
func describe(answer string) string {
	var found []string
	for _, figure := range figures.Check(context.Background(), answer, evidence) {
		found = append(found, figure.Text+"="+string(figure.Status[0]))
	}
	return strings.Join(found, " ")
}

func TestFigures(t *testing.T) {
	for _, c := range []struct{ answer, want string }{
		{"EMEA made $1,234,567.89, or 1.234.567,89 €, 1\u202f234\u202f568, 1'234'568, 12,34,568",
			"$1,234,567.89=t 1.234.567,89=t 1\u202f234\u202f568=t 1'234'568=t 12,34,568=t"},
		{"**$1.2M**, 1.23 million, 988k, 123.5万, about 990,000 and ٤٢١٠",
			"$1.2M=t 1.23 million=t 988k=t 123.5万=t 990,000=t ٤٢١٠=t"},
		{"$1.3M, 1,234,568.89, 4,211 and 1,000,000", "$1.3M=u 1,234,568.89=u 4,211=u 1,000,000=u"},
		{"18.3%, 18,34 %, 25 percent, but 19.3%", "18.3%=t 18,34 %=t 25 percent=t 19.3%=u"},
		{"Zone 51 lost 4,500 (-$4,500.00) with 2024 orders, over 3 regions", "4,500=t -$4,500.00=t 2024=t 3=t"},
		{"9007199254740993, not 9007199254740992, costs $1,999.50",
			"9007199254740993=t 9007199254740992=u $1,999.50=t"},
		{"From 4,210 to 3,377: 833 fewer, -19.8%, or 0.80 times", "4,210=t 3,377=t 833=d -19.8%=d 0.80=d"},
		{"From 18.3% to 25.1%, up 6.8 points", "18.3%=t 25.1%=t 6.8 points=d"},
		{"9,611 in all; EMEA's 4,210 are 43.8%", "9,611=d 4,210=t 43.8%=d"},
		{"订单4210个，退货777个", "4210=t 777=u"},
		{"In March 4,211 orders, in May 12.5% more", "4,211=u 12.5%=u"},
		{"3,377-4,210", "3,377=t 4,210=t"},

		{"1. On 2025-03-01 10:30:00+00, 1 March 2025, March 3–9, 2025, 01.03.2025 and 2025年3月1日, " +
			"in Q3 2024 and 2025\n2) the 2nd", ""},
		{"Of q1 and X-500, by `LIMIT 77`, https://a.example/88\n```sql\n99\n```", ""},
		{"The top 2 of those over 750 units, and not the top 7 in the last 30 days", "2=d 750=g 7=u 30=u"},
		{"| # | n |\n|---|---|\n| 1 | 4,210 |\n| 17 | 3,377 |", "4,210=t 17=u 3,377=t"},
	} {
		assert.Equal(t, c.want, describe(c.answer), c.answer)
	}
}

func TestProse(t *testing.T) {
	regions := testrows.Query("q1", "region was:whole now:whole", "EMEA|51230|43110", "LATAM|9120|7011",
		"APAC|30410|31875", "AMER|90000|92000")
	months := testrows.Query("q1", "month:date revenue:number",
		"2025-01-01|48120", "2025-02-01|46533", "2025-03-01|51007", "2025-04-01|49870", "2025-05-01|50211",
		"2025-06-01|50338", "2025-07-01|2310000")
	rates := testrows.Query("q1", "week paid:whole rate:number", "a|506|0.042027", "b|368|0.030995")
	for _, c := range []struct {
		query            analyst.Query
		answer, untraced string
	}{
		{regions, "EMEA fell 15.9% (−$8,120) and LATAM fell 23.1%, while APAC grew 4.8%.", ""},
		{regions, "Total revenue fell 3.7%.\nEMEA explains 120% of that.\nAMER is 53% of revenue, 2.1x EMEA.", ""},
		{regions, "EMEA fell 18.8%.\nIt has over 43,200, or under 43,000, or more than 43,000.", "18.8% 43,200 43,000"},
		{regions, "There were 2012 orders; Orders:45, Rp9000, `1,999 orders`\n```\n7,777\n```",
			"2012 45 Rp9000 1,999 7,777"},
		{months, "Revenue dipped 3.3% in February.\nQ2 totalled $150,419, more than in 2024.", ""},
		{months, "2,31 millones, 231만, 48,1 mil, 4万8120, $0.05-2.3 million", ""},
		{months, "Weeks 27–39 (ISO 8601), Jan '25, 2024–25, FY 2024/25, 6/23 to 6/29, 30-Jun-2025, June 3, " +
			"10 and 17, 3. Quartal, KW 27, " +
			"с 1 по 30 сентября, 1 de julho, 3분기, 2025-03-01T10:00:00Z\n\n## Assumptions\n" +
			"- 12 months (365 days), to 2 decimals", ""},
		{rates, "It fell by 1.1 percentage points, or 110 bps.", ""},
		{rates, "Conversions fell 37.5% from 506 to 368, a drop of 73%; in truth they fell 27.3%.", "37.5% 73%"},
		{rates, "From 4.2% to 3.1%, a drop of 7.3 points, for 506% of them.", "7.3 points 506%"},
		{testrows.Query("q1", "retention:number", "0.873"), "Retention is 87.3%, so churn is 12.7%.", ""},
		{testrows.Query("q1", "growth:number", "-0.124"), "It was -12.4%, not +12.4%.", "+12.4%"},
	} {
		assert.Equal(t, c.untraced, untracedIn(c.answer, c.query), c.answer)
	}
}

func TestFiguresAreHeldToTheirMeaning(t *testing.T) {
	countries := testrows.Query("q1", "country revenue:number orders:whole aov:number", "JP|2075436.41|4373|474.602",
		"BR|2003674.97|4274|468.806",
		"FR|1911197.76|4129|462.872", "DE|1767959.55|3746|471.959", "US|1642101.89|3478|472.140")
	quarters := testrows.Query("q1", "q:date revenue:number refund_rate:number",
		"2025-01-01|2308127.73|0.2073", "2025-04-01|2303293.58|0.2029", "2025-07-01|2373846.36|0.1993",
		"2025-10-01|2415102.91|0.2033")
	quarters.SQL = "SELECT q, sum(total), avg(refunded::int) FROM orders GROUP BY 1 LIMIT 100"
	quarters.Tables = []string{"shop.orders"}
	typed := testrows.Query("q1", "revenue:whole half:whole", "2500000|1250000")
	typed.SQL = "SELECT 2500000, 2500000 / 2"
	churn := testrows.Query("q1", "churn_pct:number", "0.85")
	churn.SQL = "SELECT 100.0 * sum(lost) / count(*) FROM accounts"
	for _, c := range []struct {
		query            analyst.Query
		answer, untraced string
	}{
		{countries, "US revenue was $1.65M.\nJP revenue was $2.07M from 4,373 orders.\nJP had 4,848 orders.",
			"$1.65M $2.07M 4,848"},
		{countries, "Total AOV is $2,350.38.\nJP's is $474,602, on 4,373K orders.", "$2,350.38 $474,602 4,373K"},
		{countries, "| Country | Revenue |\n|--|--|\n| JP | $1,642,102 |\n| **US** | $2,075,436 |\n| BR | $2,003,675 |",
			"$1,642,102 $2,075,436"},
		{countries, "| Country | Revenue ($K) | Share (%) | Cumulative |\n|--|--|--|--|\n" +
			"| JP | 2,075 | 22.1 | 22.1% |\n| BR | 2,004 | 21.3 | 43.4% |\n| Total | 9,400 | | 100% |", ""},
		{countries, "| # | Country | Revenue (USD millions) |\n|--|--|--|\n| 1 | JP | 2.08 |\n| 2 | BR | 2.31 |",
			"2.31"},
		{countries, "JP and BR together bring in $4.08M, or 43.4%.\nThe top three account for 63.7%.", ""},
		{countries, "JP earned $433K more than the US.", ""},
		{countries, "207万5,436円, 2.08百万円, R$ 2,08 mi, 2,08 milyon, %22,1", ""},
		{quarters, "Q1's refund rate was 20.7%, not 0.21%.\nFor the year it was 81.3%.\n100% were refunded.",
			"0.21% 81.3% 100%"},
		{quarters, "It fell from 20.7% to 19.9%: by 3.9%, or 0.8 points, but not down 3.9 percentage points.",
			"3.9 percentage points"},
		{quarters, "Q4 revenue was $2.42M, up 1.7% on Q3, and up $41,257.", ""},
		{quarters, "It reached $2.42M, up 1.7% from the previous quarter.", ""},
		{quarters, "H2 ($4.79M) was 3.8% above H1 ($4.61M).", ""},
		{typed, "Revenue was $2,500,000.", "$2,500,000"},
		{churn, "Churn is 0.85%, not 85%.", "85%"},
		{testrows.Query("q1", "revenue_cents:whole wait:interval", "940037058|05:33:20"),
			"$9,400,370.58, in 5.6 hours.", ""},
	} {
		assert.Equal(t, c.untraced, untracedIn(c.answer, c.query), c.answer)
	}
}

func untracedIn(answer string, query analyst.Query) string {
	var untraced []string
	for _, figure := range figures.Check(context.Background(), answer,
		figures.Evidence{Queries: []analyst.Query{query}}) {
		if figure.Status == analyst.FigureUntraced {
			untraced = append(untraced, figure.Text)
		}
	}
	return strings.Join(untraced, " ")
}

func TestAFigureSaysWhereItIsFrom(t *testing.T) {
	answer := "Ü: 3,377 against 4,210 is 833 fewer, of 9,611, and 555 more."
	found := figures.Check(t.Context(), answer, evidence)
	require.Len(t, found, 5)
	assert.Equal(t, analyst.Figure{Text: "3,377", Offset: 3, Status: analyst.FigureTraced, QueryID: "q1", Row: new(1),
		Column: new(2)}, found[0])
	assert.Equal(t, "3377 − 4210", found[2].Formula)
	assert.Equal(t, "sum(q1.orders)", found[3].Formula)
	assert.Equal(t, "Ü: 3,377 against 4,210 is 833 fewer, of 9,611, and 555 [untraced] more.",
		markdown.MarkedAnswer(analyst.Outcome{Answer: answer, Figures: found}))
}

func TestOfEqualCellsTheNamedRowIsTaken(t *testing.T) {
	cities := testrows.Query("q1", "city n:whole", "Oslo|120", "Bern|120", "Rome|120")
	found := figures.Check(t.Context(), "Bern has 120.", figures.Evidence{Queries: []analyst.Query{cities}})
	assert.Equal(t, 1, *found[0].Row)
}

func TestTheTotalOfAFirstPageIsNoTotal(t *testing.T) {
	query := testrows.Query("q1", "n:whole", "1000", "111", "2222")
	query.RowCount = 730
	found := figures.Check(t.Context(), "730 rows, 3,333 in all.", figures.Evidence{Queries: []analyst.Query{query}})
	assert.Equal(t, []analyst.FigureStatus{analyst.FigureTraced, analyst.FigureUntraced},
		[]analyst.FigureStatus{found[0].Status, found[1].Status})
}

func FuzzCheck(f *testing.F) {
	f.Add("1. $1,234.5k on 3 March 2025, -٤٢% `x1`\n| # |\n| 1 |")
	f.Add("Store 1 and 2 rose 5% from May to June, the top 3 per day 4{{q1.revenue[1]}}\n{{table q1}}\n" +
		"| Total | 5 of 9 |")
	f.Add("In Q2 2022, 3–9 May, 31 days: Ann Lee and Kim have 4 and 3, against 2 (PG-13).")
	evidence := evidence
	for i, query := range []analyst.Query{customers, byMonthAndStore, pivoted, cohorts,
		testrows.Query("", "a b:number")} {
		query.ID = fmt.Sprint("q", i+3)
		evidence.Queries = append(slices.Clone(evidence.Queries), query)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		written := cite.Expand(t.Context(), analyst.Storable(answer), results.Of(evidence.Queries))
		characters, end := []rune(written.Text), 0
		for _, figure := range figures.CheckCited(t.Context(), written, evidence) {
			require.GreaterOrEqual(t, figure.Offset, end)
			end = figure.Offset + len([]rune(figure.Text))
			require.Equal(t, string(characters[figure.Offset:end]), figure.Text)
		}
	})
}

func TestAnAveragePassesOverNulls(t *testing.T) {
	query := testrows.Query("q1", "city price:number", "Oslo|410.50", "Bern|220.30", "Rome|")
	assert.Empty(t, untracedIn("The average price is $315.40.", query))
	assert.Equal(t, "$210.27", untracedIn("The average price is $210.27.", query))
}

func TestProseBetweenTwoSpansOfCodeIsChecked(t *testing.T) {
	checked := figures.Check(t.Context(), "`revenue` was 17,051 (up 26%), and `sales` less.", figures.Evidence{})
	require.Len(t, checked, 2)
	assert.Equal(t, analyst.FigureUntraced, checked[0].Status)
}
