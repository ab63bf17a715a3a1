package agent

import (
	"context"
	"slices"
	"time"

	"analyst"
	"analyst/charts"
	"analyst/internal/analysis/anomaly"
)

type seriesArguments struct {
	SQL   string `json:"sql" doc:"A row for each day, week or month: date, value, and base if it is value/base. Include months of history."`
	Start string `json:"start,omitempty" doc:"The first day to judge, YYYY-MM-DD."`
	End   string `json:"end,omitempty"`
}

type metricSeriesArguments struct {
	Metric string         `json:"metric,omitempty" doc:"A compiled metric, in place of sql."`
	Grain  string         `json:"grain,omitempty" enum:"day,week,month"`
	Where  []metricFilter `json:"where,omitempty" nullable:"false"`
	SQL    string         `json:"sql,omitempty" doc:"A row for each period: date, value, and base if it is value/base. Include months of history."`
	Start  string         `json:"start,omitempty" doc:"The first day to judge, YYYY-MM-DD."`
	End    string         `json:"end,omitempty"`
}

var findAnomalies = newTool("find_anomalies",
	"Find the periods of a series that are unusual, allowing for trend and weekday. It shows the user a chart.",
	func(r *run, ctx context.Context, a seriesArguments) (result, error) {
		return r.scanForModel(ctx, analyst.Scan{SQL: a.SQL, Start: a.Start, End: a.End})
	})

// findMetricAnomalies takes its place where there are compiled metrics.
var findMetricAnomalies = newTool(findAnomalies.Name, findAnomalies.Description,
	func(r *run, ctx context.Context, a metricSeriesArguments) (result, error) {
		return r.scanForModel(ctx, analyst.Scan{
			SQL: a.SQL, Metric: a.Metric, Grain: a.Grain, Where: filtersOf(a.Where), Start: a.Start, End: a.End,
		})
	})

// scanForModel lets the model mend a series that cannot be judged.
func (r *run) scanForModel(ctx context.Context, asked analyst.Scan) (produced result, err error) {
	if err = asked.Validate(); err == nil {
		produced, err = r.scan(ctx, asked)
	}
	if analyst.CodeOf(err) == analyst.CodeInvalid {
		return result{query: produced.query, told: refusal("%v", err).told}, nil
	}
	return produced, err
}

// scan returns an error with the code invalid_request, beside any query that ran, for what cannot be judged.
func (r *run) scan(ctx context.Context, asked analyst.Scan) (result, error) {
	year, month, day := r.Now().In(r.Timezone).Date()
	window := anomaly.Window{Today: time.Date(year, month, day, 0, 0, 0, 0, time.UTC)}
	window.First, _ = time.Parse(time.DateOnly, asked.Start) // They are valid, or else empty and so zero.
	window.Last, _ = time.Parse(time.DateOnly, asked.End)
	if asked.Metric != "" {
		return r.scanMetric(ctx, asked, window)
	}

	produced, err := r.query(ctx, queryArguments{asked.SQL})
	if err != nil || produced.query == nil || produced.query.Error != nil {
		return produced, err
	}
	columns, err := anomaly.FindColumns(*produced.query)
	if err != nil {
		return produced, err
	}
	subject := anomaly.Subject{Columns: columns, Grain: anomaly.Grain(asked.Grain), Window: window}
	return judge(ctx, produced.query, subject, "The series")
}

func judge(ctx context.Context, query *analyst.Query, subject anomaly.Subject, name string) (result, error) {
	produced := result{query: query}
	findings, chart, err := anomaly.Scan(ctx, query, subject)
	if err != nil {
		return produced, err
	}
	produced.findings = &findings

	chart.Title = name + " by " + findings.Grain + ", with its expected band"
	if charts.Check(chart, *query) == nil {
		produced.chart = &chart
	}
	return produced, nil
}

// describeFindings leaves the rows out, which are mostly history.
func describeFindings(query analyst.Query, findings analyst.Findings) string {
	const mostTold = 30
	summary := anomaly.Describe(findings, "")
	findings.Anomalies = findings.Anomalies[max(0, len(findings.Anomalies)-mostTold):]
	return encode(struct {
		QueryID string `json:"query_id"`
		warnings
		Summary string            `json:"summary"`
		Latest  []analyst.Anomaly `json:"latest_anomalies"`
		Hint    string            `json:"hint"`
	}{query.ID, warningsOf(query), summary, findings.Anomalies, "These figures need no citation."})
}

// anomalies are those of the latest scan, or nil if there was none.
func (r *run) anomalies() []analyst.Anomaly {
	for _, s := range slices.Backward(r.steps) {
		if s.Findings != nil {
			return s.Findings.Anomalies
		}
	}
	return nil
}
