package engine

import (
	"fmt"
	"slices"
	"strings"

	"analyst/internal/tabular"
)

// loadPlain is the quick way for a large file. DuckDB's own casts would round 1.5 to 2 and take 007 for 7, so each
// cell must read back as it was written. It reports false at the first that does not, or any other surprise.
func (i *importer) loadPlain(plain *tabular.Plain) bool {
	var fields, types, values, sums []string
	for place, column := range plain.Columns {
		field, name := fmt.Sprint("c", place), identifier(column.Name)
		fields, types = append(fields, field), append(types, field+": 'VARCHAR'")
		values = append(values, plainValue(plain, place, field)+" AS "+name)
		if column.Type == "BIGINT" || strings.HasPrefix(column.Type, "DECIMAL") {
			sums = append(sums, name)
		}
	}
	query := fmt.Sprintf(`SELECT %s FROM read_csv(%s, columns = {%s}, delim = %s, quote = '"', escape = '"',
		header = true, auto_detect = false, strict_mode = true, buffer_size = %d) WHERE coalesce(%s) IS NOT NULL`,
		strings.Join(values, ", "), literal(i.Source), strings.Join(types, ", "), literal(string(plain.Separator)),
		tabular.ReadBufferBytes, strings.Join(fields, ", "))
	return i.create(i.Name, query) == nil && !i.endsInSum(sums)
}

// Each of these holds for a field, @, that needs no mending.
const (
	isPlainText = `@ >= '!' AND NOT suffix(@, ' ') AND NOT prefix(@, '="') AND NOT contains(@, 'otal') ` +
		`AND strlen(@) = length(@)`
	// isTidyText is the slower test, for what fails that one.
	isTidyText = `nfc_normalize(@) = @ AND NOT regexp_matches(@, ` +
		`'(?i)^\s|\s$|^="|[\x00\x{a0}\x{202f}\x{200b}\x{feff}]|^(grand |sub.?)?totals?\b|\btotals?\W*$')`
	isPlainWhole   = `CAST(CAST(@ AS BIGINT) AS VARCHAR) = @`
	isPlainDecimal = `(strlen(@) - instr(@, '.') <= %d OR instr(@, '.') = 0 AND NOT prefix(@, '0') OR @ = '0') ` +
		`AND NOT contains(@, '_') AND NOT contains(@, 'e') AND NOT contains(@, 'E')`
	isPlainDouble = `regexp_full_match(@, '-?\d+(\.\d+)?') AND strlen(trim(@, '-0.')) <= 18`
	isPlainDate   = `strlen(@) = 10 AND @ LIKE '____-__-__'`
	// A cast to TIMESTAMP would drop an offset.
	isPlainTimestamp = `strlen(@) = 19 AND @ LIKE '____-__-_____:__:__' OR ` +
		`regexp_full_match(@, '\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?')`
	isPlainZoned   = `regexp_full_match(@, '\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)')`
	isPlainBoolean = `lower(@) IN ('true', 'false')`
)

func plainValue(plain *tabular.Plain, place int, field string) string {
	sqlType := plain.Columns[place].Type
	tests := []string{map[string]string{
		"BIGINT": isPlainWhole, "DOUBLE": isPlainDouble, "BOOLEAN": isPlainBoolean, "VARCHAR": isPlainText,
		"DATE": isPlainDate, "TIMESTAMP": isPlainTimestamp, "TIMESTAMPTZ": isPlainZoned,
	}[sqlType]}
	var width, scale int
	switch _, err := fmt.Sscanf(sqlType, "DECIMAL(%d,%d)", &width, &scale); {
	case err == nil:
		tests = []string{fmt.Sprintf(isPlainDecimal, scale), fmt.Sprintf(`regexp_full_match(@, '-?\d+\.\d{%d}0*')`, scale)}
	case plain.IsEmpty[place]:
		tests = []string{"false"}
	case sqlType == "VARCHAR":
		tests = append(tests, isTidyText)
	case sqlType == "BIGINT":
		tests = append(tests, `regexp_full_match(@, '-?(0|[1-9]\d*)\.0+')`)
	}

	value := "CASE WHEN " + field + " IS NULL THEN NULL"
	for _, marker := range plain.Missing[place] {
		if sqlType != "VARCHAR" {
			value += " WHEN " + field + " = " + literal(marker) + " THEN NULL"
		}
	}
	for _, test := range tests {
		value += " WHEN " + strings.ReplaceAll(test, "@", field) + " THEN CAST(" + field + " AS " + sqlType + ")"
	}
	return value + " ELSE error('not plain') END"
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
