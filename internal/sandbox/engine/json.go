package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"analyst/internal/sandbox"
	"analyst/internal/tabular"
)

// readJSON looks at every record for its keys. No date or time has these formats, so all are left to typeTimes: DuckDB
// would guess a date's order, take 10-11-12 for the year 10, and drop a zone.
const readJSON = "read_json(%s, sample_size = -1, dateformat = 'never %%Y', timestampformat = 'never %%Y')"

func (i *importer) loadJSON(hasByteOrderMark bool) ([]sandbox.Table, error) {
	if hasByteOrderMark {
		if err := i.dropByteOrderMark(); err != nil {
			return nil, err
		}
	}
	if err := i.create(i.Name, "FROM "+fmt.Sprintf(readJSON, literal(i.Source))); err != nil {
		return nil, errors.New(quotedJSON.ReplaceAllString(err.Error(), "$1 …$2"))
	}
	remarks, err := i.unwrapRecords()
	if err != nil {
		return nil, err
	}
	rounded, err := i.doubtRounding()
	if err != nil {
		return nil, err
	}
	doubts, err := i.typeTimes()
	return []sandbox.Table{{Name: i.Name, Remarks: slices.Concat(remarks, rounded, doubts)}}, err
}

// quotedJSON is where DuckDB's errors show a record or a value, which may be personal, and what is worth keeping.
var quotedJSON = regexp.MustCompile(`(?s)(JSON transform error .*? \d+: [A-Za-z ,]*[A-Za-z])` +
	`(?:.*( has (?:duplicate|unknown) key))?.*`)

// unwrapRecords is for an API's answer, which is one object with the records under some key.
func (i *importer) unwrapRecords() ([]tabular.Remark, error) {
	table := identifier(i.Name)
	count, err := i.target.texts("SELECT count(*) FROM " + table)
	if err != nil || count[0] != "1" || i.startsList() {
		return nil, err
	}

	lists, hasObjects := i.listsIn(nil)
	switch {
	case !hasObjects:
		return nil, nil
	case len(lists) != 1:
		const text = "It is one object, and so one row. For a table, save a list of records, as pandas' orient='records' does"
		return []tabular.Remark{{Text: text, IsDoubt: true}}, nil
	}
	text := fmt.Sprintf("The rows are the list %q; other keys are left out", strings.Join(lists[0], "."))
	records := fmt.Sprintf("SELECT unnest(record) FROM (SELECT unnest(%s) AS record FROM %s)", valueAt(lists[0]), table)
	return []tabular.Remark{{Text: text, QuotesHeading: true}}, i.create(i.Name, records)
}

// besideRecords are the keys that APIs send along with what was asked for.
var besideRecords = strings.Fields("errors warnings links meta metadata paging pagination schema extensions")

// listsIn finds the paths of the likeliest lists of objects in the one row's object at a path: its own, or else those
// further in, or else those under besideRecords.
func (i *importer) listsIn(path []string) (lists [][]string, hasObjects bool) {
	// The error is for a key that SQL cannot name, and such an object is not looked into.
	fields, _ := i.target.columnsOf(fmt.Sprintf("SELECT v.* FROM (SELECT %s AS v FROM %s)", valueAt(path), identifier(i.Name)))
	isRecord := slices.ContainsFunc(fields, func(field tabular.Column) bool { return strings.EqualFold(field.Name, "id") })

	var deeper, beside [][]string
	for _, field := range fields {
		inner, isBeside := append(slices.Clip(path), field.Name), slices.Contains(besideRecords, field.Name)
		isObject, isList := strings.HasPrefix(field.Type, "STRUCT("), strings.HasSuffix(field.Type, ")[]")
		hasObjects = hasObjects || isObject || strings.HasPrefix(field.Type, "MAP(")
		switch {
		case isObject && isList && isBeside:
			beside = append(beside, inner)
		case isObject && isList:
			lists = append(lists, inner)
		case isObject && !isBeside && !isRecord && len(inner) < deepestValue:
			within, _ := i.listsIn(inner)
			deeper = append(deeper, within...)
		}
	}
	for _, found := range [][][]string{lists, deeper} {
		if len(found) > 0 {
			return found, hasObjects
		}
	}
	return beside, hasObjects
}

func valueAt(path []string) string {
	value := "struct_pack(*COLUMNS(*))"
	for _, key := range path {
		value = "struct_extract(" + value + ", " + literal(key) + ")"
	}
	return value
}

// doubtRounding names the columns with whole numbers that no type of DuckDB's reader holds.
func (i *importer) doubtRounding() (doubts []tabular.Remark, _ error) {
	columns, err := i.target.columnsOf("FROM " + identifier(i.Name))
	if err != nil {
		return nil, err
	}
	for _, column := range columns {
		if column.Type != "DOUBLE" {
			continue
		}
		large, err := i.target.texts(fmt.Sprintf("SELECT 1 FROM %s WHERE isfinite(%s) AND abs(%[2]s) >= 2 ** 53 LIMIT 1",
			identifier(i.Name), identifier(column.Name)))
		if err != nil {
			return nil, err
		}
		if len(large) > 0 {
			const text = "has numbers that are rounded to about 16 digits; if they are ids, some may have merged, so save them in quotes"
			doubts = append(doubts, tabular.Remark{Column: column.Name, Text: text, IsDoubt: true})
		}
	}
	return doubts, nil
}

func (i *importer) startsList() bool {
	var head [64]byte
	length, _ := i.content.ReadAt(head[:], 0)
	return strings.HasPrefix(strings.TrimLeft(string(head[:length]), "\ufeff \r\n\t"), "[")
}

// dropByteOrderMark puts a copy in the place of the link to the file.
func (i *importer) dropByteOrderMark() error {
	if err := os.Remove(i.Source); err != nil {
		return err
	}
	copied, err := os.Create(i.Source)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, io.NewSectionReader(i.content, int64(len("\ufeff")), i.content.Size()))
	return errors.Join(err, copied.Close())
}
