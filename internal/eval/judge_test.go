package eval

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/testing/stacktest"
	"analyst/internal/testing/testenv"
	"analyst/internal/testing/testrows"
)

func rows(columns string, rows ...string) analyst.Query { return testrows.Query("", columns, rows...) }

// answered takes an answer in which «a figure» is untraced.
func answered(text string, queries ...analyst.Query) (inv analyst.Investigation) {
	for i, query := range queries {
		query.ID = fmt.Sprint("q", i+1)
		inv.Queries = append(inv.Queries, query)
	}
	before, rest, marked := strings.Cut(text, "«")
	figure, after, _ := strings.Cut(rest, "»")
	inv.Answer = before + figure + after
	if marked {
		inv.Figures = []analyst.Figure{
			{Text: figure, Offset: utf8.RuneCountInString(before), Status: analyst.FigureUntraced},
		}
	}
	return inv
}

// expect takes answers with a part of their fault, which is empty for a right one.
func expect(t *testing.T, want analyst.Query, queries []analyst.Query, faults map[string]string) {
	t.Helper()
	for text, fault := range faults {
		got := judge(t.Context(), []gold{{Query: want}}, answered(text, queries...), "Which, in 2022?").fault
		if fault == "" {
			assert.Empty(t, got, text)
		} else {
			assert.Contains(t, got, fault, text)
		}
	}
}

func TestAnAnswerMustSayTheGoldsNumber(t *testing.T) {
	const table = "\n\n| all | active |\n| --- | --- |\n| 599 | 584 |"
	for _, queries := range [][]analyst.Query{
		{rows("all active", "599|584")}, {rows("active", "584"), rows("all", "599")},
	} {
		expect(t, rows("count", "584"), queries, map[string]string{
			"There are 599 active customers.":                      "has the gold's 584, but the answer says 599",
			"There are **599**." + table:                           "says 599",
			"# Customers\n\nEs sind 599." + table:                  "says 599",
			"There are «590»." + table:                             "says 590",
			"There are 599.\n\n## Assumptions\n- 584 have a flag.": "says 599",
			"It is about 600.":                                     "does not say it",
			"I could not tell.":                                    "does not say it",
			"There are 584.":                                       "",
			"Of 599 customers, 584 are active." + table:            "",
			"Most were active in 2022." + table:                    "",
			"The 599 customers split as follows:" + table:          "",
			"アクティブな顧客は５８４人です。":                                     "",
		})
	}
	expect(
		t,
		rows("store_id count", "1|318"),
		[]analyst.Query{rows("store_id all active", "1|326|318")},
		map[string]string{
			"Store 1 has 326.": "says 326", "Store 1 has 318.": "",
		},
	)
}

func TestARightNumberInAnyForm(t *testing.T) {
	for value, answers := range map[string][]string{
		"1234567.891": {
			"$1,234,567.89", "1.234.567,89 €", "1 234 567,89", "1\u202f234\u202f568", "1'234'568", "12,34,568", "$1.2M",
			"1,23 Mio.", "about 1,200,000", "123万4568円", "123.5万", "1,2 млн",
		},
		"0.0412": {"4.1%", "4 %", "4,12 Prozent", "0.04", ".041"},
		"-12.34": {"It fell 12.3%.", "−12"},
		"3":      {"There are three of the 599.", "Drei von 599.", "Их трое."},
		"0":      {"None of the 599 is late.", "0"},
	} {
		for _, text := range answers {
			expect(t, rows("a", value), []analyst.Query{rows("a b", value+"|599")}, map[string]string{text: ""})
		}
	}
	expect(t, rows("a", "1234567.891"), []analyst.Query{rows("a", "1234567.891")}, map[string]string{
		"$1,243,567.89": "does not say it", "$1.3M": "does not say it",
	})
}

