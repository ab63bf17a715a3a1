package api

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
)

func (s *Server) routeMemories() {
	route(s, huma.Operation{
		OperationID: "list-memories", Method: http.MethodGet, Path: "/v1/memories",
		Summary: "List your memories and your team's, newest first",
	}, charged(s.listMemories))
	route(s, huma.Operation{
		OperationID: "add-memory", Method: http.MethodPost, Path: "/v1/memories", DefaultStatus: http.StatusCreated,
		Summary: "Keep a correction",
	}, s.addMemory)
	route(s, huma.Operation{
		OperationID: "confirm-memory", Method: http.MethodPost, Path: "/v1/memories/{id}/confirm",
		Summary: "Put a proposed memory into use",
	}, s.confirmMemory)
	route(s, huma.Operation{
		OperationID: "delete-memory", Method: http.MethodDelete, Path: "/v1/memories/{id}",
		Summary: "Delete a memory that you wrote",
	}, s.deleteMemory)
}

// MemoryList is every memory that the caller can see.
type MemoryList struct {
	Memories []analyst.Memory `json:"memories"`
}

func (s *Server) listMemories(ctx context.Context, who analyst.Identity, _ *struct{}) (*reply[MemoryList], error) {
	memories, err := s.Memories.Memories(ctx, who)
	return &reply[MemoryList]{MemoryList{memories}}, err
}

// NewMemory is the body that adds a memory.
type NewMemory struct {
	Note  string        `json:"note" doc:"Up to 4 KiB." example:"Revenue excludes cancelled orders."`
	Scope analyst.Scope `json:"scope,omitempty" enum:"personal,team" doc:"personal unless given."`
}

func (s *Server) addMemory(ctx context.Context, who analyst.Identity, in *struct{ Body NewMemory }) (*reply[analyst.Memory], error) {
	saved, err := s.Memories.Add(ctx, who, in.Body.Note, cmp.Or(in.Body.Scope, analyst.ScopePersonal))
	return &reply[analyst.Memory]{saved}, err
}

func (s *Server) confirmMemory(ctx context.Context, who analyst.Identity, in *byID) (*reply[analyst.Memory], error) {
	confirmed, err := s.Memories.Confirm(ctx, who, in.ID)
	return &reply[analyst.Memory]{confirmed}, err
}

func (s *Server) deleteMemory(ctx context.Context, who analyst.Identity, in *byID) (*struct{}, error) {
	return &struct{}{}, s.Memories.Delete(ctx, who, in.ID)
}
