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
	Query string `query:"q" maxLength:"4000" doc:"A question or a few words. Without it, tables are listed by name."`
	Limit int    `query:"limit" default:"20" minimum:"1" maximum:"1000"`
}

// TableList is the best tables for a search.
type TableList struct {
	Tables []analyst.Table `json:"tables"`
	Total  int             `json:"total" doc:"The number of tables that this identity can read."`
}

func (s *Server) searchTables(ctx context.Context, who analyst.Identity, in *tablesRequest) (*reply[TableList], error) {
	found, err := s.Queue.AskWorker(ctx, queue.WarehouseRequest{Warehouse: who.Warehouse, Query: in.Query, Limit: in.Limit})
	return &reply[TableList]{TableList{found.Tables, found.Total}}, err
}

// Warehouse is the caller's identity, and what a worker knows of their warehouse.
type Warehouse struct {
	analyst.Identity
	queue.Overview
}

func (s *Server) getWarehouse(ctx context.Context, who analyst.Identity, _ *struct{}) (*reply[Warehouse], error) {
	found, err := s.Queue.AskWorker(ctx, queue.WarehouseRequest{Warehouse: who.Warehouse})
	return &reply[Warehouse]{Warehouse{who, found.Overview}}, err
}
