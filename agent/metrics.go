package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/internal/analysis/causes"
	"analyst/internal/budget"
	"analyst/internal/check/sqlcheck"
)

// metricInstructions follow the others where a warehouse has compiled metrics.
const metricInstructions = `
The team's compiled metrics come first. When the answer is metrics by dimensions, use query_metrics, and for a "why", ` +
	`explain_metric in place of explain_change. Cite their results like any other. When it takes a further step, such as ` +
	`a share of a total, the best of each group or a threshold, write SQL that keeps the metric's definition exactly.
`

type metricArguments struct {
	Metrics []string       `json:"metrics" nullable:"false"`
	GroupBy []string       `json:"group_by,omitempty" nullable:"false" doc:"Dimensions. A time takes __day, __week, __month, __quarter or __year, as in metric_time__month."`
	Where   []metricFilter `json:"where,omitempty" nullable:"false"`
	Start   string         `json:"start,omitempty" doc:"YYYY-MM-DD."`
	End     string         `json:"end,omitempty" doc:"Included."`
	OrderBy []string       `json:"order_by,omitempty" nullable:"false" doc:"-name descends."`
	Limit   int            `json:"limit,omitempty"`
	Departing
}

// metricFilter has a schema of its own, with no reference and no untyped value, which some servers refuse.
type metricFilter analyst.MetricFilter

func (metricFilter) Schema(huma.Registry) *huma.Schema {
	text := &huma.Schema{Type: huma.TypeString}
	op := &huma.Schema{Type: huma.TypeString}
	for _, name := range analyst.FilterOps {
		op.Enum = append(op.Enum, name)
	}
	value := &huma.Schema{AnyOf: []*huma.Schema{text, {Type: huma.TypeNumber}, {Type: huma.TypeBoolean}}}
	return &huma.Schema{
		Type: huma.TypeObject, Required: []string{"dimension", "op"},
		Properties: map[string]*huma.Schema{"dimension": text, "op": op, "values": {Type: huma.TypeArray, Items: value}},
	}
}

func filtersOf(given []metricFilter) (filters []analyst.MetricFilter) {
	for _, filter := range given {
		filters = append(filters, analyst.MetricFilter(filter))
	}
	return filters
}

var queryMetrics = newTool("query_metrics",
	"Compute compiled metrics by name, exactly as the team defines them. Gives what query_warehouse gives.",
	func(r *run, ctx context.Context, a metricArguments) (result, error) {
		return r.computeForModel(ctx, a.Departing, analyst.MetricQuery{
			Metrics: a.Metrics, GroupBy: a.GroupBy, Where: filtersOf(a.Where),
			Start: a.Start, End: a.End, OrderBy: a.OrderBy, Limit: a.Limit,
		})
	})

type explainMetricArguments struct {
	Metric         string         `json:"metric"`
	BeforeFirstDay string         `json:"before_first_day" doc:"YYYY-MM-DD."`
	BeforeLastDay  string         `json:"before_last_day"`
	AfterFirstDay  string         `json:"after_first_day"`
	AfterLastDay   string         `json:"after_last_day"`
	Where          []metricFilter `json:"where,omitempty" nullable:"false"`
	Dimensions     []string       `json:"dimensions,omitempty" nullable:"false" doc:"Leave out to search all."`
	Departing
}

var explainMetric = newTool("explain_metric",
	"Compute why a compiled metric moved between two periods: its parts, and the segments that drove it.",
	func(r *run, ctx context.Context, a explainMetricArguments) (result, error) {
		return r.computeForModel(ctx, a.Departing, analyst.MetricQuery{
			Metrics: []string{a.Metric}, GroupBy: a.Dimensions, Where: filtersOf(a.Where),
			Start: a.AfterFirstDay, End: a.AfterLastDay,
			CompareTo: &analyst.Period{Start: a.BeforeFirstDay, End: a.BeforeLastDay},
		})
	})

// computeForModel lets the model mend a query that cannot be compiled.
func (r *run) computeForModel(ctx context.Context, from Departing, asked analyst.MetricQuery) (result, error) {
	return r.departingBy(ctx, from, func() (result, error) { return r.compute(ctx, asked) })
}

// compute returns an error with the code invalid_request for what cannot be compiled.
func (r *run) compute(ctx context.Context, asked analyst.MetricQuery) (result, error) {
	index, err := r.job.Library.Index(ctx)
	if err != nil {
		return result{}, err
	}
	if asked.CompareTo == nil {
		statement, err := index.Metrics.Compile(asked)
		if err != nil {
			return result{}, err
		}
		produced, err := r.query(ctx, queryArguments{statement.SQL})
		if err == nil {
			statement.Describe(produced.query)
		}
		return produced, err
	}

	comparison, err := index.Metrics.Compare(asked)
	if err != nil {
		return result{}, err
	}
	hold, err := budget.Work(ctx, explainBytesPerRow*analyst.MaxKeptRows)
	if err != nil {
		return result{}, err
	}
	defer hold.Release()

	query, explained, err := causes.Explain(ctx, comparison, r.job.Warehouse.Query)
	if err != nil {
		return result{}, err
	}
	own := query.Notes
	sqlcheck.Check(budget.Unmetered(ctx), &query, r.checkSources(ctx))
	query.Notes = slices.Insert(query.Notes, 0, own...)
	return result{query: &query, change: explained}, context.Cause(ctx)
}

// runMetricQuery saves the step of a metric query that no model has called for.
func (r *run) runMetricQuery(ctx context.Context, asked analyst.MetricQuery) error {
	produced, err := r.compute(ctx, asked)
	if err != nil {
		return err
	}
	call := Call{Name: queryMetrics.Name, Arguments: encode(asked)}
	if asked.CompareTo != nil {
		call.Name = explainMetric.Name
	}
	return r.saveResult(ctx, call, produced)
}

// markSaved tells the result of one of dbt's saved queries which metrics it is of.
func (r *run) markSaved(ctx context.Context, query *analyst.Query) error {
	index, err := r.job.Library.Index(ctx)
	if err != nil {
		return err
	}
	for _, saved := range index.Metrics.Saved() {
		if saved.SQL == query.SQL {
			saved.Describe(query)
			break
		}
	}
	return nil
}

// nameMetrics says of each figure which governed metric it comes from.
func nameMetrics(figures []analyst.Figure, queries []analyst.Query) []analyst.Figure {
	for i, figure := range figures {
		if source := slices.IndexFunc(queries, func(q analyst.Query) bool { return q.ID == figure.QueryID }); source >= 0 {
			figures[i].Metric = metricOf(figure, queries[source])
		}
	}
	return figures
}

func metricOf(figure analyst.Figure, source analyst.Query) string {
	for _, metric := range source.Metrics {
		isItsCell := figure.Column != nil && *figure.Column < len(source.Columns) &&
			source.Columns[*figure.Column].Name == metric.Name
		isOnlyChoice := figure.Status == analyst.FigureDerived && len(source.Metrics) == 1
		isInFormula := figure.Status == analyst.FigureDerived && strings.Contains(figure.Formula, source.ID+"."+metric.Name)
		if isItsCell || isOnlyChoice || isInFormula {
			return metric.Name
		}
	}
	return ""
}
