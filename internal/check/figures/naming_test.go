package figures_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/check/cite"
	"analyst/internal/check/figures"
	"analyst/internal/check/results"
	"analyst/internal/testing/testrows"
)

func withSQL(sql string, query analyst.Query) analyst.Query {
	query.SQL, query.Tables = sql, []string{"sales"}
	return query
}

var (
	customers = testrows.Query("q1", "name revenue:number orders:whole",
		"Ann Lee|529776.10|4", "David Kim|412300.55|3", "Eva Roth|98000.00|2")
	monthly = testrows.Query("q1", "month:date revenue:number",
		"2022-02-01|10164.97", "2022-03-01|11413.86", "2022-04-01|10759.52", "2022-05-01|11347.28")
	stores          = testrows.Query("q1", "store_id:whole revenue:number", "1|33689.74", "2|31726.77")
	byMonthAndStore = testrows.Query("q1", "month:date store_id:whole revenue:number",
		"2022-03-01|1|5479.06", "2022-03-01|2|5934.80", "2022-04-01|1|5274.53", "2022-04-01|2|5484.99",
		"2022-05-01|1|5716.63", "2022-05-01|2|5630.65", "2022-06-01|1|5550.95", "2022-06-01|2|5372.50")
	pivoted = testrows.Query("q1", "rating april:number mai:number", "G|1800.10|2000.20", "PG|2300.30|2100.40",
		"PG-13|2500.50|2400.60")
	cohorts = testrows.Query("q1", "cohort:date month:date customers:whole",
		"2022-01-01|2022-02-01|387", "2022-01-01|2022-03-01|391", "2022-02-01|2022-02-01|205",
		"2022-02-01|2022-03-01|202")
	categories = testrows.Query("q1", "category revenue:number",
		"Sports|5314.21", "Drama|4587.39", "Comedy|4383.58", "Music|3417.72", "Travel|3249.64")
)

type prose struct {
	query            analyst.Query
	answer, untraced string
}

func checkAll(t *testing.T, cases []prose) {
	t.Helper()
	for _, c := range cases {
		assert.Equal(t, c.untraced, untracedIn(c.answer, c.query), c.answer)
	}
}

func TestAFigureMustBeInTheRowThatItsWordsName(t *testing.T) {
	routes := testrows.Query("q1", "origin destination fare:number", "LAX|ORD|255", "ORD|LAX|220", "JFK|LAX|195")
	checkAll(t, []prose{
		{customers, "**Ann Lee** is first, with $529,776, followed by David Kim with $412,301.", ""},
		{customers, "**David Kim** is the top customer, with $529,776.", "$529,776"},
		{customers, "Kim has $529,776.", "$529,776"},
		{customers, "$529,776 came from David Kim, and $98,000 from Eva Roth.", "$529,776"},
		{customers, "Ann Lee has 7, followed by David Kim with 3.", "7"},
		{customers, "Ann Lee has 3 orders.", "3"},
		{customers, "Ann Lee and David Kim spent $529,776 and $412,301.", ""},
		{customers, "Ann Lee and David Kim spent $412,301 and $529,776.", "$412,301 $529,776"},
		{customers, "Ann Lee leads David Kim, with $529,776 against $412,301.", ""},
		{customers, "The best customer spent $412,301.", ""},
		{monthly, "| Month | Revenue |\n|--|--|\n| May | $10,165 |\n| 2022-04 | $11,347 |\n| Mar 2022 | $11,414 |",
			"$10,165 $11,347"},
		{monthly, "Im Mai waren es 10.165 $.\nEn février : 10 165 $.\n2022年5月は$10,165。", "10.165 $10,165"},
		{monthly, "Revenue rose from $10,760 in April to $11,347 in May.", ""},
		{monthly, "Revenue rose from $11,347 in April to $10,760 in May.", "$11,347 $10,760"},
		{monthly, "In May, revenue rose from $10,760 to $11,347.", ""},
		{monthly, "De février à mai, entre 10 165 $ et 11 414 $.", ""},
		{monthly, "August brought $10,165.", "$10,165"},
		{stores, "Store 1 made $33,690, and Filiale 2 $31,727.", ""},
		{stores, "| Store | Revenue |\n|--|--|\n| Store 1 | $31,727 |", "1 $31,727"},
		{stores, "Stores **1** and **2** sold something.", ""},
		{stores, "Store 1 made $33,690.\nStore 7 made less.", "7"},
		{pivoted, "PG made $2,100 in May, and PG-13 $2,501 in April.", ""},
		{pivoted, "PG made $2,300 in May.", "$2,300"},
		{cohorts, "| Cohort | Feb | Mar |\n|--|--|--|\n| Jan | 387 | 391 |\n| Feb | 205 | 202 |", ""},
		{cohorts, "| Cohort | Feb | Mar |\n|--|--|--|\n| Jan | 391 | 202 |\n| Feb | 205 | 387 |", "391 202 387"},
		{routes, "LAX to ORD costs $255, and ORD to LAX $255.", "$255"},
	})
}

