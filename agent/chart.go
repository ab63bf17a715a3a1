package agent

import (
	"context"
	"slices"
	"strings"

	"analyst"
	"analyst/charts"
)

var renderChart = newTool("render_chart",
	"Show the user a chart of all rows of a query in this session, an earlier turn's too. Use line for time, "+
		"bar to compare, pie only for parts of a whole, and heatmap for cohorts (x across, series down; or x down "+
		"and several y across). y2 goes with bar, stacked_bar or line. Only date and timestamp columns make a time "+
		"axis; text keeps the rows' order, so ORDER BY it. It appears beside your answer: do not link to it.",
	(*run).chart).readingSteps()

func (r *run) chart(ctx context.Context, spec analyst.ChartSpec) (result, error) {
	query, err := r.job.Journal.Query(ctx, spec.QueryID)
	if analyst.CodeOf(err) == analyst.CodeNotFound {
		var ids []string
		for _, query := range slices.Backward(r.sessionQueries()) {
			if query.Error == nil {
				ids = append(ids, query.ID)
			}
		}
		return refusal("this session has no query %q; run one, or use one of: %s", analyst.Clip(spec.QueryID, 40), strings.Join(ids, ", ")), nil
	}
	if err != nil {
		return result{}, err
	}
	if misleading := charts.Check(spec, query); misleading != nil {
		return refusal("no chart was drawn: %v", misleading), nil
	}
	return result{chart: &spec, told: `{"status":"The chart is shown to the user."}`}, nil
}
