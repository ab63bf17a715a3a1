package semantictest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"analyst"
	"analyst/internal/semantic"
	"analyst/internal/warehouse"
)

// leastMatched is how many of MetricFlow's 266 cases must give the reference rows.
const leastMatched = 240

// Case is a metric query with the SQL that gives its right rows. prepare.py writes them.
type Case struct {
	Name, Model string
	Query       semantic.SavedQuery
	Period      analyst.Period
	Ordered     bool
	// Unsupported names an option of the case that a metric query does not have.
	Unsupported string
	// Reference is empty if PostgreSQL has none.
	Reference string
	// MetricFlowSQL is what MetricFlow compiled, in Seconds.
	MetricFlowSQL string `json:"metricflow_sql"`
	Seconds       float64
}

// Prepared returns a file that prepare.py wrote.
func Prepared(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("METRICFLOW_PREPARED")
	require.NotEmpty(t, folder, "run this by `make test-metricflow METRICFLOW=folder`")
	text, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(t, err)
	return string(text)
}

// Cases reads one of the prepared lists.
func Cases(t testing.TB, name string) (cases []Case) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(Prepared(t, name)), &cases))
	return cases
}

// MetricFlow runs MetricFlow's own cases from both forms of manifest, on a warehouse made of the prepared tables.sql.
// It leaves out those whose reference SQL has no one result there.
func MetricFlow(t *testing.T, on warehouse.Warehouse, leftToChance ...string) {
	cases := slices.DeleteFunc(Cases(t, "cases.json"), func(c Case) bool { return slices.Contains(leftToChance, c.Name) })
	for _, form := range []string{"measures", "1.12"} {
		t.Run(form, func(t *testing.T) {
			matched := Compare(t, on, form, cases)
			assert.GreaterOrEqual(t, matched, leastMatched)
		})
	}
}

// Compare fails for each case that gives other rows than its reference, and returns how many give the same.
func Compare(t *testing.T, on warehouse.Warehouse, form string, cases []Case) (matched int) {
	layers := map[string]*semantic.Layer{}
	refused, unjudged := 0, 0
	for _, c := range cases {
		if layers[c.Model] == nil {
			layers[c.Model] = Bind(t, on, Prepared(t, c.Model+"."+form+".json"))
		}

		statement, err := layers[c.Model].CompileSaved(c.Query, c.Period)
		switch {
		case c.Unsupported != "":
			refused++
			t.Logf("refused %s: a metric query has no %s", c.Name, c.Unsupported)
		case err != nil:
			refused++
			t.Logf("refused %s: %v", c.Name, err)
		case c.Reference == "":
			unjudged++
		case givesSameRows(t, on, c, statement):
			matched++
		}
	}
	t.Logf("of %d cases, %d give the reference rows, %d are refused and %d have no reference",
		len(cases), matched, refused, unjudged)
	return matched
}

func givesSameRows(t *testing.T, on warehouse.Warehouse, c Case, statement semantic.Statement) bool {
	ours, err := on.Query(t.Context(), statement.SQL)
	require.NoError(t, err)
	theirs, err := on.Query(t.Context(), c.Reference)
	require.NoError(t, err)
	if theirs.Error != nil || theirs.Truncated {
		t.Logf("the reference of %s gives no whole result: %v", c.Name, theirs.Error)
		return false
	}
	if !assert.Nil(t, ours.Error, "%s\n%s", c.Name, statement.SQL) {
		return false
	}

	var names []string
	for _, column := range theirs.Columns {
		names = append(names, strings.ToLower(column.Name))
	}
	if !assert.ElementsMatch(t, names, statement.Columns, c.Name) {
		return false
	}

	want, got := Lines(theirs, statement.Columns), Lines(ours, statement.Columns)
	if !c.Ordered {
		slices.Sort(want)
		slices.Sort(got)
	}
	if slices.Equal(want, got) {
		return true
	}
	t.Errorf("%s gives %d rows for %d: %v by %v where %v %v\nmissing: %q\nextra: %q", c.Name, len(got), len(want),
		c.Query.Metrics, c.Query.GroupBy, c.Query.Where, c.Period, firstOnlyIn(want, got), firstOnlyIn(got, want))
	return false
}

func firstOnlyIn(these, those []string) []string {
	const shown = 3
	only := slices.DeleteFunc(slices.Clone(these), func(line string) bool { return slices.Contains(those, line) })
	return only[:min(shown, len(only))]
}
