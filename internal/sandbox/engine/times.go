package engine

import (
	"fmt"
	"slices"
	"strings"

	"analyst/internal/tabular"
)

const (
	isoTime = `\d{4}-\d\d?-\d\d?([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(` + isoZone + `)?)?`
	isoZone = `Z| UTC|[+-]\d\d(:?\d\d)?`
	// deepestValue bounds how far lists and objects are looked into.
	deepestValue = 6
)

// timeTyper finds the texts in one column that are all times.
type timeTyper struct {
	*database
	hasTimes, mixesZones bool
}

// typeTimes gives a table's ISO times their type, as a CSV file's get: with a zone, if they are written with one.
func (i *importer) typeTimes() (doubts []tabular.Remark, _ error) {
	table := identifier(i.Name)
	columns, err := i.target.columnsOf("FROM " + table)
	if err != nil {
		return nil, err
	}
	var casts []string
	for _, column := range columns {
		name, typer := identifier(column.Name), timeTyper{database: i.target}
		sqlType, err := typer.typeOf(fmt.Sprintf("SELECT %s AS v FROM %s", name, table), column.Type, 0)
		if err != nil {
			return nil, err
		}
		if typer.hasTimes {
			casts = append(casts, fmt.Sprintf("TRY_CAST(%s AS %s) AS %[1]s", name, sqlType)) // An empty text is NULL.
		}
		if typer.mixesZones {
			const text = "stays text, since only some of its times have a time zone"
			doubts = append(doubts, tabular.Remark{Column: column.Name, Text: text, IsDoubt: true})
		}
	}
	if len(casts) == 0 {
		return doubts, nil
	}
	return doubts, i.create(i.Name, fmt.Sprintf("SELECT * REPLACE (%s) FROM %s", strings.Join(casts, ", "), table))
}

// typeOf returns the type that the column v of a query should have.
func (t *timeTyper) typeOf(query, sqlType string, depth int) (string, error) {
	inner := func(value, sqlType string) (string, error) {
		return t.typeOf(fmt.Sprintf("SELECT %s AS v FROM (%s)", value, query), sqlType, depth+1)
	}
	const mapStart = "MAP(VARCHAR, "
	switch {
	case sqlType == "VARCHAR":
		return t.typeOfTexts(query)
	case depth == deepestValue, !strings.Contains(sqlType, "VARCHAR"):
		return sqlType, nil
	case strings.HasSuffix(sqlType, "[]"):
		element, err := inner("unnest(v)", strings.TrimSuffix(sqlType, "[]"))
		return element + "[]", err
	case strings.HasPrefix(sqlType, mapStart):
		value, err := inner("unnest(map_values(v))", sqlType[len(mapStart):len(sqlType)-1])
		return mapStart + value + ")", err
	}

	fields, err := t.columnsOf("SELECT v.* FROM (" + query + ")")
	if err != nil || strings.Contains(sqlType, `"" `) {
		return sqlType, nil //nolint:nilerr // An object with a key that SQL cannot name stays as it is.
	}
	typed := make([]string, len(fields))
	for place, field := range fields {
		fieldType, err := inner("struct_extract(v, "+literal(field.Name)+")", field.Type)
		if err != nil {
			return "", err
		}
		typed[place] = identifier(field.Name) + " " + fieldType
	}
	return "STRUCT(" + strings.Join(typed, ", ") + ")", nil
}

func (t *timeTyper) typeOfTexts(query string) (string, error) {
	texts := "FROM (" + query + ") WHERE v <> ''"
	others, err := t.texts(fmt.Sprintf(
		"SELECT 1 %s AND NOT (regexp_full_match(v, '%s') AND TRY_CAST(v AS TIMESTAMPTZ) IS NOT NULL) LIMIT 1",
		texts, isoTime))
	if err != nil || len(others) > 0 {
		return "VARCHAR", err
	}
	zoned, err := t.texts(fmt.Sprintf(`SELECT DISTINCT regexp_matches(v, ':\d\d(\.\d+)?(%s)$') %s`, isoZone, texts))
	if err != nil || len(zoned) != 1 {
		t.mixesZones = t.mixesZones || len(zoned) > 1
		return "VARCHAR", err
	}
	t.hasTimes = true
	if zoned[0] == "true" {
		return "TIMESTAMPTZ", nil
	}
	clocks, err := t.texts("SELECT 1 " + texts + " AND contains(v, ':') LIMIT 1")
	if len(clocks) == 0 {
		return "DATE", err
	}
	return "TIMESTAMP", err
}

func (d *database) columnsOf(query string) (columns []tabular.Column, err error) {
	cells, err := d.texts("SELECT column_name, column_type FROM (DESCRIBE " + query + ")")
	for pair := range slices.Chunk(cells, 2) {
		columns = append(columns, tabular.Column{Name: pair[0], Type: pair[1]})
	}
	return columns, err
}
