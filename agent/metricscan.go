package agent

import (
	"cmp"
	"context"
	"time"

	"analyst"
	"analyst/internal/analysis/anomaly"
	"analyst/internal/semantic"
)

// scanMetric fetches as much history as a verdict draws on.
func (r *run) scanMetric(ctx context.Context, asked analyst.Scan, window anomaly.Window) (result, error) {
	index, err := r.job.Library.Index(ctx)
	if err != nil {
		return result{}, err
	}
	grain := anomaly.Grain(cmp.Or(asked.Grain, string(anomaly.Day)))
	lastComplete := grain.Add(grain.Start(window.Today), -1)
	if window.Last.IsZero() || window.Last.After(lastComplete) {
		window.Last = lastComplete
	}
	window.Last = grain.Start(window.Last)
	if window.First.IsZero() {
		window.First = grain.Add(window.Last, 1-anomaly.UsualWindow)
	}

	series := analyst.MetricQuery{
		Metrics: []string{asked.Metric}, Where: asked.Where,
		Start: grain.Add(grain.Start(window.First), -grain.History()).Format(time.DateOnly),
		End:   grain.Add(window.Last, 1).AddDate(0, 0, -1).Format(time.DateOnly),
	}
	statement, hasBase, err := index.Metrics.Series(series, semantic.Grain(grain))
	if err != nil {
		return result{}, err
	}
	produced, err := r.query(ctx, queryArguments{statement.SQL})
	if err != nil {
		return produced, err
	}
	query := produced.query
	if statement.Describe(query); query.Error != nil {
		return produced, nil //nolint:nilerr // A failed query is a result.
	}

	subject := anomaly.Subject{
		Columns: anomaly.Columns{Date: 0, Value: 1, Base: -1, IsDivided: true}, Grain: grain, Window: window,
	}
	if hasBase {
		subject.Base = 2
	}
	metric, unjudged := query.Metrics[0], *query
	if produced, err = judge(ctx, query, subject, cmp.Or(metric.Label, inWords(metric.Name))); err != nil {
		return produced, err
	}
	produced.findings.Metric = metric.Name
	return produced, r.markLateData(ctx, lateCheck{index.Metrics, series, unjudged, subject}, produced)
}
