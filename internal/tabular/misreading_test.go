package tabular

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// reading is a file and its rows, both with " / " between lines, and a part of the doubt about it, if there is one.
type reading struct{ file, rows, doubt string }

func (r reading) check(t *testing.T, table Table) {
	t.Helper()
	_, rows, _ := strings.Cut(written(t, table), " / ")
	assert.Equal(t, r.rows, rows, r.file)
	if r.doubt == "" {
		assert.Empty(t, remarksOf(table, true), r.file)
	} else {
		assert.Contains(t, remarksOf(table, true), r.doubt, r.file)
	}
}

func checkReadings(t *testing.T, readings []reading) {
	for _, r := range readings {
		t.Run("", func(t *testing.T) { r.check(t, readOne(t, strings.ReplaceAll(r.file, " / ", "\n")+"\n")) })
	}
}

func TestAMergedNumberFillsItsRowsOnlyIfItIsALabel(t *testing.T) {
	const once, thrice = "2000|a / |b / |c / 2050|d", "2000|a / 2000|b / 2000|c / 2050|d"
	for name, rows := range map[string]string{
		"budget": once, "Cost per year": once, "number": once, "Fiscal Year": thrice, "Jahr": thrice, "order_id": thrice,
	} {
		b := newBook(t, []any{name, "item"}, []any{2000, "a"}, []any{nil, "b"}, []any{nil, "c"}, []any{2050, "d"})
		require.NoError(t, b.MergeCell("Sheet1", "A2", "A4"))
		reading{name, rows, map[string]string{once: "first of them only: row 2"}[rows]}.check(t, b.read()[0])
	}

	b := newBook(t, []any{"team", "item", "budget"}, []any{"N", "a", 2000}, []any{"N", "b"}, []any{"S", "c", 70})
	require.NoError(t, b.MergeCell("Sheet1", "C2", "C3"))
	reading{"a later column", "N|a|2000 / N|b| / S|c|70", "first of them only"}.check(t, b.read()[0])
}

func TestARowIsNoTotalByChance(t *testing.T) {
	checkReadings(t, []reading{
		{"name,days / Anna,3 / Max,3 / Zoe,5", "Anna|3 / Max|3 / Zoe|5", ""},
		{"name,days / Anna,3 / Zoe,5 / Max,8", "Anna|3 / Zoe|5 / Max|8", ""},
		{"name,days / Max,8 / Anna,3 / Zoe,5", "Max|8 / Anna|3 / Zoe|5", ""},
		{"name,team,days / Anna,x,3 / Zoe,y,5 / Max,,4", "Anna|x|3 / Zoe|y|5 / Max||4", ""},
		{"name,days / Anna,3 / Zoe,5 / Max,5", "Anna|3 / Zoe|5 / Max|5", "may be totals"},
		{"name,days / Anna,3 / Zoe,5 /  / Max,5 / Average,4", "Anna|3 / Zoe|5", ""},
		{"type,amount / salary,500 / lump sum,500 / bonus,70", "salary|500 / lump sum|500 / bonus|70", ""},
		{"shop,n / Aldi,5 / Total Wine,5 / Lidl,7", "Aldi|5 / Total Wine|5 / Lidl|7", "may be totals"},
		{"firm,n / BP,10 / Total,10 / Shell,20", "BP|10 / Total|10 / Shell|20", "may be totals"},
		{"shop,n / Aldi,5 / Lidl,7 / Total Wine,12 / Spar,1", "Aldi|5 / Lidl|7 / Spar|1", "by chance"},
		{
			"car,loss,n / a,part,1 / b,part,2 / c,total,3 / d,total,9 / e,total,8 / f,part,4",
			"a|part|1 / b|part|2 / c|total|3 / d|total|9 / e|total|8 / f|part|4", "may be totals",
		},
		{"item,n / a,5 / Total,5", "a|5", ""},
		{"item,n / a,5 / b,7 / Total sales,12", "a|5 / b|7", ""},
		{"item,n / a,10 / Fruit total,10 / b,5 / c,7 / Nut total,12", "a|10 / b|5 / c|7", ""},
	})
}

