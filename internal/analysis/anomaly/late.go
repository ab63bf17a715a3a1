package anomaly

import (
	"slices"
	"time"

	"analyst"
)

// StopsEarly tells a period that is still being loaded from one that fell. It takes the hours or days that have rows,
// from some periods before it onwards. The rows have stopped if none has come since, and the silence until the
// period's end is longer than any before. It returns the last time that has rows.
func StopsEarly(withRows []time.Time, unit time.Duration, end time.Time) (last time.Time, hasStopped bool) {
	if len(withRows) < 2 {
		return last, false
	}
	withRows = slices.SortedFunc(slices.Values(withRows), time.Time.Compare)
	last = withRows[len(withRows)-1]

	// A closing time is no stop. The silence is held against those that ended earlier days.
	var longest time.Duration
	for i := 1; i < len(withRows); i++ {
		from, until := withRows[i-1], withRows[i]
		if midnight := from.Truncate(oneDay).Add(oneDay); unit < oneDay && !until.Before(midnight) {
			until = midnight
		}
		longest = max(longest, until.Sub(from))
	}
	return last, end.Sub(last) > longest
}

const oneDay = 24 * time.Hour

// MarkMissing turns the latest anomaly into one of missing data.
func MarkMissing(findings *analyst.Findings) {
	latest := &findings.Anomalies[len(findings.Anomalies)-1]
	latest.Kind, latest.Since = analyst.AnomalyMissing, latest.Date
}