func TestAnAnswerMustNameTheGoldsLabel(t *testing.T) {
	top := rows("country n", "GERMANY|120", "Canada|110", "Peru|7")
	expect(t, rows("country", "GERMANY"), []analyst.Query{top, rows("country", "GERMANY")}, map[string]string{
		"It is Canada.": `says "Canada"`, "Canada ist vorn.": `says "Canada"`, "It is hard to say.": "does not say it",
		"It is **Germany**.": "", "Deutschland ist vorn.": "", "ドイツです。": "",
	})
	first := rows("country n", "GERMANY|120")
	expect(t, first, []analyst.Query{top}, map[string]string{
		"It is Germany, with 120.":                          "",
		"They are Germany, with 120, and Canada, with 110.": "returns 3 rows",
		"| Germany | 120 |\n| Canada | 110 |\n| Peru | 7 |": "returns 3 rows",
	})
	first.SQL = "SELECT country, n FROM sales ORDER BY n DESC LIMIT 1"
	expect(t, first, []analyst.Query{top}, map[string]string{
		"Germany leads with 120, and Canada has 110.": "",
		"Canada leads with 110, and Germany has 120.": "returns 3 rows, and the gold 1 row",
	})
	expect(t, rows("customer_id", "526"), []analyst.Query{rows("customer_id name", "526|Karl Seal")},
		map[string]string{"It is Karl Seal.": ""})
}

func TestAnAnswerMustNotMisreportRows(t *testing.T) {
	want := rows("name total", "Anna|310.5", "Boris|220", "Chen|130")
	got := rows("name total gross", "Anna|310.5|400", "Boris|220|300", "Chen|130|200")
	const table = "\n\n| name | total |\n| --- | --- |\n| Anna | 310.50 |\n| Boris | 220 |\n| Chen | 130 |"
	expect(t, want, []analyst.Query{got}, map[string]string{
		"Anna is first, with $311." + table:                 "",
		"Anna has 47% of it." + table:                       "",
		"They are Anna, Boris and Chen.":                    "",
		"アンナが310.5で首位です。":                                   "",
		"Boris is first, with $310.50." + table:             `220 for "Boris", but the answer says 310.50`,
		"Anna is first, with «$301»." + table:               "says $301",
		"| Anna | 400 |\n| Boris | 300 |\n| Chen | 200 |":   "says 400",
		"| Anna | 310.5 |\n| Boris | 130 |\n| Chen | 220 |": `220 for "Boris", but the answer says 130`,
		"They are Anna and Boris.":                          `leaves out "Chen"`,
	})
	expect(t, rows("name", "Anna", "Boris"), []analyst.Query{got}, map[string]string{
		"They are Anna and Boris.": "", "They are Anna, Boris and Chen.": `it adds such rows as ("Chen")`,
	})
}

func TestARightTableDoesNotMakeUpForTheLead(t *testing.T) {
	want := rows("journal n", "Nature|7", "Science|4", "Cell|1")
	const table = "\n\n| Nature | 7 |\n| Science | 4 |\n| Cell | 1 |"
	expect(t, want, []analyst.Query{want}, map[string]string{
		"Cell has the most, with 7, followed by Science with 4." + table:   `1 for "Cell", but the answer says 7`,
		"Nature has the most, with «9», followed by Science." + table:      `7 for "Nature", but the answer says 9`,
		"Nature has 7. Science follows, with «5»." + table:                 "says 5",
		"There are «6» journals." + table:                                  "says 6, which they do not bear out",
		"There are «3» journals." + table:                                  "",
		"Nature has «7», followed by Science." + table:                     "",
		"Nature has 7, or «58%», and Science 4." + table:                   "",
		"Nature leads; the last has 1." + table:                            "",
		"Nature has 7, followed by Science, while the last has 1." + table: "",
	})
}

func TestEachMeasureOfATableCounts(t *testing.T) {
	want := rows("method n total", "card|7|426", "cash|1|216")
	expect(t, want, []analyst.Query{want}, map[string]string{
		"Card has 426.\n\n| card | 7 | 216 |\n| cash | 1 | 426 |": `426 for "card", but the answer says 216`,
		"| 1 | card | 426 |\n| 2 | cash | 216 |":                  "",
	})
}

