package figures

import (
	"fmt"
	"slices"
	"strings"

	"analyst"
)

// deriveScanned takes what a scan has found. A sentence that names the day of an anomaly speaks of no other.
func (c *checker) deriveScanned(f *figure) bool {
	sentence := c.plain[f.sentence.Start:f.sentence.End]
	meant := where(c.evidence.Anomalies, func(a analyst.Anomaly) bool { return strings.Contains(sentence, a.Date) })
	if len(meant) == 0 {
		meant = c.evidence.Anomalies
	}
	for _, anomaly := range slices.Backward(meant) {
		if slices.ContainsFunc(c.factsOfAnomaly(f, anomaly), f.take) {
			return true
		}
	}
	return false
}

func (c *checker) factsOfAnomaly(f *figure, a analyst.Anomaly) (facts []term) {
	add := func(value float64, what string) {
		facts = append(facts, term{value, func() string { return fmt.Sprintf("%s, %s", what, a.Date) }, a.QueryID})
	}
	isOfPercent := func(q analyst.Query) bool {
		return q.ID == a.QueryID && len(q.Metrics) > 0 && q.Metrics[0].Format == analyst.FormatPercent
	}
	if !f.Percent || a.Expected <= 1 || slices.ContainsFunc(c.evidence.Queries, isOfPercent) {
		add(a.Low, "the least expected")
		add(a.High, "the most expected")
		add(a.Expected, "the expected value")
		if a.Value != nil {
			add(*a.Value, "the value")
			add(*a.Value-a.Expected, "the value − the expected")
		}
	}
	if f.Percent && a.Value != nil {
		add(*a.Value/a.Expected-1, "the value / the expected − 1")
	}
	return facts
}
