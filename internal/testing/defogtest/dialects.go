package defogtest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst/internal/warehouse"
)

// ReadDialect holds a dialect to the gold queries that dialects.jsonl has in it. Its guard must admit them all, and at
// least a share must be read for notes and written back as SQL that it admits.
func ReadDialect(t testing.TB, name string, dialect *warehouse.Dialect, leastShare float64) {
	lines, err := os.ReadFile(filepath.Join(os.Getenv("DEFOG"), "dialects.jsonl"))
	require.NoError(t, err, "set DEFOG to the folder with the data")
	queries, admitted, read := 0, 0, 0
	for line := range strings.Lines(string(lines)) {
		var gold struct{ ID, Dialect, SQL string }
		require.NoError(t, json.Unmarshal([]byte(line), &gold))
		if gold.Dialect != name {
			continue
		}
		queries++
		if assert.NoError(t, dialect.Admit(gold.SQL), gold.ID) {
			admitted++
		}

		back, err := dialect.Translator.FromStandard(dialect.Translator.ToStandard(gold.SQL), nil)
		if err == nil && dialect.Admit(back) == nil {
			read++
		} else {
			t.Logf("%s is not read: %v", gold.ID, err)
		}
	}
	t.Logf("of %d gold queries, %d are admitted and %d are read for notes", queries, admitted, read)
	assert.GreaterOrEqual(t, float64(read), max(1, leastShare*float64(queries)))
}
