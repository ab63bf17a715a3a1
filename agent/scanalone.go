package agent

import (
	"context"
	"fmt"

	"analyst"
	"analyst/internal/analysis/anomaly"
	"analyst/internal/analysis/change"
	"analyst/internal/budget"
	"analyst/internal/check/figures"
	"analyst/internal/markdown"
)

// runScan answers a scan that was submitted as such: one step judges it, and for a metric one more finds the drivers.
func (r *run) runScan(ctx context.Context) (analyst.Outcome, error) {
	if len(r.steps) == 0 {
		if err := budget.Fit(ctx, r.scanAsAsked); err != nil {
			return analyst.Outcome{}, err
		}
	}
	if failure := r.steps[0].Query.Error; failure != nil {
		return analyst.Outcome{}, failure
	}

	findings := *r.steps[0].Findings
	count := len(findings.Anomalies)
	hasCause := findings.Metric != "" && count > 0 && findings.Anomalies[count-1].Kind != analyst.AnomalyMissing
	var drivers string
	if hasCause {
		var err error
		if drivers, err = r.explainAnomaly(ctx, findings); err != nil {
			return analyst.Outcome{}, err
		}
	}

	answer := anomaly.Describe(findings, drivers)
	checked := nameMetrics(figures.Check(ctx, answer, r.evidence()), r.sessionQueries())
	return analyst.Outcome{Answer: answer, Figures: checked, Anomalies: findings.Anomalies}, context.Cause(ctx)
}

func (r *run) scanAsAsked(ctx context.Context) error {
	produced, err := r.scan(ctx, *r.job.Scan)
	if err != nil {
		return err
	}
	if produced.query == nil {
		return analyst.Errorf(analyst.CodeInvalid, "the scan's sql is empty")
	}
	return r.saveResult(ctx, Call{Name: findAnomalies.Name, Arguments: encode(r.job.Scan)}, produced)
}

// explainAnomaly says what drove the latest anomaly, or why that is not known. The anomaly is worth telling either way.
func (r *run) explainAnomaly(ctx context.Context, findings analyst.Findings) (string, error) {
	const unexplained = "No cause was looked for: %v."
	before, after := anomaly.ToCompare(findings)
	if len(r.steps) == 1 {
		asked := analyst.MetricQuery{
			Metrics: []string{findings.Metric}, Where: r.job.Scan.Where,
			Start: after.Start, End: after.End, CompareTo: &before,
		}
		err := budget.Fit(ctx, func(ctx context.Context) error { return r.runMetricQuery(ctx, asked) })
		if analyst.CodeOf(err) == analyst.CodeInvalid {
			return fmt.Sprintf(unexplained, markdown.Escape(err.Error())), nil
		}
		if err != nil {
			return "", err
		}
	}

	explained := r.steps[1]
	if explained.Change == nil {
		return fmt.Sprintf(unexplained, "its query failed"), nil
	}
	return fmt.Sprintf("Comparing %s with %s: %s", daysOf(after), daysOf(before), change.Describe(*explained.Change)), nil
}

func daysOf(period analyst.Period) string {
	if period.Start == period.End {
		return period.Start
	}
	return period.Start + " to " + period.End
}
