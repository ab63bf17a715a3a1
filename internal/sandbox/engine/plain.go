package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"analyst/internal/tabular"
)

// loadPlain is the quick way for a large file. DuckDB's own casts would round 1.5 to 2 and take 007 for 7, so each
// cell must read back as it was written. It fails at the first that does not, or any other surprise.
func (i *importer) loadPlain(plain *tabular.Plain) error {
	var types, values, sums []string
	for place, column := range plain.Columns {
		field, name := fmt.Sprint("c", place), identifier(column.Name)
		types = append(types, field+": 'VARCHAR'")
		values = append(values, plainValue(plain, place, field)+" AS "+name)
		if column.Type == "BIGINT" || strings.HasPrefix(column.Type, "DECIMAL") {
			sums = append(sums, name)
		}
	}
	query := fmt.Sprintf(`SELECT %s FROM read_csv(%s, columns = {%s}, delim = %s, quote = '"', escape = '"',
		header = true, auto_detect = false, strict_mode = true, buffer_size = %d)`,
		strings.Join(values, ", "), literal(i.Source), strings.Join(types, ", "), literal(string(plain.Separator)),
		tabular.ReadBufferBytes)
	if err := i.create(i.Name, query); err != nil || !i.endsInSum(sums) {
		return err
	}
	return errors.New("the last row may be a total")
}

// plainTests has, for each type, tests of a field, @, that needs no mending. One must hold. The first is quick, and is
// all that most fields meet.
var plainTests = map[string][]string{
	"VARCHAR": {
		`@ >= '!' AND NOT suffix(@, ' ') AND NOT prefix(@, '="') AND NOT contains(@, 'otal') AND strlen(@) = length(@)`,
		`nfc_normalize(@) = @ AND NOT regexp_matches(@, ` +
			`'(?i)^\s|\s$|^="|[\x00\x{a0}\x{202f}\x{200b}\x{feff}]|^(grand |sub.?)?totals?\b|\btotals?\W*$')`,
	},
	"BIGINT": {`CAST(CAST(@ AS BIGINT) AS VARCHAR) = @`, `regexp_full_match(@, '-?(0|[1-9]\d*)\.0+')`},
	"DECIMAL": {
		`instr(@, '.') >= greatest(1, strlen(@) - SCALE) AND NOT contains(@, '_') ` +
			`AND NOT contains(@, 'e') AND NOT contains(@, 'E')`,
		`regexp_full_match(@, '-?(0|[1-9]\d*)(\.\d{0,SCALE}0*)?')`,
	},
	"DOUBLE":  {`regexp_full_match(@, '-?\d+(\.\d+)?') AND strlen(trim(@, '-0.')) <= 18`},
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
	for _, marker := range plain.Missing[place] {
		if name != "VARCHAR" {
			value += fmt.Sprintf(" WHEN %s = %s THEN NULL", field, literal(marker))
		}
	}
	for _, test := range plainTests[name] {
		if !plain.IsEmpty[place] {
			value += fmt.Sprintf(" WHEN %s THEN CAST(%s AS %s)", fill.Replace(test), field, sqlType)
		}
	}
	isNull := field + " IS NULL"
	if place == 0 {
		// A row with nothing in it is not plain.
		fields := make([]string, len(plain.Columns))
		for other := range fields {
			fields[other] = fmt.Sprint("c", other)
		}
		isNull += " AND coalesce(" + strings.Join(fields, ", ") + ") IS NOT NULL"
	}
	return fmt.Sprintf("%s WHEN %s THEN CAST(NULL AS %s) ELSE error('not plain') END", value, isNull, sqlType)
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