func TestAllIsATotalWhereItAddsUp(t *testing.T) {
	const header, parts = "region,product,n / ", "N|A|10 / N|B|20 / S|A|5 / S|B|7"
	checkReadings(t, []reading{
		{header + "N,A,10 / N,B,20 / N,All,30 / S,A,5 / S,B,7 / S,All,12", parts, ""},
		{header + "N,All products,30 / N,A,10 / N,B,20 / S,All products,12 / S,A,5 / S,B,7", parts, ""},
		{header + "N,A,10 / N,B,20 / N,All,30 / S,A,5 / S,B,7 / S,All,12 / All,A,15 / All,B,27 / All,All,42", parts, ""},
		{header + "N,A,10 / N,B,20 / S,A,5 / S,B,7 / Total,A,15 / Total,B,27", parts, ""},
		{
			"year,sex,n / 2024,f,1 / 2025,f,5 / 2024,m,2 / 2025,m,9 / 2024,(all),3 / 2025,(all),14",
			"2024|f|1 / 2025|f|5 / 2024|m|2 / 2025|m|9", "",
		},
		{"region,n / N,10 / S,20 / All,30", "N|10 / S|20", ""},
		{
			"ad,audience,n / a,Men,5 / b,All,5 / c,All,9 / d,Women,3 / e,All,40",
			"a|Men|5 / b|All|5 / c|All|9 / d|Women|3 / e|All|40", "",
		},
		{header + "N,A,10 / N,B,20 / N,All,30 / S,A,5 / S,B,7 / S,All,12 / W,A,1 / W,All,4", parts + " / W|A|1 / W|All|4", "may be"},
	})
}

func TestAnUnquotedCommaMovesNoValueInSilence(t *testing.T) {
	const header = "name,amount,note / "
	checkReadings(t, []reading{
		{header + "A,1,234.50, / B,900,", "A|1234.5| / B|900|", "one number: line 2"},
		{header + "A,1,234.50, / B,2,000,000,late / C,900,", "A|1234.5| / B|2000000|late / C|900|", "lines 2, 3"},
		{header + "A,1,234.50,, / B,900,,", "A|1234.5| / B|900|", "one number: line 2"},
		{header + "A,1,234.50, / B,2,900,", "A|1|234.5 / B|2|900", "may have moved"},
		{"name,city,note / Lee, Bob,Rome, / Day, Al,Oslo, / Cy,Reno,", "Lee|Bob|Rome / Day|Al|Oslo / Cy|Reno|", "lines 2, 3"},
		{"name,units,price / A,1,234, / B,2,900", "A|1|234 / B|2|900", "may have moved: line 2"},
		{"name,units,price / A,1,234, / B,2,90,", "A|1|234 / B|2|90", ""},
	})
}

func TestAnAccountingDashIsZero(t *testing.T) {
	checkReadings(t, []reading{
		{"a,n / x, $5.00  / y, $ -   / z,$-  / w, $      -   ", "x|5 / y|0 / z|0 / w|0", ""},
		{"a;n / x;5,50 € / y; -   € ", "x|5.5 / y|0", ""},
		{"a,n / x,CHF 5 / y,CHF - / z,-", "x|5 / y|0 / z|", ""},
	})
}

func TestWhatStandsBelowATableDoesNotSplitItAtASpacer(t *testing.T) {
	const table, rows = "region,units,,manager,phone / N,1,,Ann,x / S,2,,Bob,y / ", "N|1|Ann|x / S|2|Bob|y"
	checkReadings(t, []reading{
		{table + "Total,3,,,", rows, ""},
		{table + ",3,,,", rows, ""},
		{table + "Source: our books,,,,", rows, ""},
		{table + " / Total,3,,, / Average,1.5,,,", rows, ""},
		{"region,code,,manager,units / N,a,,Ann,1 / S,b,,Bob,2 / ,,,Total,3", "N|a|Ann|1 / S|b|Bob|2", ""},
	})
}

func TestTheCenturyOfAShortYear(t *testing.T) {
	checkReadings(t, []reading{
		{"day / 3/15/48", "1948-03-15", "1930 to 1949"},
		{"day / 15-Mar-48 / 15-Mar-01", "1948-03-15 / 2001-03-15", "1930 to 1949"},
		{"day / 12/31/29 / 1/31/30", "2029-12-31 / 2030-01-31", "2030 to 2049"},
		{"day / 3/15/29 / 3/16/62", "2029-03-15 / 1962-03-16", ""},
	})
}

