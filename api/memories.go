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
		Summary: "List your memories and those shared with you, newest first; for an admin, every shared one",
	}, charged(withRole(s.listMemories)))
	route(s, huma.Operation{
		OperationID: "add-memory", Method: http.MethodPost, Path: "/v1/memories", DefaultStatus: http.StatusCreated,
		Summary: "Keep a correction",
	}, withRole(s.addMemory))
	route(s, huma.Operation{
		OperationID: "confirm-memory", Method: http.MethodPost, Path: "/v1/memories/{id}/confirm",
		Summary: "Put a proposed memory into use",
	}, withRole(s.confirmMemory))
	route(s, huma.Operation{
		OperationID: "delete-memory", Method: http.MethodDelete, Path: "/v1/memories/{id}",
		Summary: "Delete a memory that you wrote; for an admin, any shared one",
	}, withRole(s.deleteMemory))
}

// MemoryList is every memory that the caller can see.
type MemoryList struct {
	Memories []analyst.Memory `json:"memories"`
}

func (s *Server) listMemories(ctx context.Context, who analyst.Caller, _ *struct{}) (*reply[MemoryList], error) {
	memories, err := s.Memories.Visible(ctx, who)
	if err == nil {
		err = addEmails(ctx, s, memories, authorOfMemory)
	}
	return &reply[MemoryList]{MemoryList{memories}}, err
}

// NewMemory is the body that adds a memory.
type NewMemory struct {
	Note  string        `json:"note" doc:"Up to 4 KiB." example:"Revenue excludes cancelled orders."`
	Scope analyst.Scope `json:"scope,omitempty" enum:"personal,team,warehouse" doc:"personal unless given."`
}

// SavedMemory is a memory that has been put into use.
type SavedMemory struct {
	analyst.Memory
	Similar []analyst.Memory `json:"similar" doc:"Those that you can see and that it may contradict."`
}

func (s *Server) addMemory(
	ctx context.Context, who analyst.Caller, in *struct{ Body NewMemory },
) (*reply[SavedMemory], error) {
	saved, err := s.Memories.Add(ctx, who, in.Body.Note, cmp.Or(in.Body.Scope, analyst.ScopePersonal))
	if err != nil {
		return nil, err
	}
	return s.withSimilar(ctx, who, saved)
}

func (s *Server) confirmMemory(ctx context.Context, who analyst.Caller, in *byID) (*reply[SavedMemory], error) {
	confirmed, err := s.Memories.Confirm(ctx, who.Identity, in.ID)
	if err != nil {
		return nil, err
	}
	return s.withSimilar(ctx, who, confirmed)
}

func (s *Server) withSimilar(
	ctx context.Context, who analyst.Caller, saved analyst.Memory,
) (*reply[SavedMemory], error) {
	similar, err := s.Memories.Similar(ctx, who, saved)
	if err == nil {
		err = addEmails(ctx, s, similar, authorOfMemory)
	}
	return &reply[SavedMemory]{SavedMemory{saved, similar}}, err
}

type deleteMemoryRequest struct {
	ID   string `path:"id"`
	Team string `query:"team" doc:"Its team, which an admin needs only if an import gave two teams the same id."`
}

func (s *Server) deleteMemory(ctx context.Context, who analyst.Caller, in *deleteMemoryRequest) (*struct{}, error) {
	return &struct{}{}, s.Memories.Delete(ctx, who, in.ID, in.Team)
}
