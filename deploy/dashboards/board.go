package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/bargauge"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/heatmap"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
)

var source = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// board adds panels in our style. In a query, {} stands for the dashboard's filters, and [] for the rate interval.
type board struct {
	*dashboard.DashboardBuilder
	filters []string
	panels  uint32
}

func newBoard(title string) *board {
	b := &board{DashboardBuilder: dashboard.NewDashboardBuilder("analyst / " + title)} //nolint:staticcheck // The newer schema needs a newer Grafana than many run.
	b.Tags([]string{"analyst"}).Time("now-6h", "now").Refresh("30s").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		Link(dashboard.NewDashboardLinkBuilder("analyst").Type(dashboard.DashboardLinkTypeDashboards).Tags([]string{"analyst"}).IncludeVars(true).KeepTime(true)).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus"))
	b.filterBy("namespace", "Namespace", "analyst_nats_connected")
	return b
}

func (b *board) filterBy(label, title, metric string) {
	b.filters = append(b.filters, fmt.Sprintf(`%s=~"$%[1]s"`, label))
	all := dashboard.VariableOption{Text: dashboard.StringOrArrayOfString{String: new("All")}, Value: dashboard.StringOrArrayOfString{String: new("$__all")}}
	b.WithVariable(dashboard.NewQueryVariableBuilder(label).Label(title).Datasource(source).Refresh(dashboard.VariableRefreshOnTimeRangeChanged).
		Query(dashboard.StringOrMap{String: new(fmt.Sprintf("label_values(%s, %s)", metric, label))}).Multi(true).IncludeAll(true).AllValue(".*").Current(all))
}

func (b *board) row(title string) { b.WithRow(dashboard.NewRowBuilder(title).Id(b.nextID())) }

func (b *board) nextID() uint32 {
	b.panels++
	return b.panels
}

func (b *board) query(expression string) *prometheus.DataqueryBuilder {
	filters := strings.Join(b.filters, ", ")
	return prometheus.NewDataqueryBuilder().RefId("A").
		Expr(strings.NewReplacer("{}", "{"+filters+"}", "{", "{"+filters+", ", "[]", "[$__rate_interval]").Replace(expression))
}

// panel is what every kind has. Its width is out of 24.
type panel struct {
	title, about, unit string
	width              uint32
}

type line struct{ expression, legend string }

// headline is one number. It turns orange and then red at the limits, if it has any.
func (b *board) headline(p panel, expression string, limits ...float64) {
	steps := []dashboard.Threshold{{Color: "text"}}
	for i, limit := range limits {
		steps = append(steps, dashboard.Threshold{Value: &limit, Color: []string{"orange", "red"}[i]})
	}
	b.WithPanel(stat.NewPanelBuilder().Id(b.nextID()).Title(p.title).Description(p.about).Unit(p.unit).Span(p.width).Height(4).Datasource(source).
		GraphMode(common.BigValueGraphModeNone).ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).NoValue("–").
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps(steps)).WithTarget(b.query(expression).Instant()))
}

// meanings give a series the same colour wherever it appears.
var meanings = map[string]string{
	"ok": "green", "succeeded": "green", "checked": "green", "traced": "green", "derived": "blue", "truncated": "blue", "cancelled": "blue",
	"refused": "purple", "timed_out": "orange", "incomplete": "orange", "failed": "red", "untraced": "red",
}

func (b *board) graph(p panel, lines ...line) *timeseries.PanelBuilder {
	graph := timeseries.NewPanelBuilder().Id(b.nextID()).Title(p.title).Description(p.about).Unit(p.unit).Span(p.width).Height(8).Datasource(source).
		Min(0).ShowPoints(common.VisibilityModeNever).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending)).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom))
	for i, l := range lines {
		graph.WithTarget(b.query(l.expression).RefId(string(rune('A' + i))).LegendFormat(l.legend).Range())
	}
	return graph
}

func (b *board) lines(p panel, lines ...line) { b.WithPanel(b.graph(p, lines...)) }

// perMinute stacks a counter by a label. Of the meanings, it takes those of the values given.
func (b *board) perMinute(p panel, counter, label string, values ...string) {
	p.unit = "suffix:/min"
	graph := b.graph(p, line{fmt.Sprintf("60 * sum by (%s) (rate(%s{}[]))", label, counter), "{{" + label + "}}"}).
		FillOpacity(45).Stacking(common.NewStackingConfigBuilder().Mode(common.StackingModeNormal))
	for _, value := range values {
		graph.OverrideByName(value, []dashboard.DynamicConfigValue{{Id: "color", Value: map[string]string{"mode": "fixed", "fixedColor": meanings[value]}}})
	}
	b.WithPanel(graph)
}

func quantile(q float64, histogram, window string) string {
	return fmt.Sprintf("histogram_quantile(%g, sum by (le) (rate(%s_bucket{}%s)))", q, histogram, window)
}

func (b *board) percentiles(p panel, histogram string) {
	b.lines(p, line{quantile(0.5, histogram, "[]"), "median"}, line{quantile(0.95, histogram, "[]"), "95%"}, line{quantile(0.99, histogram, "[]"), "99%"})
}

func (b *board) heatmap(p panel, histogram string) {
	b.WithPanel(heatmap.NewPanelBuilder().Id(b.nextID()).Title(p.title).Description(p.about).Span(p.width).Height(8).Datasource(source).
		Calculate(false).CellGap(1).YAxis(heatmap.NewYAxisConfigBuilder().Unit(p.unit)).
		Color(heatmap.NewHeatmapColorOptionsBuilder().Mode(heatmap.HeatmapColorModeScheme).Scheme("Blues").Steps(64)).
		WithTarget(b.query("sum by (le) (increase(" + histogram + "_bucket{}[]))").Format(prometheus.PromQueryFormatHeatmap).LegendFormat("{{le}}").Range()))
}

// ranking has the ten largest over the dashboard's range.
func (b *board) ranking(p panel, expression, label string) {
	b.WithPanel(bargauge.NewPanelBuilder().Id(b.nextID()).Title(p.title).Description(p.about).Unit(p.unit).Span(p.width).Height(10).Datasource(source).
		Min(0).DisplayName("${__field.labels." + label + "}").Orientation(common.VizOrientationHorizontal).DisplayMode(common.BarGaugeDisplayModeBasic).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor("blue")).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		WithTarget(b.query("sort_desc(topk(10, " + expression + " > 0))").Instant()))
}

// inRange is how much a counter grew over the dashboard's range.
func inRange(selector string) string { return "sum(increase(" + selector + "[$__range]))" }

// inRangeBy takes all of a series that is new in the range, of which increase would miss the first sample.
func inRangeBy(label, counter string) string {
	return fmt.Sprintf("sum by (%s) ((%s{} unless %[2]s{} offset $__range) or increase(%[2]s{}[$__range]))", label, counter)
}

// shareOf is the part of a counter that matches, over the dashboard's range.
func shareOf(counter, matcher string) string {
	return inRange(counter+"{"+matcher+"}") + " / " + inRange(counter+"{}")
}
