package agent

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"analyst"
	"analyst/internal/analysis/anomaly"
	"analyst/internal/semantic"
)

// usualWindow is how many periods of a metric are judged if no start is given.
const usualWindow = 28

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
		window.First = grain.Add(window.Last, 1-usualWindow)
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
		MayBeRate: !index.Metrics.IsAmount(asked.Metric),
	}
	if hasBase {
		subject.Base = 2
	}
	metric := query.Metrics[0]
	if produced, err = judge(ctx, query, subject, cmp.Or(metric.Label, inWords(metric.Name))); err != nil {
		return produced, err
	}
	produced.findings.Metric = metric.Name
	return produced, r.markLateData(ctx, index.Metrics, series, produced)
}

// markLateData looks closer at a fall in the last period, whose rows may not all have arrived.
func (r *run) markLateData(ctx context.Context, layer *semantic.Layer, series analyst.MetricQuery, scanned result) error {
	findings := scanned.findings
	count := len(findings.Anomalies)
	if count == 0 || findings.Anomalies[count-1].Date != findings.Last || findings.Anomalies[count-1].Kind != analyst.AnomalyFall {
		return nil
	}

	grain := anomaly.Grain(findings.Grain)
	finer, unit, earlier := semantic.Day, 24*time.Hour, 4
	if grain == anomaly.Day {
		finer, unit, earlier = semantic.Hour, time.Hour, 14
	}
	start, _ := time.Parse(time.DateOnly, findings.Last) // The scan wrote it.
	series.Start, series.End = grain.Add(start, -earlier).Format(time.DateOnly), ""
	statement, _, err := layer.Series(series, finer)
	if err != nil {
		return nil //nolint:nilerr // The metric is kept no finer, so there is nothing closer to look at.
	}
	closer, err := r.job.Warehouse.Query(ctx, statement.SQL)
	if err != nil || closer.Truncated {
		return err
	}

	if last, hasStopped := anomaly.StopsEarly(timesWithRows(closer), unit, grain.Add(start, 1)); hasStopped {
		anomaly.MarkMissing(findings)
		scanned.query.Notes = append(scanned.query.Notes, analyst.Note{Code: "late_data", Message: fmt.Sprintf(
			"The rows stop in the %s from %s, so the last %s is taken as not yet fully loaded.",
			finer, strings.TrimSuffix(last.Format("2006-01-02 15:04"), " 00:00"), grain)})
	}
	return nil
}

// timesWithRows reads the first column as the clock shows it, and passes over the gaps that a metric fills.
func timesWithRows(series analyst.Query) (times []time.Time) {
	const layout = "2006-01-02 15"
	for _, row := range series.Kept {
		if row[0] == nil || row[1] == nil || strings.Trim(*row[1], "0.") == "" {
			continue
		}
		written := strings.Replace(*row[0], "T", " ", 1) + " 00"
		if at, err := time.Parse(layout, written[:min(len(written), len(layout))]); err == nil {
			times = append(times, at)
		}
	}
	return times
}