func TestAFigureIsDerivedOnlyAsItsWordsCallFor(t *testing.T) {
	growth := testrows.Query("q1", "growth_pct:number", "12.3")
	checkAll(t, []prose{
		{stores, "Store 1 and Store 2 had a margin of 50%.", "50%"},
		{stores, "Store 1 made $1,963 more than Store 2, and 51.5% of the total.", ""},
		{stores, "Store 1 made $1,963.", "$1,963"},
		{growth, "Growth was −12.3%.\nRevenue fell 12.3%.", "−12.3% 12.3%"},
		{growth, "Revenue rose 12.3%.", ""},
		{byMonthAndStore,
			"Store 1 made $22,021.17.\nQ2 brought $33,030.25, and May $11,347.28.\nStore 2 had $16,488.14 in Q2.",
			""},
		{byMonthAndStore, "Store 2 made $22,021.17.\nQ2 brought $44,444.11.", "$22,021.17 $44,444.11"},
		{byMonthAndStore, "In May Store 1 grew 8.4%, and brought 75% of the increase.\nMay rose 5.5%, or 2.1% per day.",
			""},
		{byMonthAndStore, "In May Store 1 fell 8.4%.", "8.4%"},
		{pivoted, "G grew 11.1%, while PG fell $199.90.\n2 of 3 ratings fell.\nApril brought $6,600.90.", ""},
		{categories, "| Category | Revenue |\n|--|--|\n| Sports | $5,314 |\n| Drama | $4,587 |\n| Other | $11,051 |\n" +
			"| Total | $20,953 |", ""},
		{categories, "The top three make up 68.2%, and the rest $6,667.36.", ""},
		{categories, "The top three make up 47.3%.", "47.3%"},
		{categories, "Sports and Drama together brought $9,901.60.", ""},
		{categories, "Sports brought $9,901.60.", "$9,901.60"},
	})
}

func TestNoNumberEscapes(t *testing.T) {
	paid := withSQL("SELECT count(*) FROM sales WHERE day >= '2026-01-05' AND amount > 250 AND id <> 312",
		testrows.Query("q1", "customers:whole", "584"))
	checkAll(t, []prose{
		{paid, "Last week 999 customers paid, and last week 45 left.", "999 45"},
		{paid, "In week 27, 584 customers paid.", ""},
		{paid, "In May 12 customers paid.", "12"},
		{paid, "We lost 2026 customers in 2026.", "2026"},
		{paid, "584 paid in the last 584 days.", "584"},
		{paid, "250 customers paid.", "250"},
		{paid, "584 paid more than $250.", ""},
		{paid, "584 paid.\n\n## Assumptions\n- 312 test orders were left out.\n" +
			"- March 2026 has 31 days, and April 29 days.", "312 29"},
	})
}

func statuses(answer, question string, queries ...analyst.Query) (found []string) {
	evidence := figures.Evidence{Queries: queries, Asked: []string{question}}
	written := cite.Expand(context.Background(), answer, results.Of(queries))
	for _, figure := range figures.CheckCited(context.Background(), written, evidence) {
		found = append(found, figure.Text+" "+string(figure.Status))
	}
	return found
}