func TestExcelsDayNumbersAreDatesUnderADatesName(t *testing.T) {
	checkReadings(t, []reading{
		{"day / 45658", "2025-01-01", "Excel's dates"},
		{"created_at / 45658.5", "2025-01-01 12:00:00", "Excel's dates"},
		{"visits per day / 45658", "45658", ""},
	})
}

func TestNoDigitIsLost(t *testing.T) {
	for number, sqlType := range map[string]string{
		"9999999999.9999999":     "DECIMAL(38,7)",
		"0.00000001":             "DECIMAL(38,8)",
		"9.9999999999999999":     "DECIMAL(38,16)",
		"0.30000000000000004":    "DOUBLE",
		"0.333333333333333":      "DOUBLE",
		"0.33333333333333333333": "DECIMAL(38,20)",
	} {
		assert.Equal(t, "n:"+sqlType+" / "+number, written(t, readOne(t, "n\n"+number+"\n")))
	}
}

// These are the rules that docs/files.md gives.
func TestAMarkBeforeThreeDigits(t *testing.T) {
	checkReadings(t, []reading{
		{"a;n / 1,5;1.234", "1.5|1234", ""},
		{"a;n / 1.5;1.234", "1.5|1.234", ""},
		{"a,n / x,1.234", "x|1.234", ""},
		{"a\tn / x\t$1,234", "x|1234", ""},
		{"a;n / x;1.200 / y;987", "x|1200 / y|987", "taken to set off thousands"},
		{"a\tn / x\t1.234", "x|1.234", "taken for a decimal point"},
		{"a;n / x;1.234", "x|1.234", "stays text"},
		{"a\tn / x\t1,234", "x|1,234", "stays text"},
	})
}

func TestATotalNeedsNoWord(t *testing.T) {
	const ledger, first, second = "account,day,amount,unit / ", "4,2025-01-15,10,EUR / 4,2025-01-16,5,EUR", "5,2025-01-17,7,EUR / 5,2025-01-18,2,EUR"
	booked := strings.ReplaceAll(first+" / "+second, ",", "|")
	checkReadings(t, []reading{
		{ledger + first + " / 4,,15,EUR / " + second + " / 5,,9,EUR / ,,24,EUR", booked, "no label and are the sum"},
		{ledger + first + " / *,,15,EUR / " + second + " / *,,9,EUR / **,,24,EUR", booked, "no label and are the sum"},
		{ledger + first + " / 4,,16,EUR / 4,,31,USD", strings.ReplaceAll(first, ",", "|") + " / 4||16|EUR / 4||31|USD", "may be a total"},
		{"month,n / Jan,1 / Feb,2 / Mar,4 / Q1,7 / Apr,3 / May,8 / Q2,11 / YTD,18", "Jan|1 / Feb|2 / Mar|4 / Apr|3 / May|8", ""},
		{"quarter,n / Q1,1 / Q2,2 / Q3,3 / Q4,9", "Q1|1 / Q2|2 / Q3|3 / Q4|9", ""},
		{"page,views,time / a,12,00:01:10 / b,8,00:00:30 / ,25,00:01:00", "a|12|00:01:10 / b|8|00:00:30 / |25|00:01:00", "may be totals"},
		{"r,a,b / E,10,25 / N,5,9 / W,31,47 / All,15.3,27", "E|10|25 / N|5|9 / W|31|47 / All|15.3|27", "may be totals"},
		{"day,land,n / ,,30,Grand total / 1,US,10 / 2,DE,20", "1|US|10 / 2|DE|20", ""},
	})
}

