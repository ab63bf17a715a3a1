package duckdb_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/budget"
	"analyst/internal/sandbox"
)

// The quick way looks only at a file's ends in Go, so each surprise here is between them.
func TestTheQuickWayTakesOnlyWhatItReadsAsTheThoroughOneDoes(t *testing.T) {
	t.Parallel()
	const header = "id,day,at,name,amount,paid,spare,ratio,note"
	var half strings.Builder
	for i := range 700 {
		name := []string{strings.Repeat("x", 3200), "All Saints"}[i%2]
		fmt.Fprintf(&half, "%d,2025-01-31,2025-01-31 10:00:00,%s,1.25,true,,0.30000000000000004,%s\n", i, name, name[:i%2*3])
	}
	pool := sandbox.NewPool(budget.ForWorker(2 << 30))
	defer pool.Close()
	child, err := pool.Borrow(t.Context(), sandbox.Database{})
	require.NoError(t, err)
	defer child.Return()

	read := func(surprise string, quickFrom int64) (isQuick bool, table string) {
		folder := t.TempDir()
		job := sandbox.Import{
			Source: writeFile(t, folder, "t.csv", header+"\n"+half.String()+surprise+"\n"+half.String()),
			Target: filepath.Join(folder, "t.duckdb"), Name: "t", MaxBytes: 1 << 30, QuickFrom: quickFrom,
		}
		tables, err := child.Import(t.Context(), job, func(string) {})
		require.NoError(t, err, surprise)
		if quickFrom == 0 && !tables[0].IsPlain {
			return false, ""
		}
		w := open(t, "duckdb://"+job.Target)
		defer w.Close()
		sql := "SELECT * REPLACE (left(name, 9) AS name), count(*) OVER () FROM t LIMIT 3 OFFSET 699"
		return tables[0].IsPlain, fmt.Sprint(w.try(sql).Columns, w.rows(sql), tables[0].Remarks)
	}

	for _, plain := range []string{
		"1,2025-01-31,2025-01-31 10:00:00,Müller,2,false,,0.5,", `1,,,"",,,,,`, ",,,Summer,,,,0.1234567890123456,",
	} {
		isQuick, quickly := read(plain, 0)
		assert.True(t, isQuick, plain)
		isQuick, thoroughly := read(plain, 1<<40)
		assert.False(t, isQuick, plain)
		assert.Equal(t, thoroughly, quickly, plain)
	}
	for _, surprise := range []string{
		",,,,,,,,", "1.5,,,a,,,,,", "007,,,a,,,,,", "1_000,,,a,,,,,", "n/a,,,a,,,,,", "1,2025-01-31 10:00:00,,,,,,,",
		"1,31.01.2025,,,,,,,", "1,,2025-01-31 10:00+02,,,,,,", "1,,, North ,,,,,", "1,,,e\u0301,,,,,", "1,,,,1.255,,,,",
		"1,,,,1e-3,,,,", "1,,,,,yes,,,", "1,,,,,,5,,", "1,,,a", header, "1,,,a,,,,9.9999999999999999,",
		"1,,,a,,,,1,234.50,", ",,,,875,,,,", ",,,Subtotal,875,,,,", ",,,SUBTOTAL,875,,,,", ",,,Summe,875,,,,",
		",,,Nord GESAMT,875,,,,", ",,,ИТОГО,875,,,,", ",,,合计,875,,,,", ",,,All,875,,,,",
	} {
		isQuick, _ := read(surprise, 0)
		assert.False(t, isQuick, surprise)
	}
}
