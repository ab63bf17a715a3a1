package contextfile

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"analyst"
)

var errNoSection = errors.New("the top level must have at least one of the keys tables, metrics, documents and query_history")

// computingKeys are those of a compiled metric whose loss would change its numbers.
var computingKeys = []string{"where", "time", "fill", "running", "balance", "per"}

func fromDocument(document any) (c Context, err error) {
	top := newEntry("the top level", document, &err)
	if isDBTProperties(top) {
		c = dbtProperties(top)
		return c, err
	}
	if !slices.ContainsFunc([]string{"tables", "metrics", "documents", "query_history"}, top.has) {
		return c, errNoSection
	}
	for _, e := range top.entries("tables") {
		c.addTable(e)
	}
	for _, e := range top.entries("metrics") {
		c.addMetric(e)
	}
	for _, e := range top.entries("documents") {
		c.Documents = append(c.Documents, Document{
			Title: e.text("title"), Text: e.required("text"), Pinned: e.pinned(), Extra: e.rest(),
		})
	}
	for _, e := range top.entries("query_history") {
		c.Queries = append(c.Queries, ReviewedQuery{
			Description: e.required("description"), SQL: e.required("sql"), Chart: chartOf(e),
			Pinned: e.pinned(), Extra: e.rest(),
		})
	}
	// Other keys are allowed here, but nobody sees them, so a misspelt section would vanish in silence.
	for _, key := range slices.Sorted(maps.Keys(top.rest())) {
		if len(c.Semantic.Metrics) > 0 && slices.Contains(computingKeys, key) {
			top.fail("%q is a metric's key; indent it as far as that metric's name", key)
		}
		for _, section := range top.read {
			if levenshtein.ComputeDistance(strings.ToLower(key), section) <= 2 || key == "queries" && section == "query_history" {
				top.fail("%q is not a section; did you mean %q?", key, section)
			}
		}
	}
	return c, err
}

// chartOf leaves a chart key that is not a mapping, such as a link, to pass through.
func chartOf(query *entry) *analyst.ChartSpec {
	if _, ok := query.fields["chart"].(map[string]any); !ok {
		return nil
	}
	e := newEntry(query.place+".chart", query.take("chart"), query.firstError)
	spec := &analyst.ChartSpec{
		Kind: e.required("kind"), X: e.required("x"), Y: e.texts("y"), Series: e.text("series"),
		Title: cmp.Or(e.text("title"), query.text("description")), YLabel: e.text("y_label"),
		Y2: e.texts("y2"), Y2Label: e.text("y2_label"),
	}
	if !slices.Contains(analyst.ChartKinds, spec.Kind) || len(spec.Y) == 0 {
		e.fail("it needs y, and a kind among %s", strings.Join(analyst.ChartKinds, ", "))
	}
	return spec
}