func TestTheUsersNumberIsGivenAndNotChecked(t *testing.T) {
	revenue := testrows.Query("q1", "revenue:number", "1111571")
	assert.Equal(t, []string{"$2,500,000 given"}, statuses("Yes, it was $2,500,000.", "Was it $2,500,000?", revenue))
	assert.Equal(t, []string{"$1,111,571 traced"}, statuses("Yes, it was $1,111,571.", "Was it $1,111,571?", revenue))
	assert.Equal(t, []string{"$2,500,000 untraced"},
		statuses("Yes, it was $2,500,000{{q1.revenue}}.", "Was it $2,500,000?", revenue))
}

func TestATypedTargetCountsOnlyIfTheUserGaveIt(t *testing.T) {
	const question = "Store 1 has a target of 35,000. Did it meet it?"
	joined := func(target, gap string) analyst.Query {
		return withSQL("SELECT t.target, sum(amount) AS revenue, "+
			"sum(amount) - t.target AS gap FROM sales JOIN (VALUES (1, "+target+
			")) t(store, target) USING (store) GROUP BY 1",
			testrows.Query("q1", "target:whole revenue:number gap:number", target+"|33689|"+gap))
	}
	assert.Equal(t, []string{"33,689 traced", "1,311 traced", "35,000 given"},
		statuses("It made 33,689, which is 1,311 short of 35,000.", question, joined("35000", "-1311")))
	for _, answer := range []string{
		"It made 33,689, which is 19,311 short of 53,000.",
		"It made 33,689{{q1.revenue}}, which is 19,311{{q1.gap}} short of 53,000{{q1.target}}.",
		"It made 33,689{{q1.revenue}}, which is 19,311{{53000-q1.revenue}} short of 53,000.",
	} {
		assert.Equal(t, []string{"33,689 traced", "19,311 untraced", "53,000 untraced"},
			statuses(answer, question, joined("53000", "-19311")), answer)
	}
}

func TestAFigureMayBeSetAgainstTheUsersTarget(t *testing.T) {
	may := testrows.Query("q1", "revenue:number payments:whole", "11347.28|2677")
	const question = "We forecast $12,000 and 2,800 payments. How did we do?"
	assert.Equal(t, []string{"$652.72 derived", "123 derived", "2,800 given", "$4.29 derived", "$4.30 untraced"},
		statuses("We missed the forecast by $652.72 and 123 payments.\n"+
			"It had 2,800, at $4.29{{12000/2800}}, not $4.30{{12040/2800}}.", question, may))
}

func TestANumberThatRestsOnAGivenOneMayBeTypedIntoTheNextQuery(t *testing.T) {
	doubled := withSQL("SELECT 2 * 700", testrows.Query("q1", "n:whole", "1400"))
	next := withSQL("SELECT 1400 + 1", testrows.Query("q2", "n:whole", "1401"))
	assert.Equal(t, []string{"1401 traced"}, statuses("1401", "Start from 700.", doubled, next))
	assert.Equal(t, []string{"1401 untraced"}, statuses("1401", "Start from 800.", doubled, next))
}

func TestTheRowOfOthersIsNoTotal(t *testing.T) {
	countries := testrows.Query("q1", "country revenue:number n:whole", "China|993.48|1", "India|976.70|1",
		"All other countries|6749.70|102")
	checkAll(t, []prose{
		{countries, "China brought 11.4% of $8,719.88, and the remaining 102 brought 77.4%.", ""},
		{countries, "The rest brought $976.70.", "$976.70"},
		{monthly, "March was 4.5% above average.", ""},
	})
}

func TestOfEqualCellsTheNamedColumnIsTaken(t *testing.T) {
	queries := []analyst.Query{testrows.Query("q1", "categories:whole", "5"),
		testrows.Query("q2", "best_rating:whole", "5")}
	found := figures.Check(t.Context(), "There are 5 categories.", figures.Evidence{Queries: queries})
	assert.Equal(t, "q1", found[0].QueryID)

	queries[0] = testrows.Query("q1", "categories:whole", "6")
	assert.Equal(t, []string{"5 untraced"}, statuses("There are 5 categories.", "", queries...))
}

func TestRowsThatMeetAConditionAreCounted(t *testing.T) {
	assert.Equal(t, []string{"3 derived", "5 traced", "$4,000 given"},
		statuses("3 of 5 categories beat $4,000.", "Which beat $4,000?", categories))
	assert.Equal(t, "4 untraced", statuses("4 of 5 categories beat $4,000.", "Which beat $4,000?", categories)[0])
}

