// Package dbt reads the semantic layer of dbt's manifest.json and semantic_manifest.json.
//
// It reads by path, because the shapes shift between versions: up to 1.11 a metric names a measure, and from 1.12 a
// simple metric is its own. One file has lists where the other has maps, and both are walked alike.
package dbt

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"analyst/internal/semantic"
)

// IsSemanticManifest tells target/semantic_manifest.json, which has no metadata to go by.
func IsSemanticManifest(root gjson.Result) bool {
	return root.Get("semantic_models").IsArray() && root.Get("project_configuration").Exists()
}

// IsSemantic tells a metric of the semantic layer from one of dbt before 1.6.
func IsSemantic(metric gjson.Result) bool { return metric.Get("type_params").IsObject() }

// project is a manifest being read.
type project struct {
	semantic.Definitions
	measures map[string]semantic.Measure
	// defaultTimes has the time dimension of each model that dates a measure which names none.
	defaultTimes map[string]string
}

// Read returns the definitions of a manifest of either kind.
func Read(root gjson.Result) semantic.Definitions {
	p := project{measures: map[string]semantic.Measure{}, defaultTimes: map[string]string{}}
	for _, model := range root.Get("semantic_models").ForEach {
		p.addModel(model)
	}

	named := map[string]bool{}
	for _, metric := range root.Get("metrics").ForEach {
		if IsSemantic(metric) {
			p.addMetric(metric)
			named[name(metric.Get("name"))] = true
		}
	}
	for _, model := range root.Get("semantic_models").ForEach {
		for _, measure := range model.Get("measures").Array() {
			if measure.Get("create_metric").Bool() && !named[name(measure.Get("name"))] {
				p.addMetricOfMeasure(measure)
			}
		}
	}

	for _, saved := range root.Get("saved_queries").ForEach {
		p.addSaved(saved)
	}
	p.addCalendars(root)
	return p.Definitions
}

// name is in lower case, as MetricFlow has all names.
func name(value gjson.Result) string { return strings.ToLower(strings.TrimSpace(value.String())) }

func names(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, name(item))
	}
	return all
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}

// sqlOf is an element's expr, or else its name.
func sqlOf(element gjson.Result) string {
	return cmp.Or(strings.TrimSpace(element.Get("expr").String()), element.Get("name").Str)
}

// TableOf names the relation of a semantic model or a time spine.
func TableOf(owner gjson.Result) string {
	return owner.Get("node_relation.schema_name").Str + "." + owner.Get("node_relation.alias").Str
}

func (p *project) addModel(node gjson.Result) {
	model := semantic.Model{Name: name(node.Get("name")), Table: TableOf(node), PrimaryEntity: name(node.Get("primary_entity"))}
	p.defaultTimes[model.Name] = name(node.Get("defaults.agg_time_dimension"))

	for _, entity := range node.Get("entities").Array() {
		model.Entities = append(model.Entities, semantic.Entity{
			Name: name(entity.Get("name")), SQL: sqlOf(entity), Description: entity.Get("description").Str,
			Role: roleOf(entity),
		})
	}
	for _, dimension := range node.Get("dimensions").Array() {
		model.Dimensions = append(model.Dimensions, dimensionOf(dimension))
	}
	for _, measure := range node.Get("measures").Array() {
		p.measures[name(measure.Get("name"))] = p.measureOf(model.Name, measure, sqlOf(measure))
	}
	p.Models = append(p.Models, model)
}

// roleOf takes a role that it does not know for foreign, to which nothing is joined.
func roleOf(entity gjson.Result) semantic.Role {
	switch role := semantic.Role(name(entity.Get("type"))); role {
	case semantic.Primary, semantic.Unique, semantic.Natural:
		return role
	}
	return semantic.Foreign
}

func dimensionOf(node gjson.Result) semantic.Dimension {
	dimension := semantic.Dimension{
		Name: name(node.Get("name")), SQL: sqlOf(node), Description: node.Get("description").Str,
		Partition: node.Get("is_partition").Bool(),
		ValidFrom: node.Get("type_params.validity_params.is_start").Bool(),
		ValidTo:   node.Get("type_params.validity_params.is_end").Bool(),
	}
	if name(node.Get("type")) == "time" {
		dimension.Grain = cmp.Or(semantic.ParseGrain(node.Get("type_params.time_granularity").Str), semantic.Day)
	}
	return dimension
}

