package analyst

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// Limits on a metric query.
const (
	MaxMetricQueryNames  = 20
	MaxMetricQueryValues = 1000
	maxMetricNameBytes   = 300
)

// MetricQuery asks for governed metrics by name. Code compiles it to SQL.
type MetricQuery struct {
	Metrics []string       `json:"metrics,omitempty" doc:"Without any, the result is the values of the dimensions."`
	GroupBy []string       `json:"group_by,omitempty" doc:"Such as metric_time__month or customer__country."`
	Where   []MetricFilter `json:"where,omitempty" doc:"All must hold."`
	Start   string         `json:"start,omitempty" doc:"The first day, as YYYY-MM-DD."`
	End     string         `json:"end,omitempty" doc:"The last day, which is included."`
	OrderBy []string       `json:"order_by,omitempty" doc:"Metrics or dimensions of the query. -name descends."`
	Limit   int            `json:"limit,omitempty"`

	CompareTo *Period `json:"compare_to,omitempty" doc:"An earlier period. The change from it in the one metric is explained, by group_by if that is given."`
}

// Period is a run of days, with both ends included.
type Period struct {
	Start string `json:"start" doc:"YYYY-MM-DD."`
	End   string `json:"end"`
}

// MetricFilter compares a dimension with values, which are never read as SQL.
type MetricFilter struct {
	Dimension string            `json:"dimension"`
	Op        string            `json:"op" enum:"=,!=,<,<=,>,>=,in,not in,is null,is not null,contains"`
	Values    []json.RawMessage `json:"values,omitempty" doc:"Texts, numbers or booleans."`
}

// FilterOps are the comparisons of a MetricFilter.
var FilterOps = []string{"=", "!=", "<", "<=", ">", ">=", "in", "not in", "is null", "is not null", "contains"}

// Validate checks what can be checked without knowing the metrics.
func (q *MetricQuery) Validate() error {
	switch {
	case len(q.Metrics)+len(q.GroupBy) == 0:
		return Errorf(CodeInvalid, "a metric query needs metrics, or group_by")
	case max(len(q.Metrics), len(q.GroupBy), len(q.Where), len(q.OrderBy)) > MaxMetricQueryNames:
		return Errorf(CodeInvalid, "metrics, group_by, where and order_by may each have %d entries", MaxMetricQueryNames)
	case q.Limit < 0:
		return Errorf(CodeInvalid, "limit must not be negative")
	case q.CompareTo != nil && (len(q.Metrics) != 1 || q.Start == "" || q.End == ""):
		return Errorf(CodeInvalid, "compare_to needs one metric, and start and end")
	}

	for _, name := range slices.Concat(q.Metrics, q.GroupBy, q.OrderBy) {
		if err := ValidateText("a name in a metric query", name, maxMetricNameBytes); err != nil {
			return err
		}
	}
	for _, filter := range q.Where {
		if err := filter.validate(); err != nil {
			return err
		}
	}

	if strings.ContainsRune(q.String(), 0) {
		return Errorf(CodeInvalid, "a metric query must not hold a NUL character")
	}
	encoded, err := json.Marshal(q)
	if err != nil || len(encoded) > MaxSQLBytes || !utf8.Valid(encoded) {
		return Errorf(CodeInvalid, "a metric query must be UTF-8, and may have %d KiB", MaxSQLBytes>>10)
	}
	return nil
}

func (f MetricFilter) validate() error {
	if err := ValidateText("a filter's dimension", f.Dimension, maxMetricNameBytes); err != nil {
		return err
	}

	least, most, wanted := 1, 1, "one value"
	switch f.Op {
	case "is null", "is not null":
		least, most, wanted = 0, 0, "no values"
	case "in", "not in":
		most, wanted = MaxMetricQueryValues, "from 1 to 1,000 values"
	}
	switch {
	case !slices.Contains(FilterOps, f.Op):
		return Errorf(CodeInvalid, "op is %q, and must be one of %s", Clip(f.Op, 40), strings.Join(FilterOps, ", "))
	case len(f.Values) < least || len(f.Values) > most:
		return Errorf(CodeInvalid, "the filter %s %s takes %s", f.Dimension, f.Op, wanted)
	}
	return nil
}

// String says in words what is asked.
func (q *MetricQuery) String() string {
	text := strings.Join(q.Metrics, ", ")
	if text == "" {
		text = "Values"
	}
	if len(q.GroupBy) > 0 {
		text += " by " + strings.Join(q.GroupBy, ", ")
	}

	joint := " where "
	for _, filter := range q.Where {
		text += joint + filter.String()
		joint = " and "
	}

	if q.Start != "" {
		text += " from " + q.Start
	}
	if q.End != "" {
		text += " to " + q.End
	}
	if q.CompareTo != nil {
		text += ", against " + q.CompareTo.Start + " to " + q.CompareTo.End
	}
	return text
}

func (f MetricFilter) String() string {
	values := make([]string, len(f.Values))
	for i, value := range f.Values {
		values[i] = string(value)
	}
	return strings.TrimSpace(f.Dimension + " " + f.Op + " " + strings.Join(values, ", "))
}

// Metric is a number that the team has defined, and that code compiles.
type Metric struct {
	Name        string `json:"name"`
	Label       string `json:"label,omitempty"`
	Description string `json:"description,omitempty"`
	Type        string `json:"type" enum:"simple,ratio,derived,cumulative,conversion"`
	Definition  string `json:"definition" doc:"How it is computed, as code has read it."`
	Format      Format `json:"format,omitempty" enum:"percent,number" doc:"If absent, it is written as a percentage while it stays within 1."`
}

// ListedMetric is a metric with what it can be grouped and filtered by.
type ListedMetric struct {
	Metric
	Dimensions        []Dimension `json:"dimensions"`
	OmittedDimensions int         `json:"omitted_dimensions,omitempty" doc:"Those left out to bound the reply."`
}

// Dimension is something that a metric can be grouped and filtered by.
type Dimension struct {
	Name        string   `json:"name"`
	Type        string   `json:"type" enum:"categorical,time,entity"`
	Description string   `json:"description,omitempty"`
	Grains      []string `json:"grains,omitempty" doc:"Of a time: name__grain groups by one of them."`
}

// Departure says that a query computes a governed metric otherwise than it is defined, because of a memory.
type Departure struct {
	Metric   string `json:"metric"`
	MemoryID string `json:"memory_id"`
	Author   string `json:"author"`
}
