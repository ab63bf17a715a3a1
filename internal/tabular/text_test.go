package tabular

import (
	"encoding/csv"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func sectionOf(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

// written is a table in one line: its columns, and then each row.
func written(t require.TestingT, table Table) string {
	var columns []string
	for _, column := range table.Columns {
		columns = append(columns, strings.TrimSuffix(column.Name+":"+column.Type, ":VARCHAR"))
	}
	content, err := os.ReadFile(table.Path)
	require.NoError(t, err)
	records, err := csv.NewReader(strings.NewReader(string(content))).ReadAll()
	require.NoError(t, err)
	require.Len(t, records, table.Rows)

	lines := []string{strings.Join(columns, " ")}
	for _, record := range records {
		lines = append(lines, strings.Join(record[:len(record)-1], "|"))
	}
	return strings.Join(lines, " / ")
}

func remarksOf(table Table, onlyDoubts bool) (text string) {
	for _, remark := range table.Remarks {
		if remark.IsDoubt || !onlyDoubts {
			text += remark.Text + "\n"
		}
	}
	return text
}

func readOne(t *testing.T, content string) Table {
	t.Helper()
	tables, err := ReadText(sectionOf(content), t.TempDir())
	require.NoError(t, err)
	require.Len(t, tables, 1)
	return tables[0]
}

const (
	cleanFile  = "region,day,amount\nNörth,2025-01-31,1234.5\nSouth,2025-02-03,-7\n"
	cleanTable = "region day:DATE amount:DECIMAL(18,1) / Nörth|2025-01-31|1234.5 / South|2025-02-03|-7"
)

func TestAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(cleanFile, ",", "\t"))
	require.NoError(t, err)
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	for name, file := range map[string]struct{ content, says string }{
		"clean":                 {cleanFile, ""},
		"a byte-order mark":     {"\ufeff" + cleanFile, ""},
		"UTF-16":                {utf16, "tabs"},
		"old Mac line ends":     {with("\n", "\r"), ""},
		"German":                {"region;day;amount\r\nNörth;31.01.2025;1.234,50 €\r\nSouth;03.02.2025;7,00- €\r\n", `1234.5 for "1.234,50 €"`},
		"American":              {with("2025-01-31", "1/31/2025", "2025-02-03", "2/3/2025", "1234.5", `"$1,234.50 "`, "-7", "($7.00)"), `2025-02-03 for "2/3/2025"`},
		"French":                {"sep=;\nregion;day;amount\nNörth;31 janv. 2025;1\u202f234,5\nSouth;3 févr. 2025;−7\n", "semicolons"},
		"month names":           {with("2025-01-31", `"Jan 31, 2025"`, "2025-02-03", "03-Feb-25"), ""},
		"spaces and accents":    {with(",", " , ", "ö", "o\u0308"), ""},
		"a title":               {"Sales, by region\nin EUR\n\n" + cleanFile, "lines 1, 2"},
		"export details":        {"Account:,123\nFrom:,2025-01-01\nCurrency,EUR\n" + cleanFile, "lines 1, 2, 3"},
		"group names":           {"Where,,How much\n" + cleanFile, "line 1"},
		"empty rows":            {with("\n", "\n\n,,\n"), ""},
		"an empty margin":       {"," + with("\n", ",\n,"), ""},
		"a row of units":        {with("amount\n", "amount\n,,(EUR)\n"), "units: line 2"},
		"a repeated header":     {with("South", "\nregion,day,amount\nSouth"), "repeats of the header: line 4"},
		"a total":               {cleanFile + "TOTAL:,,1227.5\n", "totals of the other rows: line 4"},
		"a total first":         {with("amount\n", "amount\nGesamt,,1227.5\n"), "totals of the other rows: line 2"},
		"a bare total":          {cleanFile + ",,1227.5\n", "totals of the other rows: line 4"},
		"a total among dates":   {cleanFile + "\n,Total,1228\n,Average,613.75\n", "lines 5, 6"},
		"subtotals":             {with("South", "Nörth Total,,1234.5\nSouth") + "South Total,,-7\nGrand Total,,1227.5\n", "lines 3, 5, 6"},
		"a total with no label": {"region,day,amount\nNörth,2025-01-31,1234.5\nSouth,2025-02-03,-7\n,2025-02-03,1227.5\n", "line 4"},
		"a footnote":            {cleanFile + "Source: our books\n", `line 4, "Source: our books"`},
	} {
		t.Run(name, func(t *testing.T) {
			table := readOne(t, file.content)
			assert.Equal(t, cleanTable, written(t, table))
			assert.Contains(t, remarksOf(table, false), file.says)
			assert.Empty(t, remarksOf(table, true))
		})
	}
}

