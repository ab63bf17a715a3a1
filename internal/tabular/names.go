package tabular

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// TableName makes one that is easy to write of a file's or a sheet's: "Sales (2024)" is sales_2024.
func TableName(text string) string {
	isSeparator := func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }
	words := strings.FieldsFunc(strings.ToLower(norm.NFC.String(text)), isSeparator)
	return cmp.Or(strings.Join(words, "_"), "data")
}

// TableNames names a file's tables after it, and after their sheets if it has several. A sheet of notes does not
// count as one.
func TableNames(file string, tables []Table) []string {
	sheets := map[string]bool{}
	for _, table := range tables {
		if len(table.Columns) > 1 && table.Rows > 0 {
			sheets[table.Sheet] = true
		}
	}
	names := make([]string, len(tables))
	for i, table := range tables {
		names[i] = file
		isOnlySheet := len(sheets) == 1 && sheets[table.Sheet] || tables[0].Sheet == tables[len(tables)-1].Sheet
		if !isOnlySheet {
			names[i] += "_" + TableName(table.Sheet)
		}
	}
	return DistinctNames(names)
}

// DistinctNames fills in missing names, and numbers those that repeat in any case.
func DistinctNames(names []string) []string {
	taken := map[string]bool{}
	distinct := make([]string, len(names))
	for i, name := range names {
		if name == "" {
			name = fmt.Sprint("column", i+1)
		}
		distinct[i] = name
		for n := 2; taken[strings.ToLower(distinct[i])]; n++ {
			distinct[i] = fmt.Sprintf("%s_%d", name, n)
		}
		taken[strings.ToLower(distinct[i])] = true
	}
	return distinct
}
