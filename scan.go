package analyst

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// ScanGrains are the periods that a scan can judge.
var ScanGrains = []string{"day", "week", "month"}

// Scan asks code to judge each period of a series from the ones before it.
type Scan struct {
	SQL    string         `json:"sql,omitempty" doc:"A row for each period, with the columns date and value, and base if the series is value/base."`
	Metric string         `json:"metric,omitempty" doc:"A governed metric, in place of sql."`
	Grain  string         `json:"grain,omitempty" enum:"day,week,month" doc:"For a metric, day unless given. That of sql is read from its dates."`
	Where  []MetricFilter `json:"where,omitempty" doc:"Filters on the metric."`
	Start  string         `json:"start,omitempty" doc:"The first day to judge, as YYYY-MM-DD. Earlier ones are history."`
	End    string         `json:"end,omitempty" doc:"The last day to judge."`
}

// Validate checks what can be checked without a warehouse.
func (s *Scan) Validate() error {
	switch {
	case (s.SQL == "") == (s.Metric == ""):
		return Errorf(CodeInvalid, "a scan needs either sql or metric")
	case s.Grain != "" && !slices.Contains(ScanGrains, s.Grain):
		return Errorf(CodeInvalid, "a scan's grain is one of %s", strings.Join(ScanGrains, ", "))
	case s.SQL != "" && len(s.Where) > 0:
		return Errorf(CodeInvalid, "where filters a metric; put the condition into the sql")
	}

	for _, day := range []string{s.Start, s.End} {
		if _, err := time.Parse(time.DateOnly, day); day != "" && err != nil {
			return Errorf(CodeInvalid, "a scan's start and end are days as YYYY-MM-DD, not %q", Clip(day, 40))
		}
	}
	if s.End != "" && s.End < s.Start {
		return Errorf(CodeInvalid, "the scan ends on %s, before it starts on %s", s.End, s.Start)
	}
	if s.SQL != "" {
		return ValidateText("sql", s.SQL, MaxSQLBytes)
	}
	return (&MetricQuery{Metrics: []string{s.Metric}, Where: s.Where}).Validate()
}

// String says in words what is asked.
func (s *Scan) String() string {
	subject := &MetricQuery{Metrics: []string{cmp.Or(s.Metric, "a query")}, Where: s.Where, Start: s.Start, End: s.End}
	return "Anomalies in " + subject.String()
}

// AnomalyKind is the way in which a period departs from what was expected.
type AnomalyKind string

// Missing data is told from a fall: the period has no rows, or hardly any, where all before it had many.
const (
	AnomalyFall    AnomalyKind = "fall"
	AnomalyRise    AnomalyKind = "rise"
	AnomalyMissing AnomalyKind = "missing"
)

// Anomaly is a period whose value lies outside the band that the periods before it led to expect.
type Anomaly struct {
	Date     string      `json:"date" doc:"The period's first day."`
	Kind     AnomalyKind `json:"kind" enum:"fall,rise,missing"`
	Value    *float64    `json:"value" doc:"Null if the period has no rows."`
	Expected float64     `json:"expected"`
	Low      float64     `json:"low"`
	High     float64     `json:"high"`
	Since    string      `json:"since" doc:"The first date of the run of anomalies of this kind that it belongs to."`
	QueryID  string      `json:"query_id"`
}

// Findings are what a scan has made of a query's rows.
type Findings struct {
	Metric    string    `json:"metric,omitempty"`
	Grain     string    `json:"grain" enum:"day,week,month"`
	First     string    `json:"first" doc:"The start of the first period that was judged."`
	Last      string    `json:"last" doc:"The start of the last."`
	IsRate    bool      `json:"is_rate,omitempty" doc:"The values are shares, to be written as percentages."`
	Anomalies []Anomaly `json:"anomalies"`
}
