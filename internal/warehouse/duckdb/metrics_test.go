package duckdb_test

import (
	"encoding/csv"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"analyst/internal/local/demo"
	"analyst/internal/semantic/semantictest"
	"analyst/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// columnName matches the first word of a column's definition.
var columnName = regexp.MustCompile(`(?:^|,)\s*([a-z_]+) [a-z]`)

func writeCSV(t *testing.T, folder string, table demo.Table) (path string) {
	var header []string
	for _, match := range columnName.FindAllStringSubmatch(table.Columns, -1) {
		header = append(header, match[1])
	}
	records := [][]string{header}
	for _, row := range table.Rows {
		record := make([]string, len(row))
		for i, value := range row {
			if value != nil {
				record[i] = fmt.Sprint(value)
			}
		}
		records = append(records, record)
	}
	var content strings.Builder
	require.NoError(t, csv.NewWriter(&content).WriteAll(records))
	return writeFile(t, folder, table.Name+".csv", content.String())
}

func TestTheDemosMetrics(t *testing.T) {
	t.Parallel()
	folder, sql := t.TempDir(), ""
	for _, table := range semantictest.DemoTables() {
		path := writeCSV(t, folder, table)
		sql += fmt.Sprintf("CREATE TABLE %s (%s); COPY %[1]s FROM '%[3]s' (HEADER);", table.Name, table.Columns, path)
	}
	t.Run("in a database", func(t *testing.T) { semantictest.Demo(t, open(t, "duckdb://"+createDatabase(t, sql))) })
	t.Run("in CSV files", func(t *testing.T) { semantictest.Demo(t, open(t, "file://"+folder)) })
}