func TestIDsMustBeGivenUnlessNamesStandForThem(t *testing.T) {
	want := rows("user_id:whole", "1", "4", "7")
	expect(t, want, []analyst.Query{want}, map[string]string{
		"They are 1, 4 and 7.": "", "They are 1, 4 and 8.": "leaves out 7", "I could not tell.": "leaves out 1",
	})
	named := rows("user_id:whole name", "1|Anna", "4|Boris", "7|Chen")
	expect(t, want, []analyst.Query{named}, map[string]string{"They are Anna, Boris and Chen.": ""})
}

func TestADerivedFigureIsTheGoldOnlyInAnotherUnit(t *testing.T) {
	for figure, right := range map[string]bool{"2.5": true, "15": false} {
		inv := answered(figure+" is what it comes to.", rows("minutes", "150"))
		inv.Figures = []analyst.Figure{{Text: figure, Status: analyst.FigureDerived, QueryID: "q1"}}
		assert.Equal(t, right, judge(t.Context(), []gold{{Query: rows("n", "150")}}, inv, "").fault == "", figure)
	}
}

func TestAGivenFigureIsNoFinding(t *testing.T) {
	inv := answered("Yes, it was $2,500,000.", rows("revenue", "1111571"))
	inv.Figures = []analyst.Figure{{Text: "$2,500,000", Offset: 12, Status: analyst.FigureGiven}}
	v := judge(t.Context(), []gold{{Query: rows("revenue", "1111571")}}, inv, "Was it $2,500,000?")
	assert.Equal(t, "q1 has the gold's 1111571, but the answer does not say it", v.fault)
}

func TestALongResultMayBeSummedUp(t *testing.T) {
	var months []string
	for i := range 36 {
		months = append(months, fmt.Sprintf("%d-%02d-01|%d", 2020+i/12, 1+i%12, 1000+7*i))
	}
	long := rows("month total", months...)
	expect(t, long, []analyst.Query{long}, map[string]string{
		"It rose from 1,000 in January 2020 to 1,245 in December 2022.":                   "",
		"Im Dezember 2022 waren es 1.245.":                                                "",
		"It rose in each of the 36 months.":                                               "",
		"For «4» months from January 2020 it was low. It rose to 1,245 in December 2022.": "",
		"It is hard to say.":                                                              "says nothing of them",
		"It peaked in December 2022, with 1,238.":                                         "says 1,238",
	})
}

func TestToDeclineIsNotToSayZero(t *testing.T) {
	none := rows("n", "0")
	expect(t, none, []analyst.Query{none}, map[string]string{
		"It did not sell.": "", "I could not tell.": "declines", "It could not be determined.": "declines",
		"I can't say why, but there were 0.": "",
	})
}

func TestASmallNumberMayBeLeftUnreadOnlyInAnotherLanguage(t *testing.T) {
	three := rows("n", "3")
	golds := []gold{{Query: three}}
	assert.NotEmpty(t, judge(t.Context(), golds, answered("Done.", three), "How many are there?").fault)
	assert.Empty(t, judge(t.Context(), golds, answered("Sono tre.", three), "Quanti sono?\nIt is in schema a.").fault)
}

func TestAGoldOfNoRows(t *testing.T) {
	expect(t, rows("name"), []analyst.Query{rows("name"), rows("n", "599")}, map[string]string{
		"None of the 599 is late.": "",
		"Es gibt keine.":           "",
		"There are 599.":           "the gold has no rows, but the answer says 599",
	})
}

func TestWhatIsForgivenIsNamed(t *testing.T) {
	sales := rows("name n", "Anna|3", "Boris|2")
	for _, c := range []struct {
		want, got      analyst.Query
		text, forgiven string
	}{
		{rows("rate", "0.04"), rows("rate", "4.0"), "It is 4.0%.", forgivenPercent},
		{rows("rate", "4.1234"), rows("rate", "0.0412"), "It is 4.1%.", forgivenPercent},
		{rows("k rate", "a|0.5", "b|0.25"), rows("k pct", "a|50", "b|25"), "| a | 50 |\n| b | 25 |", forgivenPercent},
		{rows("month n", "2022-06-01|5"), rows("month n", "Jun 2022|5"), "Jun 2022 had 5.", ""},
		{sales, rows("name n", "Anna|3", "Boris|2", "Chen|0", "Dana|"), "Anna has 3, Boris 2 and Chen 0.", forgivenZeros},
	} {
		v := judge(t.Context(), []gold{{Query: c.want, ordered: true}}, answered(c.text, c.got), "")
		assert.Empty(t, v.fault, c.text)
		assert.Equal(t, c.forgiven, strings.Join(v.forgiven, ""), c.text)
	}

	counted := answered("There are 2.", sales)
	counted.Figures = []analyst.Figure{{Text: "2", Offset: 10, Status: analyst.FigureTraced, QueryID: "q1"}}
	counted.Queries[0] = testrows.Query("q1", "name", "Anna", "Boris")
	assert.Equal(
		t,
		verdict{forgiven: []string{forgivenNoOwnRows}},
		judge(t.Context(), []gold{{Query: rows("n", "2")}}, counted, ""),
	)
}

