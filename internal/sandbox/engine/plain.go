package engine

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"analyst/internal/tabular"
)

// loadPlain is the quick way for a large file. DuckDB's own casts would round 1.5 to 2 and take 007 for 7, so each
// cell must read back as it was written. It fails at the first that does not, or any other surprise.
func (i *importer) loadPlain(plain *tabular.Plain) error {
	var types, values, sums []string
	fields := []string{"*"}
	for place, column := range plain.Columns {
		field, name := fmt.Sprint("c", place), identifier(column.Name)
		types = append(types, field+": 'VARCHAR'")
		values = append(values, plainValue(plain, place, field)+" AS "+name)
		if column.Type == "BIGINT" {
			fields = append(fields, fmt.Sprintf("TRY_CAST(%s AS BIGINT) AS %[1]s_whole", field))
		}
		if isExactNumber(column) {
			sums = append(sums, name)
		}
	}
	for place := len(plain.Columns); place < plain.Fields; place++ {
		types = append(types, fmt.Sprintf("c%d: 'VARCHAR'", place))
	}
	// DuckDB lets a line have one field too many if that is NULL. So no field is, and empty ones are tested for.
	file := fmt.Sprintf(`read_csv(%s, columns = {%s}, delim = %s, quote = '"', escape = '"', header = true,
		auto_detect = false, strict_mode = true, nullstr = chr(1), buffer_size = %d)`,
		literal(i.Source), strings.Join(types, ", "), literal(string(plain.Separator)), tabular.ReadBufferBytes)
	query := fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s)",
		strings.Join(values, ", "), strings.Join(fields, ", "), file)
	if err := i.create(i.Name, query); err != nil {
		return err
	}
	if i.endsInSum(sums) {
		return errors.New("the last row may be a total")
	}
	return i.checkTexts(plain)
}

// isPlainText holds for a text, v, that needs no mending. Its first half is quick, and is all that most texts meet.
const isPlainText = `CASE WHEN v >= '!' AND NOT suffix(v, ' ') AND NOT prefix(v, '="') AND strlen(v) = length(v) THEN true
	ELSE nfc_normalize(v) = v AND NOT regexp_matches(v, '^\s|\s$|^="|[\x00\x{a0}\x{202f}\x{200b}\x{feff}]') END`

// checkTexts looks at the loaded table, where a text that repeats need be looked at only once.
func (i *importer) checkTexts(plain *tabular.Plain) error {
	for place, column := range plain.Columns {
		if column.Type != "VARCHAR" {
			continue
		}
		texts := fmt.Sprintf("SELECT %s AS v FROM %s", identifier(column.Name), identifier(i.Name))
		if i.repeats(texts) {
			// The limit keeps DuckDB from moving the tests below DISTINCT, and so trying them on every row.
			texts = fmt.Sprintf("SELECT DISTINCT v FROM (%s) LIMIT %d", texts, int64(math.MaxInt64/4))
		}
		query := fmt.Sprintf("FROM (%s) WHERE CASE WHEN NOT (%s) THEN error('not plain') ELSE regexp_matches(v, %s) END",
			texts, isPlainText, literal(tabular.LabelPattern))
		hasTotal := false
		err := i.target.each(query, func(row []*duckdb.StringT) bool {
			hasTotal = plain.MayLabelTotal(place, textOf(row[0]))
			return !hasTotal
		})
		if err != nil {
			return err
		}
		if hasTotal {
			return errors.New("a row may be a total")
		}
	}
	return nil
}

// repeats reports whether most of a query's first values, v, are repeats. DISTINCT then costs little.
func (i *importer) repeats(query string) bool {
	const sampleRows = 500_000
	found, err := i.target.texts(
		fmt.Sprintf("SELECT 2 * count(DISTINCT v) < count(*) FROM (%s LIMIT %d)", query, sampleRows))
	return err == nil && found[0] == "true"
}

