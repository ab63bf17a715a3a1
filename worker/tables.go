package worker

import (
	"context"

	"analyst"
	"analyst/internal/queue"
)

// maxExamples is how many reviewed questions the page is given to offer.
const maxExamples = 24

func (w *Worker) searchTables(ctx context.Context, request queue.WarehouseRequest) (queue.WarehouseReply, error) {
	login, err := w.login(request.Warehouse)
	if err != nil {
		return queue.WarehouseReply{}, err
	}
	index, err := login.Index(ctx)
	if err != nil {
		_ = w.noteRefusal(request.Warehouse, err)
		return queue.WarehouseReply{}, err
	}

	overview := queue.Overview{
		Dialect: login.Dialect().Name, Total: index.Size(), HasModel: w.Agent.Model != nil, Examples: []string{},
	}
	reviewed := index.ReviewedQueries()
	for _, query := range reviewed[:min(maxExamples, len(reviewed))] {
		overview.Examples = append(overview.Examples, analyst.Clip(query.Description, analyst.MaxQuestionBytes/4))
	}
	return queue.WarehouseReply{Tables: index.SearchTables(request.Query, max(0, request.Limit)), Overview: overview}, nil
}
