package demo

import (
	"database/sql"
	"fmt"
	"regexp"
	"slices"
	"strings"

	_ "modernc.org/sqlite" // Writes the file.
)

// rowsPerInsert keeps a statement within the limit on its parameters.
const rowsPerInsert = 100

var (
	numericType = regexp.MustCompile(`numeric\(.*?\)`)
	dateType    = regexp.MustCompile(`\bdate\b`)
)

// WriteFile puts tables into an empty file, and returns its URL as a warehouse.
func WriteFile(path string, tables []Table) (url string, err error) {
	db, err := sql.Open("sqlite", path+"?_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)")
	if err != nil {
		return "", err
	}
	defer db.Close()
	tx, err := db.Begin()
	if err != nil {
		return "", err
	}
	defer func() { _ = tx.Rollback() }() // It fails after a commit.

	for _, table := range tables {
		if err := writeTable(tx, table); err != nil {
			return "", err
		}
	}
	return "sqlite://" + path, tx.Commit()
}

func writeTable(tx *sql.Tx, table Table) error {
	// SQLite stores a whole numeric as an integer, which then divides as one, and compares a date column with
	// '2025' as with a number.
	columns := dateType.ReplaceAllString(numericType.ReplaceAllString(table.Columns, "real"), "text")
	if _, err := tx.Exec(fmt.Sprintf("CREATE TABLE %s (%s)", table.Name, columns)); err != nil {
		return err
	}
	placeholders := ",(?" + strings.Repeat(",?", len(table.Rows[0])-1) + ")"
	for rows := range slices.Chunk(table.Rows, rowsPerInsert) {
		insert := "INSERT INTO " + table.Name + " VALUES " + strings.Repeat(placeholders, len(rows))[1:]
		if _, err := tx.Exec(insert, slices.Concat(rows...)...); err != nil {
			return err
		}
	}
	return nil
}
