package worker

import (
	"context"
	"strings"

	"analyst"
	"analyst/internal/knowledge"
	"analyst/internal/queue"
	"analyst/internal/semantic"
)

// maxExamples is how many reviewed questions the page is given to offer.
const maxExamples = 24

func (w *Worker) searchTables(ctx context.Context, request queue.WarehouseRequest) (queue.WarehouseReply, error) {
	login, err := w.login(request.Warehouse)
	if err != nil {
		return queue.WarehouseReply{}, err
	}
	if request.Limit == 0 {
		w.catchUpIfPossible(ctx, request.Warehouse) // For the examples.
	}
	index, err := login.Index(ctx)
	if err != nil {
		_ = w.noteRefusal(request.Warehouse, err)
		return queue.WarehouseReply{}, err
	}

	overview := queue.Overview{
		Dialect: login.Dialect().Name, Total: index.Size(), HasModel: w.Agent.Model != nil, Examples: []string{},
	}
	overview.MetricCount = len(index.Metrics.Names())
	if request.Metrics {
		return queue.WarehouseReply{Metrics: listMetrics(index.Metrics, request.Query), Overview: overview}, nil
	}

	reviewed := index.ReviewedQueries()
	for _, query := range reviewed[:min(maxExamples, len(reviewed))] {
		overview.Examples = append(overview.Examples, analyst.Clip(query.Description, analyst.MaxQuestionBytes/4))
	}
	reply := queue.WarehouseReply{Overview: overview}
	reply.Tables, reply.Matches = pageOfTables(index, request)
	return reply, nil
}

func pageOfTables(index *knowledge.Index, request queue.WarehouseRequest) ([]analyst.Table, *queue.Matches) {
	offset, limit := min(max(0, request.Offset), index.Size()), max(0, request.Limit)
	if !request.OnlyMatches || strings.TrimSpace(request.Query) == "" {
		ranked := index.SearchTables(request.Query, offset+limit)
		return ranked[min(offset, len(ranked)):], nil
	}
	all, marks := index.MatchingTables(request.Query)
	return all[min(offset, len(all)):min(offset+limit, len(all))], &queue.Matches{Count: len(all), Marks: marks}
}

// listMetrics has all of them, unless one is named.
func listMetrics(layer *semantic.Layer, only string) (metrics []analyst.ListedMetric) {
	for _, listed := range layer.List() {
		if only == "" || strings.EqualFold(listed.Name, only) {
			metrics = append(metrics, analyst.ListedMetric{Metric: listed.Metric, Dimensions: layer.Dimensions(listed.Name)})
		}
	}
	return metrics
}
