package warehousetest

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/sqltext"
	"analyst/internal/warehouse"
)

// Open returns a warehouse for the length of a test.
func Open(t testing.TB, url string, zone *time.Location, timeout time.Duration) warehouse.Warehouse {
	opened, err := warehouse.Open(warehouse.Config{Name: "default", URL: url, Timezone: zone, Timeout: timeout})
	require.NoError(t, err)
	t.Cleanup(opened.Close)
	return opened
}

// GuardCases are statements that a guard admits, and others with words of their refusal.
type GuardCases struct {
	Admitted []string
	Refused  map[string]string
}

// Test holds a guard to the cases.
func (c GuardCases) Test(t *testing.T, guard *sqltext.Guard) {
	for _, sql := range c.Admitted {
		assert.NoError(t, guard.Check(sql), sql)
	}
	for sql, says := range c.Refused {
		err := guard.Check(sql)
		assert.ErrorContains(t, err, says, sql)
		assert.Equal(t, analyst.CodeQueryRefused, analyst.CodeOf(err), sql)
	}
}

// Fuzz starts from the cases. Of whatever is admitted, the text that is sent must be read the same again, so that it
// has nothing which the guard did not see. Nothing that is refused may hide behind it either.
func (c GuardCases) Fuzz(f *testing.F, guard *sqltext.Guard, refusedEndings ...string) {
	for _, sql := range c.Admitted {
		f.Add(sql)
	}
	for sql := range c.Refused {
		f.Add(sql)
	}
	f.Fuzz(func(t *testing.T, sql string) {
		statement, err := guard.Admit(sql)
		if err != nil {
			require.NotEmpty(t, analyst.CodeOf(err))
			return
		}
		sent := statement.String()
		again, err := guard.Admit(sent)
		require.NoError(t, err)
		require.Equal(t, sent, again.String())
		require.Equal(t, len(statement.Tables()), len(again.Tables()))
		require.NoError(t, guard.Check(statement.Limited(1)))

		for _, ending := range append(refusedEndings, "; DROP TABLE t") {
			require.Error(t, guard.Check(sent+" "+ending), ending)
		}
		start := strings.ToUpper(strings.TrimLeft(sent, " \n("))
		require.Regexp(t, `^(SELECT|WITH|VALUES|TABLE)`, start)
	})
}
