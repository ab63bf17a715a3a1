package analyst

// ChartKinds are the charts that can be drawn.
var ChartKinds = []string{"bar", "stacked_bar", "line", "pie", "scatter", "heatmap"}

// ChartSpec says how to draw a query's kept rows. It names columns, so no number is ever retyped.
type ChartSpec struct {
	QueryID string   `json:"query_id" doc:"Such as q1."`
	Kind    string   `json:"kind" enum:"bar,stacked_bar,line,pie,scatter,heatmap"`
	X       string   `json:"x" doc:"Labels or dates; for scatter, numbers; for heatmap, the column across."`
	Y       []string `json:"y" nullable:"false" doc:"Columns of numbers in one unit."`
	Series  string   `json:"series,omitempty" doc:"A column to colour by; for heatmap, down. Only with one y."`
	Title   string   `json:"title" doc:"What the chart shows, with its period."`
	YLabel  string   `json:"y_label,omitempty" doc:"The unit, such as Revenue (USD)."`
	Y2      []string `json:"y2,omitempty" nullable:"false" doc:"Columns in another unit, as lines on a right axis."`
	Y2Label string   `json:"y2_label,omitempty" doc:"The unit of y2, such as Margin (%)."`
	Band    []string `json:"band,omitempty" nullable:"false" doc:"The columns of a line's low and high bounds."`
}

// Chart is a chart of an investigation. It is drawn when one of its addresses is asked for.
type Chart struct {
	ChartSpec
	PNGURL string `json:"png_url"`
	SVGURL string `json:"svg_url"`
}
