package semantic

import "analyst"

// Series compiles one metric over time, the latest first, as those are the rows that are shown.
// Its columns are the time, the metric and, if hasBase, what a ratio is of.
func (l *Layer) Series(asked analyst.MetricQuery, grain Grain) (_ Statement, hasBase bool, _ error) {
	m, err := l.metric(asked.Metrics[0])
	if err != nil {
		return Statement{}, false, err
	}
	asked.GroupBy = []string{metricTime + separator + string(grain)}
	asked.OrderBy = []string{"-" + asked.GroupBy[0]}

	if base := m.baseName(); base != "" {
		withBase := asked
		withBase.Metrics = []string{m.Name, base}
		if statement, err := l.Compile(withBase); err == nil {
			return statement, true, nil
		}
	}
	statement, err := l.Compile(asked)
	return statement, false, err
}

// baseName is that of a ratio's denominator, if the ratio takes it just as it is. Otherwise it is empty.
func (m *metric) baseName() string {
	if m.Kind != Ratio || len(m.filters) > 0 {
		return ""
	}
	base := m.inputs[1]
	if len(base.filters) > 0 || base.Offset.isSet() || !base.metric.isAmount() {
		return ""
	}
	return base.Metric
}