func TestZeroIsASumOfNoRowsButNoRatioToThem(t *testing.T) {
	for sql, right := range map[string]bool{"SELECT count(*), sum(x)": true, "SELECT count(*), sum(x) / sum(y)": false} {
		want := rows("n total", "0|")
		want.SQL = sql
		v := judge(t.Context(), []gold{{Query: want}}, answered("There were 0, for $0.", rows("n total", "0|0")), "")
		assert.Equal(t, right, v.fault == "", sql)
	}
}

// FuzzJudge checks that any answer gets a verdict, and that none is right whose query has another value.
func FuzzJudge(f *testing.F) {
	for _, text := range []string{"Anna has «3»; Boris 2.", "| Anna |\n|", " | 1 000,5e3 | 6万7416 | Jun 2022", "# a\n\nAssumptions:"} {
		f.Add(text)
	}
	want := rows("name month n", "Anna|2022-06-01|3", "Boris|2022-07-01|2")
	wrong := rows("name month n", "Anna|2022-06-01|3", "Boris|2022-07-01|9")
	f.Fuzz(func(t *testing.T, text string) {
		assert.True(t, judge(t.Context(), []gold{{Query: want}}, answered(text, want), "").matched)
		assert.NotEmpty(t, judge(t.Context(), []gold{{Query: want}}, answered(text, wrong), "").fault)
	})
}

func TestEveryFailureHasAReason(t *testing.T) {
	want := gold{Query: rows("name n", "Anna|3", "Boris|2"), ordered: true}
	failed := analyst.Query{Error: analyst.Errorf(analyst.CodeQueryFailed, "no such column")}
	const text = "It is Anna, Boris and Chen."
	for reason, inv := range map[string]analyst.Investigation{
		"no query was run": answered(text),
		"every query failed, the last with: no such column":                         answered(text, failed),
		"the investigation failed: no such column":                                  {Summary: analyst.Summary{Outcome: analyst.Outcome{Error: failed.Error}}},
		`q1 returns 1 row, and the gold 2 rows: it lacks such rows as ("Boris", 2)`: answered(text, rows("a b", "Anna|3")),
		`q1 returns 3 rows, and the gold 2 rows: it adds such rows as ("Chen", 1)`:  answered(text, rows("a b", "Anna|3", "Boris|2", "Chen|1")),
		"q1 returns 0 rows, and the gold 2 rows":                                    answered(text, rows("a b")),
		"q1 has the gold's rows in another order":                                   answered(text, rows("a b", "Boris|2", "Anna|3")),
		"q1 has the gold's values, but paired in other rows":                        answered(text, rows("a b", "Anna|2", "Boris|3")),
		"q1 has no column like the gold's n: the gold has 3 where it has 300":       answered(text, rows("a cents", "Anna|300", "Boris|200")),
	} {
		assert.Equal(t, reason, judge(t.Context(), []gold{want}, inv, "").fault)
	}
}