func TestWhatLooksOddAndIsData(t *testing.T) {
	for content, want := range map[string]string{
		"zip,phone\n01234,+4930123456\n90210,+4940123456\n":     "zip phone / 01234|+4930123456 / 90210|+4940123456",
		"id,n\n=\"007\",12345678901234567890\n":                 "id n:DECIMAL(38,0) / 007|12345678901234567890",
		"a,b\nNA,NA\nUS,1.234\n":                                "a b:DECIMAL(18,3) / NA| / US|1.234",
		"a,b\nx,\"1,234\"\ny,\"12,34,567\"\n":                   "a b:BIGINT / x|1234 / y|1234567",
		"a;b\n1,5;1.234\n":                                      "a:DECIMAL(18,1) b:BIGINT / 1.5|1234",
		"a,b\n13/01/2025,01/02/2025\n":                          "a:DATE b:DATE / 2025-01-13|2025-02-01",
		"rate,at\n12.5%,1/31/2025 12:30 AM\n0,1/2/2025 1:05 PM": "rate:DECIMAL(18,3) at:TIMESTAMP / 0.125|2025-01-31 00:30:00 / 0|2025-01-02 13:05:00",
		"amount\n1,5\n2,25\n":                                   "amount:DECIMAL(18,2) / 1.5 / 2.25",
		"name\nAnn\nLee, Bob\nCy\nDi\n":                         "name / Ann / Lee, Bob / Cy / Di",
		"item,n\n5\" pipe,1\n\"two\nlines\",2\n":                "item n:BIGINT / 5\" pipe|1 / two\nlines|2",
		"region,2024,2025\nNorth,10,20\n":                       "region 2024:BIGINT 2025:BIGINT / North|10|20",
		",a,b\n0,x,1\n1,y,2\n":                                  "column1:BIGINT a b:BIGINT / 0|x|1 / 1|y|2",
		"Region,2024,,2025,\n,H1,H2,H1,H2\nNorth,1,2,3,4\n":     "Region 2024 H1:BIGINT 2024 H2:BIGINT 2025 H1:BIGINT 2025 H2:BIGINT / North|1|2|3|4",
		"version,part\n1.2.10,12E3\n":                           "version part / 1.2.10|12E3",
		"shop,city,n\nA,Rome,5\nB,Oslo,9\nTotal Wine,Reno,7\n":  "shop city n:BIGINT / A|Rome|5 / B|Oslo|9 / Total Wine|Reno|7",
		"sales_to_date\n45000\n":                                "sales_to_date:BIGINT / 45000",
		"name,n\nAnn,1\nBob,\n":                                 "name n:BIGINT / Ann|1 / Bob|",
	} {
		table := readOne(t, content)
		assert.Equal(t, want, written(t, table), content)
		assert.Empty(t, remarksOf(table, true), content)
	}
}

