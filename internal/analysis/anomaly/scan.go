package anomaly

import (
	"context"
	"math"
	"slices"
	"strconv"

	"analyst"
)

// The columns that a scan adds to a result. It has a rate only if it gave value and base apart.
const (
	rateColumn     = "rate"
	expectedColumn = "expected"
	lowColumn      = "expected_low"
	highColumn     = "expected_high"
)

// Subject says how to read a result as a series, and what to judge of it.
type Subject struct {
	Columns
	// Grain may be empty, for the dates to tell.
	Grain Grain
	Window
}

// Scan judges a result, and adds the expected band to its rows. The chart of them has no title yet.
func Scan(ctx context.Context, query *analyst.Query, subject Subject) (analyst.Findings, analyst.ChartSpec, error) {
	series, err := Read(*query, subject.Columns, subject.Grain)
	if err != nil {
		return analyst.Findings{}, analyst.ChartSpec{}, err
	}
	verdicts, err := Judge(ctx, series, subject.Window)
	if err == nil && len(verdicts) == 0 {
		err = nothingJudged(series, subject.Window)
	}
	if err != nil {
		return analyst.Findings{}, analyst.ChartSpec{}, err
	}

	findings := findingsOf(series, verdicts)
	findings.IsRate = formatOf(*query, subject.Columns).IsPercent(series.values()...)
	chart, err := addBand(query, subject.Columns, series, verdicts)
	return findings, chart, err
}

// nothingJudged is an error, so that no monitor is silent for lack of data.
func nothingJudged(series Series, window Window) error {
	switch {
	case len(series.Points) == 0 && window.First.IsZero():
		return invalid("nothing could be judged: the series has no rows")
	case len(series.Points) == 0:
		return invalid("nothing could be judged: the series has no rows from %s on, or in the months before; "+
			"for an earlier time, give the scan an end", dateOf(window.First))
	}
	return invalid("nothing could be judged: the rows run from %s to %s, and a %s must be over, "+
		"lie between the scan's start and end, and have %d before it",
		dateOf(series.Points[0].Date), dateOf(series.Points[len(series.Points)-1].Date),
		series.Grain, series.Grain.LeastHistory())
}

func formatOf(query analyst.Query, columns Columns) analyst.Format {
	if metric := query.MetricIn(query.Columns[columns.Value].Name); metric != nil {
		return metric.Format
	}
	if columns.Base < 0 {
		return analyst.FormatNumber
	}
	return query.FormatOfQuotient(columns.Value, columns.Base)
}

func (s Series) values() (values []float64) {
	for _, p := range s.Points {
		values = append(values, p.Value)
	}
	return values
}

func findingsOf(series Series, verdicts []Verdict) analyst.Findings {
	findings := analyst.Findings{
		Grain: string(series.Grain), Anomalies: []analyst.Anomaly{},
		First: dateOf(verdicts[0].Date), Last: dateOf(verdicts[len(verdicts)-1].Date),
	}
	for _, v := range verdicts {
		if v.Kind == "" {
			continue
		}
		found := analyst.Anomaly{
			Date: dateOf(v.Date), Kind: v.Kind, Since: dateOf(v.Since),
			Expected: rounded(v.Expected), Low: rounded(v.Low), High: rounded(v.High),
		}
		if !math.IsNaN(v.Value) {
			found.Value = new(v.Value)
		}
		findings.Anomalies = append(findings.Anomalies, found)
	}
	return findings
}

func addBand(query *analyst.Query, columns Columns, series Series, verdicts []Verdict) (analyst.ChartSpec, error) {
	chart := analyst.ChartSpec{
		Kind: "line", X: query.Columns[columns.Date].Name, Y: []string{query.Columns[columns.Value].Name},
		Band: []string{lowColumn, highColumn},
	}
	added := []string{expectedColumn, lowColumn, highColumn}
	needsRate := columns.Base >= 0 && !columns.IsDivided
	if needsRate {
		added = append(added, rateColumn)
		chart.Y = []string{rateColumn}
	}

	first := len(query.Columns)
	for _, column := range query.Columns {
		if slices.Contains(added, column.Name) {
			return chart, invalid("a scan adds a column named %s; give the query's own another name", column.Name)
		}
	}
	for _, name := range added {
		query.Columns = append(query.Columns, analyst.Column{Name: name, Type: "added by the scan", Kind: analyst.KindNumber})
	}

	rows := make([]analyst.Row, len(query.Kept))
	for i, row := range query.Kept {
		rows[i] = slices.Concat(row, make(analyst.Row, len(added)))
	}
	for _, v := range verdicts {
		if v.Row >= 0 {
			copy(rows[v.Row][first:], analyst.Row{cellOf(v.Expected), cellOf(v.Low), cellOf(v.High)})
		}
	}
	for _, p := range series.Points {
		if needsRate && !math.IsNaN(p.Value) {
			rows[p.Row][len(query.Columns)-1] = cellOf(p.Value)
		}
	}
	query.Keep(rows)
	return chart, nil
}

// rounded keeps more digits than a forecast is good for, and none of a float's dust.
func rounded(value float64) float64 {
	const digits = 8
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // It has just been written.
	return short
}

func cellOf(value float64) *string { return new(strconv.FormatFloat(rounded(value), 'f', -1, 64)) }
