package draft

import (
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/semantic"
)

// metric is a candidate, as the file has it.
type metric struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Table       string `yaml:"table"`
	Measure     string `yaml:"measure"`
	Time        string `yaml:"time,omitempty"`
}

const unreviewed = "A draft that nobody has reviewed: it counts every row."

var (
	// housekeeping times say when a row was touched, or describe it. Neither is when something happened.
	housekeeping = regexp.MustCompile(`(^|_)(update|updated|modified|edited|deleted|loaded|synced|birth|dob|expir\w*|valid|last)(_|$)`)
	// amounts mean something when they are added up, which a price, a rate or a balance does not.
	amounts    = regexp.MustCompile(`(^|_)(amount|total|revenue|sales|spend|profit|quantity|qty|units|fee|fees|tax)(_|$)`)
	notAmounts = regexp.MustCompile(`(^|_)(id|key|rate|pct|percent|ratio|avg|average|per|balance|running|lifetime)(_|$)`)
)

// candidateMetrics counts the rows of each table of events, and adds up its amounts.
func candidateMetrics(entries []*entry) (metrics []metric) {
	add := func(e *entry, name, measure, time string) {
		if slices.ContainsFunc(metrics, func(m metric) bool { return m.Name == name }) {
			name = semantic.NameFor(e.Schema + " " + name)
		}
		if startsWithLetter.MatchString(name) {
			metrics = append(metrics, metric{name, unreviewed, e.QualifiedName(), measure, time})
		}
	}

	for _, e := range entries {
		if e.Kind != "table" && e.key == nil {
			continue // Such a view is usually a report, whose rows are totals already.
		}
		time := timeOf(e)
		if time != "" {
			add(e, rowName(e.Table)+"_count", "count(*)", time)
		} else {
			time = joinedTimeOf(e)
		}

		for _, column := range e.Columns {
			name := semantic.NameFor(column.Name)
			if column.Kind == analyst.KindNumber && amounts.MatchString(name) && !notAmounts.MatchString(name) {
				add(e, rowName(e.Table)+"_"+strings.TrimPrefix(name, rowName(e.Table)+"_"), "sum("+column.SQLName+")", time)
			}
		}
	}
	return metrics
}

var startsWithLetter = regexp.MustCompile(`^\pL`)

func timeOf(e *entry) string {
	for _, column := range e.Columns {
		isTime := column.Kind == analyst.KindDate || column.Kind == analyst.KindTimestamp || column.Earliest != ""
		if isTime && column.Stored == "" && !housekeeping.MatchString(semantic.NameFor(column.Name)) {
			return column.SQLName
		}
	}
	return ""
}

// joinedTimeOf dates the lines of an order by the order, which the table's name must show.
func joinedTimeOf(e *entry) string {
	for _, j := range e.joins {
		isParent := strings.HasPrefix(semantic.NameFor(e.Name), rowName(j.to.Table)+"_")
		if time := timeOf(j.to); isParent && time != "" {
			return quoted(j.to.Name) + "." + time
		}
	}
	return ""
}