func TestWhatIsUnclearIsSaid(t *testing.T) {
	for content, want := range map[string][2]string{
		"day\n01/02/2025\n":             {"day / 01/02/2025", "either the day or the month"},
		"day\n13/01/2025\n01/13/2025\n": {"day / 13/01/2025 / 01/13/2025", "not a date like the others"},
		"a;n\nx;1.234\n":                {"a n / x|1.234", "either thousands or decimals"},
		"a;n\nx;1.200\ny;987\n":         {"a n:BIGINT / x|1200 / y|987", "taken to set off thousands"},
		"a;n\nx;1.5\ny;2,5\n":           {"a n / x|1.5 / y|2,5", "not a number like the others"},
		"n\n1\n2\n1.2k\n":               {"n / 1 / 2 / 1.2k", `"1.2k" in line 4`},
		"n\n$1\n€2\n":                   {"n / $1 / €2", "mixes $ and €"},
		"n\n5%\n7\n":                    {"n / 5% / 7", "percent sign"},
		"n\n1\n#DIV/0!\n":               {"n:BIGINT / 1 / ", "spreadsheet error"},
		"a\nNorth\nNORTH\n":             {"a / North / NORTH", "count as two values"},
		"a,n\nM\xfcller,1\n":            {"a n:BIGINT / Müller|1", "Windows-1252"},
		"x,1\ny,5\n":                    {"column1 column2:BIGINT / x|1 / y|5", "no header"},
		"a,b,n\nx,y,1\nz,2\n":           {"a b n:BIGINT / x|y|1 / z|2|", "Fewer fields"},
		"d\n24/01/31\n24/02/07\n":       {"d / 24/01/31 / 24/02/07", "year may come first or last"},
		"a,b,n\nN,x,10\n,y,20\n,z,30\n": {"a b n:BIGINT / N|x|10 / |y|20 / |z|30", "may stand for the value above"},
		"a,n\nx,1\ny,2\n,3\nz,9\n":      {"a n:BIGINT / x|1 / y|2 / z|9", "have no label"},
		"a,m,n\nx,2,10\ny,3,20\n,Subtotal,30\n,Tax,3\n,Total,33\n": {"a m:BIGINT n:BIGINT / x|2|10 / y|3|20", "lines 5, 6"},
		"order date\n45658\n":                    {"order date:DATE / 2025-01-01", "Excel's dates"},
		"a,n\nx,10\ny,20\nTotal,35\n":            {"a n:BIGINT / x|10 / y|20", "do not add up"},
		"firm,n\nBP,10\nTotal,35\nShell,20\n":    {"firm n:BIGINT / BP|10 / Total|35 / Shell|20", "may be totals"},
		"a,n\nx,11\ny,20\nz,7\nEverything,38\n":  {"a n:BIGINT / x|11 / y|20 / z|7 / Everything|38", "sum of the rows above"},
		"at\n2025-01-01 10:00Z\n2025-01-01 9:00": {"at / 2025-01-01 10:00Z / 2025-01-01 9:00", "time zone"},
	} {
		table := readOne(t, content)
		assert.Equal(t, want[0], written(t, table), content)
		assert.Contains(t, remarksOf(table, true), want[1], content)
	}
}

func TestWhatWouldMoveOrSwallowValuesIsRefused(t *testing.T) {
	for content, says := range map[string]string{
		"a,n\nx,1\ny,1,234.50\n":               "line 3 has 3 fields",
		"a,n,m\nx,1,5,2,5\ny,1,5,3,5\n":        "line 2 has 5 fields",
		"a,n\nx,1\n\"y,2\nz,3\n":               "quote in line 3 is not closed",
		"a,n\n\"x,1\ny,2\n\"z\",3\n":           "quote in line 2 is not closed",
		"a\x00,\x00n\x00\n\x001\x00,\x002\x00": "UTF-16",
	} {
		_, err := ReadText(sectionOf(content), t.TempDir())
		assert.ErrorContains(t, err, says, content)
	}
}