// measureOf reads a measure, or the metric_aggregation_params that have taken its place.
func (p *project) measureOf(model string, node gjson.Result, sql string) semantic.Measure {
	measure := semantic.Measure{
		Model: model, Aggregation: semantic.Aggregation(name(node.Get("agg"))), SQL: sql,
		Time:     cmp.Or(name(node.Get("agg_time_dimension")), p.defaultTimes[model]),
		Fraction: math.NaN(),
		Discrete: node.Get("agg_params.use_discrete_percentile").Bool(),
	}
	if fraction, err := strconv.ParseFloat(node.Get("agg_params.percentile").String(), 64); err == nil {
		measure.Fraction = fraction
	}
	switch measure.Aggregation {
	case "median":
		measure.Aggregation, measure.Fraction = semantic.Percentile, 0.5
	case "sum_boolean":
		measure.Aggregation = semantic.Sum
		measure.SQL = "CASE WHEN " + semantic.WithoutComments(sql) + " THEN 1 ELSE 0 END"
	}

	if balance := node.Get("non_additive_dimension"); balance.IsObject() {
		measure.Balance = &semantic.Balance{
			Time:  name(balance.Get("name")),
			First: name(balance.Get("window_choice")) != "max",
			Per:   names(balance.Get("window_groupings")),
		}
	}
	return measure
}

func (p *project) addSaved(node gjson.Result) {
	query := node.Get("query_params")
	saved := semantic.SavedQuery{
		Name:    node.Get("name").Str,
		Place:   fmt.Sprintf("saved query %q", node.Get("name").Str),
		Metrics: names(query.Get("metrics")), GroupBy: texts(query.Get("group_by")),
		Where: filtersOf(query.Get("where")), OrderBy: texts(query.Get("order_by")),
		Limit: int(query.Get("limit").Int()),
	}
	saved.Description = cmp.Or(strings.TrimSpace(node.Get("description").Str), node.Get("label").Str, saved.Name)
	p.Saved = append(p.Saved, saved)
}

// addCalendars reads the time spines, the newer way of naming one first.
func (p *project) addCalendars(root gjson.Result) {
	for _, spine := range root.Get("project_configuration.time_spines").Array() {
		p.addCalendar(TableOf(spine), spine.Get("primary_column.name").Str,
			spine.Get("primary_column.time_granularity").Str, spine.Get("custom_granularities"))
	}
	for _, older := range root.Get("project_configuration.time_spine_table_configurations").Array() {
		parts := strings.Split(strings.NewReplacer(`"`, "", "`", "").Replace(older.Get("location").Str), ".")
		table := strings.Join(parts[max(0, len(parts)-2):], ".")
		p.addCalendar(table, older.Get("column_name").Str, older.Get("grain").Str, gjson.Result{})
	}

	var older []string
	for _, node := range root.Get("nodes").ForEach {
		table := node.Get("schema").Str + "." + node.Get("alias").Str
		if column := node.Get("time_spine.standard_granularity_column").Str; column != "" {
			grain := node.Get("columns." + gjson.Escape(column) + ".granularity").Str
			p.addCalendar(table, column, grain, node.Get("time_spine.custom_granularities"))
		} else if node.Get("name").Str == "metricflow_time_spine" {
			older = append(older, table)
		}
	}
	for _, table := range older {
		p.addCalendar(table, "date_day", "day", gjson.Result{})
	}
}

func (p *project) addCalendar(table, column, grain string, custom gjson.Result) {
	if grain == "nanosecond" {
		return // No warehouse here keeps those.
	}
	calendar := semantic.Calendar{Table: table, Column: column, Grain: semantic.ParseGrain(grain), Custom: map[string]string{}}
	for _, own := range custom.Array() {
		calendar.Custom[name(own.Get("name"))] = cmp.Or(own.Get("column_name").Str, own.Get("name").Str)
	}
	p.Calendars = append(p.Calendars, calendar)
}