func TestARowOfItsOwnIsNotDoubtedOrLost(t *testing.T) {
	checkReadings(t, []reading{
		{
			"firm,n,day / Acme,1,2025-01-15 / Beta,2,2025-02-03 / Total Energies,3,2025-03-03",
			"Acme|1|2025-01-15 / Beta|2|2025-02-03 / Total Energies|3|2025-03-03", "may be totals",
		},
		{"room,beds,floor / G1,1,a / G2,1,b / H1,2,c / H2,2,d / H3,1,e", "G1|1|a / G2|1|b / H1|2|c / H2|2|d / H3|1|e", ""},
		{"id,state,who,n / 101,open,Ann,1 / 102,open,Bob,2 / 103,open,,3 / 104,shut,Cy,9", "101|open|Ann|1 / 102|open|Bob|2 / 103|open||3 / 104|shut|Cy|9", ""},
		{"what,memo,debit,left / rent,a,5,95 / rent,b,5,90 / rent,,10,80 / tea,c,1,79", "rent|a|5|95 / rent|b|5|90 / rent||10|80 / tea|c|1|79", ""},
		{",name,n / 0,a,10 / 1,b,25 / 2,c,7 / 3,d,", "0|a|10 / 1|b|25 / 2|c|7 / 3|d|", ""},
		{"region,n / NA,1 / EU,5 / NA,2 / APAC,4", "NA|1 / EU|5 / NA|2 / APAC|4", ""},
	})
}

func TestACodeKeepsItsDigits(t *testing.T) {
	checkReadings(t, []reading{
		{"period,price,id / 2025.1,1.10,7.0 / 2025.10,1.1,10.0", "2025.1|1.1|7 / 2025.10|1.1|10", ""},
		{"invoice,section / 120.50,120.50 / 99.9,99.99", "120.5|120.5 / 99.9|99.99", ""},
		{"phone / 5.55123E+12", "5551230000000", "without its last digits"},
	})
}

func TestCurrenciesInFormatsAreNotAddedUp(t *testing.T) {
	b := newBook(t, []any{"mixed", "same"}, []any{100, 1}, []any{200, 2})
	for cell, code := range map[string]string{"A2": `[$$-409]#,##0`, "A3": `#,##0 "€"`, "B2": `[$€-407]0`, "B3": `[$-409]0_$" EUR"`} {
		b.format(cell, code)
	}
	reading{"a workbook", "$100|1 / €200|2", "mixes $ and €"}.check(t, b.read()[0])
}

func TestCommentsDoNotHideTheSeparator(t *testing.T) {
	const file = "# ----\n# Report\nday,n\n1,10\n2,25\n\n# Start\n# End\nchannel,visits,rate\nDirect,100,0.5\n"
	tables, err := ReadText(sectionOf(file), t.TempDir())
	require.NoError(t, err)
	require.Len(t, tables, 2)
	assert.Contains(t, written(t, tables[0])+written(t, tables[1]), "Direct|100|0.5")
}

func TestAQuoteThatIsOpenAtTheEndFailsTheFile(t *testing.T) {
	_, err := ReadText(sectionOf("day,n\n2026-12-01,100\n\"2026-12-02,200\n"), t.TempDir())
	assert.ErrorContains(t, err, "line 3 is not closed")
}

func TestACompactPivotTablesGroupsAreNotSummedWithTheirParts(t *testing.T) {
	checkReadings(t, []reading{
		{
			"Row Labels,Sales / East,300 / Bikes,100 / Hats,200 / Pumps,0 / West,70 / Bikes,70 / Grand Total,370",
			"Bikes|100|East / Hats|200|East / Pumps|0|East / Bikes|70|West", "",
		},
		{
			"Row Labels,Web,Shop / EU,5,9 / Spain,5,2 / Bikes,5, / Hats,,2 / Italy,,7 / Hats,,7 / US,1,1 / Ohio,1,1 / Hats,1,1 / Grand Total,6,10",
			"Bikes|5||EU|Spain / Hats||2|EU|Spain / Hats||7|EU|Italy / Hats|1|1|US|Ohio", "",
		},
		{
			"Row Labels,Sales / 2024,30 / Jan,10 / Feb,20 / 2025,9 / Jan,4 / Feb,5 / Grand Total,39",
			"Jan|10|2024 / Feb|20|2024 / Jan|4|2025 / Feb|5|2025", "",
		},
		{"item,n / a,300 / b,100 / c,200 / d,70 / Total,370", "a|300 / b|100 / c|200 / d|70", "do not add up"},
	})
}
