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
	}, charged(s.searchTables))
	route(s, huma.Operation{
		OperationID: "get-warehouse", Method: http.MethodGet, Path: "/v1/warehouse",
		Summary: "Learn who you are, and what you can ask",
	}, s.getWarehouse)
}

type tablesRequest struct {
	Query    string `query:"q" maxLength:"4000" doc:"A question or a few words. Without it, tables are listed by name."`
	Limit    int    `query:"limit" default:"20" minimum:"1" maximum:"1000"`
	Offset   int    `query:"offset" minimum:"0" maximum:"1000000"`
	Matching bool   `query:"matching" doc:"Give only the tables that have the words, and not those related to them."`
}

// TableList is the best tables for a search.
type TableList struct {
	Tables  []analyst.Table `json:"tables"`
	Total   int             `json:"total" doc:"The number of tables that this identity can read."`
	Matches *queue.Matches  `json:"matches,omitempty" doc:"Set for a search with matching=true."`
}

func (s *Server) searchTables(ctx context.Context, who analyst.Identity, in *tablesRequest) (*reply[TableList], error) {
	found, err := s.Queue.AskWorker(ctx, queue.WarehouseRequest{
		Warehouse: who.Warehouse, Query: in.Query, Limit: in.Limit, Offset: in.Offset, OnlyMatches: in.Matching,
	})
	return &reply[TableList]{TableList{found.Tables, found.Total, found.Matches}}, err
}

// Warehouse is the caller's identity, and what a worker knows of their warehouse.
type Warehouse struct {
	analyst.Caller
	queue.Overview
}

func (s *Server) getWarehouse(ctx context.Context, who analyst.Identity, _ *struct{}) (*reply[Warehouse], error) {
	found, err := s.Queue.AskWorker(ctx, queue.WarehouseRequest{Warehouse: who.Warehouse})
	return &reply[Warehouse]{Warehouse{callerOf(ctx).Caller, found.Overview}}, err
}
