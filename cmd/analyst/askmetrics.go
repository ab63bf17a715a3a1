package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"analyst"
	"analyst/api"
)

// metricFlags are those by which ask sends a metric query or a scan.
type metricFlags struct {
	Metric      []string `aliases:"metrics" placeholder:"NAME" help:"Compute governed metrics instead, with no model."`
	GroupBy     []string `placeholder:"NAME" help:"Their dimensions, such as metric_time__month."`
	Where       []string `sep:"none" placeholder:"FILTER" help:"Such as \"customer__region in Europe, APAC\"."`
	Start       string   `placeholder:"DAY" help:"The first day, as YYYY-MM-DD."`
	End         string   `placeholder:"DAY" help:"The last day."`
	OrderBy     []string `placeholder:"NAME" help:"What to sort by. --order-by=-name descends."`
	Limit       int      `placeholder:"N" help:"The most rows."`
	CompareTo   string   `placeholder:"DAY..DAY" help:"Explain the metric's change from this earlier period."`
	MetricQuery string   `placeholder:"JSON" help:"A whole metric query, as the REST API takes it."`
	Scan        bool     `help:"Search the --metric or the --sql for anomalies, from --start to --end."`
	Grain       string   `placeholder:"day|week|month" help:"The periods of a --scan."`
}

// fill sets what a submission asks of code. A scan takes over its SQL.
func (f metricFlags) fill(s *api.Submission) error {
	if !f.Scan {
		if f.Grain != "" {
			return errors.New("--grain goes with --scan; a metric query takes --group-by metric_time__" + f.Grain)
		}
		var err error
		s.MetricQuery, err = f.query()
		return err
	}

	if len(f.Metric) > 1 || len(f.GroupBy)+len(f.OrderBy)+f.Limit > 0 || f.CompareTo+f.MetricQuery != "" || s.Scratch {
		return errors.New("--scan takes one --metric or --sql, with --grain, --where, --start and --end")
	}
	filters, err := f.filters()
	if err != nil {
		return err
	}
	s.Scan = &analyst.Scan{
		SQL: s.SQL, Metric: strings.Join(f.Metric, ""), Grain: f.Grain, Where: filters, Start: f.Start, End: f.End,
	}
	s.SQL = ""
	return s.Scan.Validate()
}

func (f metricFlags) filters() (filters []analyst.MetricFilter, _ error) {
	for _, written := range f.Where {
		filter, err := parseFilter(written)
		if err != nil {
			return nil, err
		}
		filters = append(filters, filter)
	}
	return filters, nil
}

// query is nil if no such flag is given.
func (f metricFlags) query() (*analyst.MetricQuery, error) {
	filters, err := f.filters()
	if err != nil {
		return nil, err
	}
	asked := &analyst.MetricQuery{
		Metrics: f.Metric, GroupBy: f.GroupBy, Where: filters,
		Start: f.Start, End: f.End, OrderBy: f.OrderBy, Limit: f.Limit,
	}
	if f.CompareTo != "" {
		start, end, isRange := strings.Cut(f.CompareTo, "..")
		if !isRange {
			end = start
		}
		asked.CompareTo = &analyst.Period{Start: start, End: end}
	}

	hasFlags := !reflect.DeepEqual(asked, &analyst.MetricQuery{})
	switch {
	case f.MetricQuery == "" && !hasFlags:
		return nil, nil
	case f.MetricQuery != "" && hasFlags:
		return nil, errors.New("--metric-query is the whole query, and takes no other of its flags")
	case f.MetricQuery != "":
		decoder := json.NewDecoder(strings.NewReader(f.MetricQuery))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(asked); err != nil {
			return nil, fmt.Errorf("--metric-query: %w", err)
		}
	}
	return asked, asked.Validate()
}

var writtenFilter = regexp.MustCompile(
	`(?is)^\s*([\pL\pN_]+)\s*(<=|>=|!=|<>|==?|<|>|\s(?:is null|is not null|not in|in|contains)\b)\s*(.*?)\s*$`)

// parseFilter reads "dimension op values". Values are parted by commas, and one that has a comma is quoted.
func parseFilter(written string) (analyst.MetricFilter, error) {
	parts := writtenFilter.FindStringSubmatch(written)
	if parts == nil {
		return analyst.MetricFilter{}, fmt.Errorf("--where %q is not a dimension, an op and values; the ops are %s",
			written, strings.Join(analyst.FilterOps, ", "))
	}

	if secondCondition.MatchString(quotedText.ReplaceAllString(parts[3], "")) {
		return analyst.MetricFilter{}, fmt.Errorf("--where %q has two conditions; give each a --where of its own, "+
			"use in for one of several values, or quote the value", written)
	}

	op := strings.NewReplacer("<>", "!=", "==", "=").Replace(strings.ToLower(strings.TrimSpace(parts[2])))
	filter := analyst.MetricFilter{Dimension: parts[1], Op: op}
	values := []string{parts[3]}
	switch {
	case parts[3] == "":
		values = nil
	case strings.HasSuffix(op, "in"):
		list := parts[3]
		if strings.HasPrefix(list, "(") && strings.HasSuffix(list, ")") {
			list = list[1 : len(list)-1]
		}
		values = listedValue.FindAllString(list, -1)
	case op != "contains" && len(listedValue.FindAllString(parts[3], -1)) > 1:
		return filter, fmt.Errorf("--where %q has several values, and %s takes one; use in or not in, or quote the value", written, op)
	}
	for _, value := range values {
		filter.Values = append(filter.Values, literalOf(strings.TrimSpace(value)))
	}
	return filter, nil
}

var (
	quotedText      = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	listedValue     = regexp.MustCompile(`\s*(?:` + quotedText.String() + `)\s*|[^,]+`)
	secondCondition = regexp.MustCompile(`(?i)(?:\b(?:and|or)\s|&&|\|\||,|;)\s*\(?[\pL\pN_]+\s*(?:[<>=]|!=|\s(?:is|not in|in|contains)\b)`)
)

// literalOf takes a bare number or boolean as one, and anything else as text.
func literalOf(value string) json.RawMessage {
	isQuoted := len(value) >= 2 && value[0] == value[len(value)-1] && strings.ContainsAny(value[:1], `'"`)
	if isQuoted {
		value = value[1 : len(value)-1]
	} else if json.Valid([]byte(value)) && !strings.ContainsAny(value[:1], `[{n`) {
		return json.RawMessage(value)
	}
	encoded, _ := json.Marshal(value) // Text always encodes.
	return encoded
}
