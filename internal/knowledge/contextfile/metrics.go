package contextfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"analyst"
	"analyst/internal/semantic"
)

// addMetric takes one that has a definition as prose, whose other keys pass through. Any other is compiled.
func (c *Context) addMetric(e *entry) {
	name := e.required("name")
	report := func(name string, reason error) {
		c.Semantic.Problems = append(c.Semantic.Problems,
			semantic.Problem{Place: e.namedPlace(), Metric: name, Reason: reason.Error()})
	}

	if e.has("definition") {
		if e.has("measure") && e.has("table") {
			report("", errors.New("it has a definition, so it is read as prose; call that description to have it compiled"))
		}
		c.Metrics = append(c.Metrics, Metric{
			Name: name, Definition: e.required("definition"), Filters: e.texts("filters"), Pinned: e.pinned(), Extra: e.rest(),
		})
		return
	}
	if !e.has("measure") && !e.has("formula") {
		e.fail("definition is missing; a compiled metric has a table and a measure, or a formula, in its place")
	}

	metric, err := compiledMetric(e, strings.ToLower(name))
	if err != nil {
		report(metric.Name, err)
		return
	}
	c.Semantic.Metrics = append(c.Semantic.Metrics, metric)
}

var metricName = regexp.MustCompile(`^\pL[\pL\pN]*(_[\pL\pN]+)*$`)

func compiledMetric(e *entry, name string) (metric semantic.Metric, err error) {
	metric = semantic.Metric{
		Name: name, Label: e.text("label"), Description: e.text("description"), Pinned: e.pinned(),
		DefaultGrain: semantic.ParseGrain(e.text("grain")), Place: e.namedPlace(),
		Format: analyst.Format(strings.ToLower(e.text("format"))),
	}
	if owner := e.text("owner"); owner != "" {
		metric.Description = strings.TrimSpace(metric.Description + " Owner: " + owner + ".")
	}

	switch {
	case !metricName.MatchString(name) || name == "metric_time":
		return metric, fmt.Errorf("a compiled metric's name is words joined by _, such as %s; label may have any text",
			cmp.Or(semantic.NameFor(name), "net_revenue"))
	case !slices.Contains([]analyst.Format{"", analyst.FormatPercent, analyst.FormatNumber}, metric.Format):
		return metric, fmt.Errorf("format is %q, and must be percent or number", metric.Format)
	case e.has("formula"):
		err = semantic.ReadFormula(&metric, e.text("formula"))
	default:
		err = readMeasured(e, &metric)
	}

	// A misspelt where would otherwise give a wrong number in silence.
	if unread := slices.Sorted(maps.Keys(e.rest())); len(unread) > 0 && err == nil {
		err = fmt.Errorf("%q is not one of its keys, which are %s", unread[0], strings.Join(slices.Compact(e.read), ", "))
	}
	return metric, err
}

func readMeasured(e *entry, metric *semantic.Metric) (err error) {
	measured := semantic.Metric{Name: metric.Name, Kind: semantic.Simple, Filters: e.texts("where"), Fill: e.text("fill")}
	if measured.Measure, err = semantic.ReadMeasure(e.text("measure")); err != nil {
		return err
	}
	measure := &measured.Measure
	measure.Table, measure.Time = e.text("table"), e.text("time")
	if measure.Table == "" {
		return errors.New("a measure needs a table")
	}
	measured.FillGaps = measured.Fill != ""
	if measure.Balance, err = balanceOf(e); err != nil {
		return err
	}

	if running := strings.ToLower(e.text("running")); running != "" {
		metric.Kind, metric.Pick = semantic.Cumulative, "last"
		metric.Inputs = []semantic.Input{{Metric: metric.Name, Inline: &measured}}
		return readRunning(metric, running)
	}
	metric.Kind, metric.Measure, metric.Filters = measured.Kind, measured.Measure, measured.Filters
	metric.Fill, metric.FillGaps = measured.Fill, measured.FillGaps
	return nil
}

func balanceOf(e *entry) (*semantic.Balance, error) {
	end, per := strings.ToLower(e.text("balance")), e.texts("per")
	switch {
	case end == "first" || end == "last":
		return &semantic.Balance{First: end == "first", Per: per}, nil
	case end == "" && len(per) > 0:
		return nil, errors.New("per goes with a balance, which is last or first")
	case end != "":
		return nil, errors.New("balance must be last or first")
	}
	return nil, nil
}

func readRunning(metric *semantic.Metric, running string) (err error) {
	grain, isToDate := strings.CutSuffix(running, " to date")
	switch {
	case running == "all time":
	case isToDate:
		metric.ToDate = semantic.ParseGrain(grain)
	default:
		if metric.Window, err = semantic.ParseSpan(running); err != nil {
			return fmt.Errorf("running is %q, and must be such as all time, 7 days or month to date", running)
		}
	}
	return nil
}