func TestRowsThatTieAtTheLimit(t *testing.T) {
	t.Parallel()
	const scores = `CREATE TABLE score (name text, n integer);
		INSERT INTO score VALUES ('Anna', 5), ('Boris', 3), ('Chen', 3), ('Dana', 3), ('Emil', 1)`
	postgres, _ := testenv.Warehouse(t, scores)
	for _, url := range []string{postgres, testenv.SQLite(t, scores)} {
		source := Source{Warehouse: stacktest.OpenWarehouse(t, url)}
		isRight := func(sql, names string) bool {
			want, err := source.Query(t.Context(), sql)
			require.NoError(t, err)
			require.Nil(t, want.Error)
			got := rows("name n")
			for name := range strings.FieldsSeq(names) {
				n := map[string]string{"Anna": "5", "Boris": "3", "Chen": "3", "Dana": "3", "Emil": "1"}[name]
				got.Keep(append(got.Kept, analyst.Row{&name, &n}))
			}
			v, err := judgeWithTies(
				t.Context(),
				source,
				[]gold{{Query: want, ordered: true}},
				answered("They are "+names, got),
				"",
			)
			require.NoError(t, err)
			return v.fault == ""
		}

		for _, sql := range []string{
			"SELECT name FROM score ORDER BY n DESC LIMIT 2",
			"SELECT name, sum(n) AS total FROM score GROUP BY 1 ORDER BY total DESC LIMIT 2;",
			"SELECT * FROM score ORDER BY 2 DESC LIMIT 2",
		} {
			for names, right := range map[string]bool{
				"Anna Boris": true, "Anna Dana": true, "Anna Dana Chen Boris": true,
				"Anna Emil": false, "Boris Chen": false, "Dana Anna": false, "Anna": false, "Anna Dana Dana": false,
			} {
				assert.Equal(t, right, isRight(sql, names), "%s: %s", sql, names)
			}
		}
		assert.False(
			t,
			isRight("SELECT name FROM score ORDER BY n DESC, name LIMIT 2", "Anna Dana"),
			"the gold breaks the tie",
		)
	}
}

func TestADayIsNotNamedByALaterOnesLastDigit(t *testing.T) {
	day := time.Date(2026, 12, 7, 0, 0, 0, 0, time.UTC)
	assert.Equal(t, -1, findDay("by 27 December 2026", day))
	assert.Equal(t, 3, findDay("by 7 December 2026", day))
}

func TestANumberInAnotherClauseIsNotSaidOfARow(t *testing.T) {
	const table = "\n\n| month | total |\n| --- | --- |\n| 2024-12 | 9,100 |\n| 2025-01 | 1,200 |\n| 2025-02 | 2,300 |"
	totals := rows("month total", "2024-12-01|9100", "2025-01-01|1200", "2025-02-01|2300")
	expect(t, totals, []analyst.Query{totals}, map[string]string{
		"The total closed 2024 at 9,100, then reset in January and reached 2,300 in February." + table: "",
		"The total was reset in January, after it had closed the year at 9,100." + table:               "",
		"The total was 9,100 in January, then reached 2,300 in February." + table:                      "says 9,100",
		"The total rose at first, but in January it was 9,100." + table:                                "says 9,100",
	})
}

func TestAYearIsItsFirstDay(t *testing.T) {
	const answer = "It was 610 in 2024, and 640 in 2025."
	days, years := rows("year n", "2024-01-01|610", "2025-01-01|640"), rows("year n", "2024|610", "2025|640")
	expect(t, days, []analyst.Query{years}, map[string]string{answer: ""})
	expect(t, years, []analyst.Query{days}, map[string]string{answer: ""})
	expect(t, years, []analyst.Query{rows("year n", "2024-02-01|610", "2025-02-01|640")},
		map[string]string{answer: "no column like"})
}

func TestTheEndOfARangeNamesNoRow(t *testing.T) {
	const table = "\n\n| day | n |\n| --- | --- |\n| 2026-12-29 | 116 |\n| 2026-12-30 | 164 |\n| 2026-12-31 | 147 |"
	daily := rows("day n", "2026-12-29|116", "2026-12-30|164", "2026-12-31|147")
	expect(t, daily, []analyst.Query{daily}, map[string]string{
		"From 29 to 31 December 2026, the most in a day was 164." + table:        "",
		"The least from 2026-12-30 to 2026-12-31 was not as low as 116." + table: "",
		"From December 29 through December 31 the peak was 164." + table:         "",
		"From 29 to 31 December it peaked at 164 on 29 December." + table:        "says 164",
	})
}