// plainTests has, for each type, tests of a field, @, that needs no mending. One must hold. The first is quick, and is
// all that most fields meet.
var plainTests = map[string][]string{
	"VARCHAR": {"true"}, // See checkTexts.
	"BIGINT":  {`CAST(@_whole AS VARCHAR) = @`, `regexp_full_match(@, '-?(0|[1-9]\d*)\.0+') AND @_whole IS NOT NULL`},
	"DECIMAL": {
		`instr(@, '.') >= greatest(1, strlen(@) - SCALE) AND NOT contains(@, '_') ` +
			`AND (SCALE < 3 OR NOT contains(@, 'e') AND NOT contains(@, 'E'))`, // Only e-1 or longer adds decimals.
		`regexp_full_match(@, '-?(0|[1-9]\d*)(\.\d{0,SCALE}0*)?')`,
	},
	// A double holds any 15 digits, and more if it gives them back.
	"DOUBLE": {
		`regexp_full_match(@, '-?\d+(\.\d+)?') AND ` +
			`(strlen(trim(@, '-0.')) <= 15 OR CAST(CAST(@ AS DOUBLE) AS VARCHAR) = @)`,
		`regexp_full_match(@, '-?\d+\.\d+') AND strlen(trim(replace(@, '.', ''), '-0')) <= 15`,
	},
	"BOOLEAN": {`lower(@) IN ('true', 'false')`},
	"DATE":    {`@ LIKE '____-__-__'`},
	// A cast to TIMESTAMP would drop an offset.
	"TIMESTAMP": {
		`@ LIKE '____-__-_____:__:__'`, `regexp_full_match(@, '\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?')`,
	},
	"TIMESTAMPTZ": {`regexp_full_match(@, '\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)')`},
}

func plainValue(plain *tabular.Plain, place int, field string) string {
	sqlType := plain.Columns[place].Type
	name, size, _ := strings.Cut(sqlType, "(")
	_, scale, _ := strings.Cut(strings.TrimSuffix(size, ")"), ",")
	fill := strings.NewReplacer("@", field, "SCALE", scale)

	value := "CASE"
	if place == 0 {
		value += " WHEN " + oddRowTest(plain) + " THEN error('not plain')"
	}
	value += fmt.Sprintf(" WHEN %s = '' THEN CAST(NULL AS %s)", field, sqlType)
	for _, marker := range plain.Missing[place] {
		if name != "VARCHAR" {
			value += fmt.Sprintf(" WHEN %s = %s THEN NULL", field, literal(marker))
		}
	}
	cast := fmt.Sprintf("CAST(%s AS %s)", field, sqlType)
	if name == "BIGINT" {
		cast = field + "_whole" // Its test has needed it already.
	}
	for _, test := range plainTests[name] {
		if !plain.IsEmpty[place] {
			value += fmt.Sprintf(" WHEN %s THEN %s", fill.Replace(test), cast)
		}
	}
	return value + " ELSE error('not plain') END"
}

// oddRowTest holds for a row that is empty, has only numbers and so may be a total, or has a field beyond the columns.
func oddRowTest(plain *tabular.Plain) string {
	var all, labels []string
	for place, column := range plain.Columns {
		isEmpty := fmt.Sprintf("c%d = ''", place)
		all = append(all, isEmpty)
		if place == 0 || !isExactNumber(column) && column.Type != "DOUBLE" {
			labels = append(labels, isEmpty)
		}
	}
	if len(labels) == 1 && plain.Columns[0].Type != "VARCHAR" {
		labels = all // No row has more than numbers.
	}
	tests := []string{strings.Join(labels, " AND ")}
	for place := len(plain.Columns); place < plain.Fields; place++ {
		tests = append(tests, fmt.Sprintf("c%d IS DISTINCT FROM ''", place))
	}
	return strings.Join(tests, " OR ")
}

func isExactNumber(column tabular.Column) bool {
	return column.Type == "BIGINT" || strings.HasPrefix(column.Type, "DECIMAL")
}

// endsInSum notices a total that has no label, or one that is not known.
func (i *importer) endsInSum(columns []string) bool {
	var tests []string
	for _, column := range columns {
		tests = append(tests, fmt.Sprintf("(SELECT %s <> 0 AND %[1]s = (SELECT sum(%[1]s) / 2 FROM %[2]s) FROM %[2]s "+
			"WHERE rowid = (SELECT count(*) - 1 FROM %[2]s))", column, identifier(i.Name)))
	}
	if len(tests) == 0 {
		return false
	}
	found, err := i.target.texts("SELECT " + strings.Join(tests, ", "))
	return err != nil || slices.Contains(found, "true")
}