func TestTablesOneBelowAnother(t *testing.T) {
	tables, err := ReadText(sectionOf("Report,Sales\nYear,2025\n\nBy region\n"+cleanFile+"\nperson,calls\nAnn,3\n"), t.TempDir())
	require.NoError(t, err)
	require.Len(t, tables, 3)
	assert.Equal(t, cleanTable, written(t, tables[0]))
	assert.Equal(t, "person calls:BIGINT / Ann|3", written(t, tables[2]))
	assert.Equal(t, []string{"t", "t_2", "t_3"}, TableNames("t", tables))
}

func TestTablesSideBySide(t *testing.T) {
	tables, err := ReadText(sectionOf("region,n,,product,m\nN,1,,a,10\nS,2,,b,20\nTotal,3,,c,40\n,,,d,50\n"), t.TempDir())
	require.NoError(t, err)
	require.Len(t, tables, 2)
	assert.Equal(t, "product m:BIGINT / a|10 / b|20 / c|40 / d|50", written(t, tables[0]))
	assert.Equal(t, "region n:BIGINT / N|1 / S|2", written(t, tables[1]))

	spaced := readOne(t, "region,n,,plan,gap\nN,1,,2,1\nS,2,,5,3\nW,7,,,\n")
	assert.Len(t, spaced.Columns, 4)
}

func TestYearsHeadATableBelowAnExportsDetails(t *testing.T) {
	tables, err := ReadText(sectionOf("Source,Census,\n\nUpdated,2024-06-28,\n\nCountry,Code,1960,1961,\nAruba,ABW,54608,55811,\n"), t.TempDir())
	require.NoError(t, err)
	assert.Equal(t, "Country Code 1960:BIGINT 1961:BIGINT / Aruba|ABW|54608|55811", written(t, tables[0]))
}

// However amounts are written, each is read as itself, or the column stays text with a doubt.
func TestNoAmountIsMisread(t *testing.T) {
	folder := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.SampledFrom([][3]string{
			{",", ".", ""}, {",", ".", ","}, {";", ",", "."}, {";", ",", " "}, {";", ".", "'"}, {"\t", ",", "."}, {"\t", ".", ","},
		}).Draw(t, "separator, decimal and group")
		decimals := rapid.IntRange(0, 4).Draw(t, "decimals")
		content, want := "name"+marks[0]+"amount\n", []string{}
		for i, units := range rapid.SliceOfN(rapid.IntRange(1, 99_999_999), 1, 6).Draw(t, "amounts") {
			digits := fmt.Sprintf("%0*d", decimals+1, units)
			whole, fraction := digits[:len(digits)-decimals], digits[len(digits)-decimals:]
			want = append(want, fmt.Sprintf("r%d|%s", i, number{whole: whole, fraction: strings.TrimRight(fraction, "0")}))
			for at := len(whole) - groupDigits; at > 0; at -= groupDigits {
				whole = whole[:at] + marks[2] + whole[at:]
			}
			content += fmt.Sprintf("r%d%s\"%s\"\n", i, marks[0], strings.TrimSuffix(whole+marks[1]+fraction, marks[1]))
		}

		tables, err := ReadText(sectionOf(content), folder)
		require.NoError(t, err)
		defer os.Remove(tables[0].Path)
		if _, rows, _ := strings.Cut(written(t, tables[0]), " / "); rows != strings.Join(want, " / ") {
			require.NotEmpty(t, remarksOf(tables[0], true), "%q gave %s", content, rows)
		}
	})
}

func FuzzReadText(f *testing.F) {
	f.Add(cleanFile + "Total,,1227.5\n\nb;c\n1,5;\"x\"\n")
	f.Add("Title\n,2024,,2025\nRegion,a,b,a\n,kg,%,$\nNorth,(1),2%,1e3\n,1,2,3\n")
	f.Add("r,p,n,,a,b\nN,A,1,234,,x,y\nN,All,$ -,,z,3/15/48\nMax,,9,,,\n")
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, content string) {
		tables, _ := ReadText(sectionOf(content), folder)
		for _, table := range tables {
			require.NotEmpty(t, table.Columns)
			written(t, table)
			require.NoError(t, os.Remove(table.Path))
		}
	})
}
