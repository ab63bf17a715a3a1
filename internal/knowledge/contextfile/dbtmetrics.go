package contextfile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// metrics words dbt's metrics as a team would: those of the semantic layer (manifest v10 on) and the older kind.
func (m *manifest) metrics(root gjson.Result) (metrics []Metric) {
	layer := semanticLayer{measures: map[string]string{}, tables: map[string]string{}}
	for _, model := range root.Get("semantic_models").ForEach {
		layer.add(model)
	}
	for _, node := range root.Get("metrics").ForEach {
		metric := Metric{Name: node.Get("name").Str, Filters: whereFilters(node.Get("filter"))}
		calculation := layer.calculation(node)
		if !node.Get("type_params").IsObject() {
			calculation = m.olderCalculation(node)
			for _, filter := range node.Get("filters").Array() {
				metric.Filters = append(metric.Filters, strings.Join(textsOf(filter.Get("[field,operator,value]")), " "))
			}
		}
		metric.Definition = strings.TrimSpace(firstText(node, "description") + " Calculated as " + calculation + ".")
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

// semanticLayer has each measure in words, and each semantic model's table.
type semanticLayer struct {
	measures, tables map[string]string
}

func (l semanticLayer) add(model gjson.Result) {
	table := model.Get("node_relation.schema_name").Str + "." + model.Get("node_relation.alias").Str
	l.tables[model.Get("name").Str] = table
	for _, measure := range model.Get("measures").Array() {
		dated := cmp.Or(measure.Get("agg_time_dimension").Str, model.Get("defaults.agg_time_dimension").Str)
		for _, dimension := range model.Get("dimensions").Array() {
			if dimension.Get("name").Str == dated {
				dated = firstText(dimension, "expr", "name")
				break
			}
		}
		l.measures[measure.Get("name").Str] = aggregation(measure.Get("agg").Str, firstText(measure, "expr", "name"), table, dated)
	}
}

func aggregation(function, expression, table, dated string) string {
	text := fmt.Sprintf("%s(%s) over %s", function, expression, table)
	if dated != "" {
		text += ", dated by " + dated
	}
	return text
}

func (l semanticLayer) calculation(metric gjson.Result) string {
	params := metric.Get("type_params")
	measure := func(path string) string {
		input := params.Get(path)
		return cmp.Or(l.measures[input.Get("name").Str], input.Get("name").Str) + qualifiers(input)
	}
	input := func(input gjson.Result) string { return "metric " + input.Get("name").Str + qualifiers(input) }

	switch metric.Get("type").Str {
	case "ratio":
		return input(params.Get("numerator")) + " divided by " + input(params.Get("denominator"))
	case "derived":
		text := params.Get("expr").Str
		for _, part := range params.Get("metrics").Array() {
			text += fmt.Sprintf("; %s is %s", firstText(part, "alias", "name"), input(part))
		}
		return text
	case "cumulative":
		window := cmp.Or(span(params.Get("cumulative_type_params.window")), span(params.Get("window")),
			firstText(params, "cumulative_type_params.grain_to_date", "grain_to_date"), "all time")
		return "a running total, over " + window + " to date, of " + measure("measure")
	case "conversion":
		const conversion = "conversion_type_params."
		return fmt.Sprintf("the %s, per %s, from %s to %s, within %s",
			cmp.Or(params.Get(conversion+"calculation").Str, "conversion_rate"), params.Get(conversion+"entity").Str,
			measure(conversion+"base_measure"), measure(conversion+"conversion_measure"),
			cmp.Or(span(params.Get(conversion+"window")), "any time"))
	}
	if own := params.Get("metric_aggregation_params"); own.IsObject() {
		return aggregation(own.Get("agg").Str, cmp.Or(firstText(own, "expr"), firstText(metric, "type_params.expr", "name")),
			l.tables[own.Get("semantic_model").Str], own.Get("agg_time_dimension").Str)
	}
	return measure("measure")
}

// qualifiers words the filter and offset on one input of a metric.
func qualifiers(input gjson.Result) (text string) {
	if filters := whereFilters(input.Get("filter")); len(filters) > 0 {
		text += " (where " + strings.Join(filters, " and ") + ")"
	}
	if offset := span(input.Get("offset_window")); offset != "" {
		text += " " + offset + " earlier"
	}
	if grain := input.Get("offset_to_grain").Str; grain != "" {
		text += " at the start of the " + grain
	}
	return text
}

func span(window gjson.Result) string {
	return strings.TrimSpace(window.Get("count").String() + " " + window.Get("granularity").Str)
}

func whereFilters(filter gjson.Result) (filters []string) {
	for _, where := range slices.Concat(filter.Get("where_filters").Array(), []gjson.Result{filter}) {
		if template := where.Get("where_sql_template").Str; template != "" {
			filters = append(filters, plainJinja(template))
		}
	}
	return filters
}

var jinjaCall = regexp.MustCompile(`\{\{\s*\w+\(\s*['"]([^'"]+)['"].*?\}\}`)

// plainJinja turns {{ Dimension('order__status') }} into order.status.
func plainJinja(text string) string {
	return strings.TrimSpace(jinjaCall.ReplaceAllStringFunc(text, func(call string) string {
		return strings.ReplaceAll(jinjaCall.FindStringSubmatch(call)[1], "__", ".")
	}))
}
