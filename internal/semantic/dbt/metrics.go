package dbt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"analyst"
	"analyst/internal/semantic"
)

func newMetric(node gjson.Result) semantic.Metric {
	metric := semantic.Metric{
		Name: name(node.Get("name")), Label: node.Get("label").Str,
		Description: strings.TrimSpace(node.Get("description").Str),
		Place:       fmt.Sprintf("metric %q", node.Get("name").Str),
		FromDBT:     true,
	}
	if file := node.Get("original_file_path").Str; file != "" {
		metric.Place += " of " + file
	}
	if metric.Label == metric.Name {
		metric.Label = ""
	}
	// Other tools keep formats of their own there.
	format := analyst.Format(cmp.Or(node.Get("config.meta.format").Str, node.Get("meta.format").Str))
	if format == analyst.FormatPercent || format == analyst.FormatNumber {
		metric.Format = format
	}
	return metric
}

func (p *project) addMetricOfMeasure(node gjson.Result) {
	metric := newMetric(node)
	metric.Kind, metric.Measure = semantic.Simple, p.measures[metric.Name]
	p.Metrics = append(p.Metrics, metric)
}

func (p *project) addMetric(node gjson.Result) {
	params := node.Get("type_params")
	metric := newMetric(node)
	metric.Kind = semantic.Kind(name(node.Get("type")))
	metric.Filters = filtersOf(node.Get("filter"))
	metric.DefaultGrain = semantic.ParseGrain(node.Get("time_granularity").Str)
	metric.Private = params.Get("is_private").Bool()
	metric.Fill = params.Get("fill_nulls_with").String()

	var err error
	switch metric.Kind {
	case semantic.Simple:
		err = p.readSimple(&metric, params)
	case semantic.Ratio:
		err = readRatio(&metric, params)
	case semantic.Derived:
		metric.Formula = params.Get("expr").String()
		metric.Inputs, err = inputsOf(params.Get("metrics").Array()...)
	case semantic.Cumulative:
		err = p.readCumulative(&metric, params)
	case semantic.Conversion:
		err = p.readConversion(&metric, params.Get("conversion_type_params"))
	default:
		err = fmt.Errorf("a metric of the type %q is not known", metric.Kind)
	}

	if err != nil {
		p.Problems = append(p.Problems, semantic.Problem{Place: metric.Place, Metric: metric.Name, Reason: err.Error()})
		return
	}
	p.Metrics = append(p.Metrics, metric)
}

func filtersOf(filter gjson.Result) (filters []string) {
	for _, where := range slices.Concat(filter.Get("where_filters").Array(), []gjson.Result{filter}) {
		if template := strings.TrimSpace(where.Get("where_sql_template").Str); template != "" {
			filters = append(filters, template)
		}
	}
	return filters
}

func (p *project) readSimple(metric *semantic.Metric, params gjson.Result) error {
	own := params.Get("metric_aggregation_params")
	if !own.IsObject() {
		filters, err := p.readMeasure(metric, params.Get("measure"))
		metric.Filters = append(filters, metric.Filters...)
		return err
	}

	sql := cmp.Or(params.Get("expr").String(), own.Get("expr").String(), metric.Name)
	metric.Measure = p.measureOf(name(own.Get("semantic_model")), own, sql)
	metric.FillGaps = params.Get("join_to_timespine").Bool()
	return nil
}

// readMeasure makes a simple metric of a measure that is named as an input, and returns the filters on it.
func (p *project) readMeasure(metric *semantic.Metric, input gjson.Result) (filters []string, err error) {
	measure, known := p.measures[name(input.Get("name"))]
	if !known {
		return nil, fmt.Errorf("no semantic model has its measure %q", input.Get("name").Str)
	}
	metric.Kind, metric.Measure = semantic.Simple, measure
	metric.FillGaps = input.Get("join_to_timespine").Bool()
	metric.Fill = cmp.Or(input.Get("fill_nulls_with").String(), metric.Fill)
	return filtersOf(input.Get("filter")), nil
}

// metricOrMeasure reads an input that is a metric from 1.12 on, and a measure before.
func (p *project) metricOrMeasure(metric, measure gjson.Result) (input semantic.Input, err error) {
	if metric.IsObject() {
		return inputOf(metric)
	}
	input.Metric = name(measure.Get("name"))
	input.Inline = &semantic.Metric{Name: input.Metric, FromDBT: true}
	input.Filters, err = p.readMeasure(input.Inline, measure)
	return input, err
}

func inputOf(node gjson.Result) (input semantic.Input, err error) {
	input = semantic.Input{Metric: name(node.Get("name")), Filters: filtersOf(node.Get("filter"))}
	input.Alias = cmp.Or(name(node.Get("alias")), input.Metric)
	input.Offset.StartOf = semantic.ParseGrain(node.Get("offset_to_grain").Str)
	input.Offset.Ago, err = spanOf(node.Get("offset_window"))
	if input.Offset.StartOf != "" && input.Offset.Ago.Count > 0 {
		err = fmt.Errorf("its input %s has both offset_window and offset_to_grain", input.Metric)
	}
	return input, err
}

func inputsOf(nodes ...gjson.Result) (inputs []semantic.Input, err error) {
	for _, node := range nodes {
		input, err := inputOf(node)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(inputs, func(other semantic.Input) bool { return other.Alias == input.Alias }) {
			return nil, fmt.Errorf("two of its inputs are both called %s; give one an alias", input.Alias)
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func spanOf(window gjson.Result) (semantic.Span, error) {
	if !window.IsObject() {
		return semantic.Span{}, nil
	}
	return semantic.ParseSpan(window.Get("count").String() + " " + window.Get("granularity").Str)
}

func readRatio(metric *semantic.Metric, params gjson.Result) error {
	numerator, err := inputOf(params.Get("numerator"))
	denominator, otherErr := inputOf(params.Get("denominator"))
	if numerator.Alias == denominator.Alias {
		numerator.Alias, denominator.Alias = "numerator", "denominator"
	}
	metric.Inputs = []semantic.Input{numerator, denominator}
	metric.Formula = numerator.Alias + " / " + denominator.Alias
	return errors.Join(err, otherErr)
}

func (p *project) readCumulative(metric *semantic.Metric, params gjson.Result) error {
	own := params.Get("cumulative_type_params")
	window := own.Get("window")
	if !window.IsObject() {
		window = params.Get("window")
	}
	metric.ToDate = semantic.ParseGrain(cmp.Or(own.Get("grain_to_date").Str, params.Get("grain_to_date").Str))
	metric.Pick = cmp.Or(name(own.Get("period_agg")), "first")

	input, err := p.metricOrMeasure(own.Get("metric"), params.Get("measure"))
	if err != nil {
		return err
	}
	metric.Inputs = []semantic.Input{input}
	metric.Window, err = spanOf(window)
	return err
}

func (p *project) readConversion(metric *semantic.Metric, params gjson.Result) (err error) {
	for _, side := range []string{"base", "conversion"} {
		input, err := p.metricOrMeasure(params.Get(side+"_metric"), params.Get(side+"_measure"))
		if err != nil {
			return err
		}
		metric.Inputs = append(metric.Inputs, input)
	}

	metric.Entity = name(params.Get("entity"))
	metric.CountsConversions = name(params.Get("calculation")) == "conversions"
	for _, same := range params.Get("constant_properties").Array() {
		metric.SameOn = append(metric.SameOn, [2]string{name(same.Get("base_property")), name(same.Get("conversion_property"))})
	}
	metric.Window, err = spanOf(params.Get("window"))
	return err
}
