package contextfile

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"analyst/internal/semantic/dbt"
)

// olderMetrics words those of dbt before 1.6, which have no semantic model to be compiled from.
func (m *manifest) olderMetrics(root gjson.Result) (metrics []Metric) {
	for _, node := range root.Get("metrics").ForEach {
		if dbt.IsSemantic(node) {
			continue
		}
		metric := Metric{Name: node.Get("name").Str}
		for _, filter := range node.Get("filters").Array() {
			metric.Filters = append(metric.Filters, strings.Join(textsOf(filter.Get("[field,operator,value]")), " "))
		}
		metric.Definition = strings.TrimSpace(firstText(node, "description") + " Calculated as " + m.olderCalculation(node) + ".")
		if label := node.Get("label").Str; label != "" && label != metric.Name {
			metric.Extra = map[string]any{"label": label}
		}
		metrics = append(metrics, metric)
	}
	return metrics
}

func (m *manifest) olderCalculation(metric gjson.Result) string {
	method, text := firstText(metric, "calculation_method", "type"), plainJinja(firstText(metric, "expression", "sql"))
	if method != "derived" && method != "expression" {
		text = method + "(" + text + ")"
	}
	if table := m.resolve(metric, metric.Get("model").Str); table != nil {
		text += " over " + table.Name
	}
	if dated := metric.Get("timestamp").Str; dated != "" {
		text += ", dated by " + dated
	}
	return text
}

var jinjaCall = regexp.MustCompile(`\{\{\s*\w+\(\s*['"]([^'"]+)['"].*?\}\}`)

// plainJinja turns {{ metric('revenue') }} into revenue.
func plainJinja(text string) string { return jinjaCall.ReplaceAllString(text, "$1") }
