package demo

import (
	"database/sql"
	"fmt"
	"regexp"
	"strings"

	_ "modernc.org/sqlite" // Writes the file.
)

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
	placeholders := "?" + strings.Repeat(",?", len(table.Rows[0])-1)
	insert, err := tx.Prepare("INSERT INTO " + table.Name + " VALUES (" + placeholders + ")")
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, row := range table.Rows {
		if _, err := insert.Exec(row...); err != nil {
			return err
		}
	}
	return nil
}
