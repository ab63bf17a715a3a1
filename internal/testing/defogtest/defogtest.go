// Package defogtest loads Defog's public text-to-SQL data for measurements. The data is not in this repository:
// DEFOG names a folder with all_schemas.sql and questions.jsonl, as docs/development.md describes.
package defogtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"analyst/internal/testing/testenv"
)

// Question is a question with every query that answers it.
type Question struct {
	ID, DB, Question string
	GoldSQL          []string `json:"gold_sql"`
	GoldTables       []string `json:"gold_tables"`
}

// Load returns a reader's URL for a warehouse with one schema for each database, and the questions.
func Load(t testing.TB) (reader string, questions []Question) {
	folder := os.Getenv("DEFOG")
	require.NotEmpty(t, folder, "set DEFOG to the folder with the data")
	schemas, err := os.ReadFile(filepath.Join(folder, "all_schemas.sql"))
	require.NoError(t, err)
	reader, _ = testenv.Warehouse(t, string(schemas)+";ANALYZE")
	lines, err := os.ReadFile(filepath.Join(folder, "questions.jsonl"))
	require.NoError(t, err)
	for line := range strings.Lines(strings.ReplaceAll(string(lines), "consumer_div.", "ewallet.")) {
		var question Question
		require.NoError(t, json.Unmarshal([]byte(line), &question))
		questions = append(questions, question)
	}
	require.NotEmpty(t, questions)
	return reader, questions
}
