package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"analyst"
	"analyst/internal/analysis/anomaly"
	"analyst/internal/semantic"
)

// lateCheck is a metric's series as it was fetched, and as it was to be judged.
type lateCheck struct {
	layer   *semantic.Layer
	series  analyst.MetricQuery
	rows    analyst.Query
	subject anomaly.Subject
}

// markLateData looks closer at the falls that may be the ends of an outage of loading: one in the last period, and
// those next to a missing one. An outage is then one run under one name, however long it lasts and wherever the
// scan's window cuts it.
func (r *run) markLateData(ctx context.Context, check lateCheck, scanned result) error {
	findings := scanned.findings
	mayBeLate := func(a analyst.Anomaly) bool {
		isAtEdge := a.Date == findings.First || a.Date == findings.Last
		return a.Kind == analyst.AnomalyMissing || a.Kind == analyst.AnomalyFall && isAtEdge
	}
	if !slices.ContainsFunc(findings.Anomalies, mayBeLate) {
		return nil
	}

	check.subject.First, check.rows.Columns = time.Time{}, slices.Clone(check.rows.Columns)
	whole, _, err := anomaly.Scan(ctx, &check.rows, check.subject)
	if err != nil {
		return err
	}
	falls := doubtfulFalls(whole)
	if len(falls) == 0 {
		return nil
	}
	look := closerLookAt(check.subject.Grain)
	if look.times, err = r.timesSince(ctx, check, look, falls[0].start); err != nil {
		return err
	}

	for _, fall := range falls {
		why := look.whyIncomplete(fall)
		if why == "" {
			continue
		}
		anomaly.MarkMissing(&analyst.Findings{Anomalies: whole.Anomalies[:fall.index+1]})
		if whole.Anomalies[fall.index].Date >= findings.First {
			scanned.query.Notes = append(scanned.query.Notes, analyst.Note{Code: "late_data", Message: why})
		}
	}
	rejoinRuns(whole)
	isHistory := func(a analyst.Anomaly) bool { return a.Date < findings.First }
	findings.Anomalies = slices.DeleteFunc(whole.Anomalies, isHistory)
	return nil
}

// doubtfulFall is a period that fell, and whose rows may not all have arrived.
type doubtfulFall struct {
	index                                   int
	start                                   time.Time
	isLast, precedesMissing, followsMissing bool
}

func doubtfulFalls(findings analyst.Findings) (falls []doubtfulFall) {
	grain, missing := anomaly.Grain(findings.Grain), map[time.Time]bool{}
	for _, a := range findings.Anomalies {
		missing[startOf(a)] = a.Kind == analyst.AnomalyMissing
	}
	for i, a := range findings.Anomalies {
		start := startOf(a)
		fall := doubtfulFall{
			index: i, start: start, isLast: a.Date == findings.Last,
			precedesMissing: missing[grain.Add(start, 1)], followsMissing: missing[grain.Add(start, -1)],
		}
		if a.Kind == analyst.AnomalyFall && (fall.isLast || fall.precedesMissing || fall.followsMissing) {
			falls = append(falls, fall)
		}
	}
	return falls
}

func startOf(a analyst.Anomaly) time.Time {
	start, _ := time.Parse(time.DateOnly, a.Date) // The scan wrote it.
	return start
}

// rejoinRuns follows the marking of falls as missing. Missing periods that have come to touch are one run, and a run
// of falls that has lost its first period begins with its next.
func rejoinRuns(findings analyst.Findings) {
	grain := anomaly.Grain(findings.Grain)
	missingSince, fallSince := map[string]string{}, map[string]string{}
	for i, a := range findings.Anomalies {
		switch {
		case a.Kind == analyst.AnomalyMissing:
			before := grain.Add(startOf(a), -1).Format(time.DateOnly)
			missingSince[a.Date] = cmp.Or(missingSince[before], missingSince[a.Since], a.Since)
			findings.Anomalies[i].Since = missingSince[a.Date]
		case missingSince[a.Since] != "":
			fallSince[a.Since] = cmp.Or(fallSince[a.Since], a.Date)
			findings.Anomalies[i].Since = fallSince[a.Since]
		}
	}
}

// closerLook is at the hours of days, or the days of weeks and months.
type closerLook struct {
	grain anomaly.Grain
	finer semantic.Grain
	unit  time.Duration
	// earlier is how many periods show what is usual.
	earlier int
	// times are those that have rows, in order.
	times []time.Time
}

func closerLookAt(grain anomaly.Grain) closerLook {
	if grain == anomaly.Day {
		return closerLook{grain: grain, finer: semantic.Hour, unit: time.Hour, earlier: 14}
	}
	return closerLook{grain: grain, finer: semantic.Day, unit: 24 * time.Hour, earlier: 4}
}

// timesSince returns none if there is nothing closer to look at.
func (r *run) timesSince(ctx context.Context, check lateCheck, look closerLook, first time.Time) ([]time.Time, error) {
	series := check.series
	series.Start, series.End = look.grain.Add(first, -look.earlier).Format(time.DateOnly), ""
	statement, _, err := check.layer.Series(series, look.finer)
	if err != nil {
		return nil, nil //nolint:nilerr // The metric is kept no finer.
	}
	closer, err := r.job.Warehouse.Query(ctx, statement.SQL)
	if err != nil || closer.Truncated {
		return nil, err
	}
	return slices.SortedFunc(slices.Values(timesWithRows(closer)), time.Time.Compare), nil
}

// whyIncomplete is empty for a true fall.
func (l closerLook) whyIncomplete(fall doubtfulFall) string {
	from, end := l.grain.Add(fall.start, -l.earlier), l.grain.Add(fall.start, 1)
	times := slices.DeleteFunc(slices.Clone(l.times), func(at time.Time) bool {
		// Rows that have come since clear the last period, but not one that an outage followed.
		return at.Before(from) || fall.precedesMissing && !at.Before(end)
	})
	explain := func(verb string, at time.Time) string {
		return fmt.Sprintf("The rows %s in the %s from %s, so that %s is taken as not yet fully loaded.",
			verb, l.finer, strings.TrimSuffix(at.Format("2006-01-02 15:04"), " 00:00"), l.grain)
	}

	if last, hasStopped := anomaly.StopsEarly(times, l.unit, end); hasStopped && (fall.isLast || fall.precedesMissing) {
		return explain("stop", last)
	}
	if first, isLate := l.startsLate(times, fall.start); isLate && fall.followsMissing {
		return explain("go on", first)
	}
	return ""
}

// startsLate holds if a period's first row comes later in it than that of any earlier period did.
func (l closerLook) startsLate(times []time.Time, start time.Time) (first time.Time, isLate bool) {
	var latest time.Duration
	var previous time.Time
	for _, at := range times {
		period := l.grain.Start(at.Truncate(24 * time.Hour))
		if !period.Before(start) {
			return at, period.Equal(start) && !previous.IsZero() && at.Sub(period) > latest
		}
		if !period.Equal(previous) {
			latest, previous = max(latest, at.Sub(period)), period
		}
	}
	return first, false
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
