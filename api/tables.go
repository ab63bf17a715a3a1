package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/internal/queue"
)

func (s *Server) routeTables() {
	route(s, huma.Operation{
		OperationID: "search-tables", Method: http.MethodGet, Path: "/v1/tables",
		Summary: "Find tables, ranked as the agent sees them",
	}, s.searchTables)
}

type tablesRequest struct {
	Query string `query:"q" maxLength:"4000" doc:"A question or a few words. Without it, tables are listed by name."`
	Limit int    `query:"limit" default:"20" minimum:"1" maximum:"1000"`
}

func (s *Server) searchTables(ctx context.Context, who analyst.Identity, in *tablesRequest) (*reply[queue.TablesReply], error) {
	found, err := s.Queue.SearchTables(ctx, queue.TablesRequest{Warehouse: who.Warehouse, Query: in.Query, Limit: in.Limit})
	return &reply[queue.TablesReply]{found}, err
}
