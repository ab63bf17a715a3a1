package agent

import (
	"cmp"
	"strings"

	"analyst"
)

// chartOfMetrics is the chart that a metric query's shape calls for: lines over time, or else bars. It may be nil.
func chartOfMetrics(asked analyst.MetricQuery, result analyst.Query) *analyst.ChartSpec {
	groups := result.Columns[:len(result.Columns)-len(result.Metrics)]
	if asked.CompareTo != nil || len(result.Metrics) == 0 || len(groups) == 0 || len(groups) > 2 || result.RowCount < 2 {
		return nil
	}

	// Metrics seldom share a unit, so only the first is drawn.
	metric := result.Metrics[0]
	spec := &analyst.ChartSpec{Kind: "bar", X: groups[0].Name, Y: []string{metric.Name}, YLabel: metric.Label}
	if len(groups) == 2 {
		if groups[1].IsTemporal() {
			groups = []analyst.Column{groups[1], groups[0]}
		}
		spec.X, spec.Series = groups[0].Name, groups[1].Name
	}
	if groups[0].IsTemporal() {
		spec.Kind = "line"
	}

	var by []string
	for _, group := range groups {
		by = append(by, inWords(strings.TrimPrefix(group.Name, "metric_time__")))
	}
	spec.Title = cmp.Or(metric.Label, analyst.Capitalized(inWords(metric.Name))) + " by " + strings.Join(by, " and ")
	return spec
}

func inWords(name string) string { return analyst.OneLine(strings.ReplaceAll(name, "_", " ")) }
