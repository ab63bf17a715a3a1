package cite

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"analyst"
)

var (
	settingName = regexp.MustCompile(`^[a-z_0-9]+\s*=`)
	bareSetting = regexp.MustCompile(`^[^\s,|]+`)
)

// placeChart reads `chart q1 line x=month y=revenue,costs title="…"`. Whether it can be drawn is for the caller to say.
func (x *Expander) placeChart(notation string) error {
	r := &reader{rest: notation}
	spec := analyst.ChartSpec{QueryID: strings.ToLower(r.match(queryID))}
	texts := map[string]*string{
		"kind": &spec.Kind, "x": &spec.X, "series": &spec.Series,
		"title": &spec.Title, "y_label": &spec.YLabel, "y2_label": &spec.Y2Label,
	}
	lists := map[string]*[]string{"y": &spec.Y, "y2": &spec.Y2}
	for r.take("|"); !r.isDone(); r.take("|") {
		name := cmp.Or(strings.TrimRight(r.match(settingName), " ="), "kind")
		values := []string{r.quotedOr(bareSetting)}
		for r.take(",") != "" {
			values = append(values, r.quotedOr(bareSetting))
		}
		switch {
		case lists[name] != nil:
			*lists[name] = values
		case texts[name] != nil && *texts[name] == "":
			*texts[name] = values[0]
		default:
			setting := analyst.Clip(name, 20) + "=" + analyst.Clip(values[0], 20)
			r.fail("%s is not understood; put text in double quotes", setting)
		}
	}
	if r.err != nil {
		return r.err
	}
	if len(x.answer.Charts) == maxCharts {
		return fmt.Errorf("an answer may have %d charts", maxCharts)
	}
	x.answer.Charts = append(x.answer.Charts, spec)
	return nil
}

const maxCharts = 8