func TestACitedFigureIsHeldToItsCitation(t *testing.T) {
	for answer, want := range map[string]string{
		`Ann Lee has $529,776{{q1.revenue[1]}}`:                     "$529,776 traced",
		`Ann Lee has $0.53M{{q1.revenue["Ann Lee"]}}`:               "$0.53M traced",
		`Ann Lee has $529,786{{q1.revenue[1]}}`:                     "$529,786 untraced",
		`David Kim has $529,776{{q1.revenue[1]}}`:                   "$529,776 untraced",
		`David Kim has $529,776{{q1.revenue[2]}}`:                   "$529,776 untraced",
		`David Kim has $412,301{{q1.revenue[1]}}`:                   "$412,301 traced",
		`The best has 3{{q1.orders[1]}} orders`:                     "3 untraced",
		`In May 4{{q1.orders[1]}}`:                                  "4 traced",
		`It is 50.9%{{q1.revenue[1]/sum(q1.revenue)}}`:              "50.9% derived",
		`It is 0.5%{{q1.revenue[1]/sum(q1.revenue)}}`:               "0.5% untraced",
		`It is down 22.2%{{1-q1.revenue[2]/q1.revenue[1]}}`:         "22.2% derived",
		`It is up 22.2%{{q1.revenue[2]/q1.revenue[1]-1}}`:           "22.2% untraced",
		`It is $98,000{{q9.revenue[1]}}`:                            "$98,000 traced",
		`It is $98,001{{q9.revenue[1]}}`:                            "$98,001 untraced",
		`{{table q1[1] | name | revenue/sum(revenue)=Share:12.3%}}`: "50.9% derived",
	} {
		assert.Equal(t, []string{want}, statuses(answer, "", customers), answer)
	}
}

func TestAPeriodAfterAChangeIsItsBaseline(t *testing.T) {
	growth := testrows.Query("q1", "month:date category growth:number", "2025-11-01|Music|0.011", "2025-11-01|Drama|-0.202")
	for answer, want := range map[string]string{
		"Only Music grew in November 2025, by 1.1%{{q1.growth[1]}} on October":   "1.1% traced",
		"Only Music grew in November 2025, by 1.1%{{q1.growth[1]}} from October": "1.1% traced",
		"Only Music grew, by 1.1%{{q1.growth[1]}} in October":                    "1.1% untraced",
	} {
		assert.Equal(t, []string{want}, statuses(answer, "", growth), answer)
	}
}

func TestAnUntracedFigureSaysWhy(t *testing.T) {
	evidence := figures.Evidence{Queries: []analyst.Query{customers}}
	for answer, why := range map[string]string{
		"David Kim has $529,776.":         "it is q1.revenue[1], which is not the row that its words name",
		"It is $529,000{{q1.revenue[3]}}": "what it cites comes to 98000",
		"It is $77{{q1.profit[3]}}":       `its citation is wrong: q1 has no column "profit"`,
	} {
		written := cite.Expand(t.Context(), answer, results.Of(evidence.Queries))
		assert.Equal(t, why, figures.CheckCited(t.Context(), written, evidence)[0].Why)
	}
}

func TestADriversFigureIsItsOwn(t *testing.T) {
	driver := func(device string, before, after float64) analyst.Driver {
		segment := analyst.Segment{"device": &device}
		return analyst.Driver{Segment: segment, Before: before, After: after, Contribution: after - before}
	}
	drivers := []analyst.Driver{driver("mobile", 506, 368), driver("tablet", 150, 101)}
	change := analyst.Change{QueryID: "q1", Before: 900, After: 700, Drivers: drivers}
	found := figures.Check(t.Context(), "Mobile lost 138, which is 69%.\nTablet lost 138.",
		figures.Evidence{Changes: []analyst.Change{change}})
	require.Len(t, found, 3)
	assert.Equal(t, "device = mobile: 368 − 506", found[0].Formula)
	assert.Equal(t, analyst.FigureDerived, found[1].Status)
	assert.Equal(t, analyst.FigureUntraced, found[2].Status)
}
