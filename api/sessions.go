package api

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/queue"
	"analyst/internal/store"
)

func (s *Server) routeSessions() {
	route(s, huma.Operation{
		OperationID: "list-sessions", Method: http.MethodGet, Path: "/v1/sessions",
		Summary: "List your sessions, the one last asked in first",
	}, s.listSessions)
	route(s, huma.Operation{
		OperationID: "get-session", Method: http.MethodGet, Path: "/v1/sessions/{id}",
		Summary: "Get a session with its latest turns, in order; the cursor leads to earlier ones",
	}, charged(s.getSession))
	route(s, huma.Operation{
		OperationID: "delete-session", Method: http.MethodDelete, Path: "/v1/sessions/{id}",
		Summary: "Stop a session's work, and delete all its data",
	}, s.deleteSession)
}

// SessionList is a page of sessions.
type SessionList struct {
	Sessions   []analyst.Session `json:"sessions"`
	NextCursor string            `json:"next_cursor,omitempty"`
}

type sessionsRequest struct {
	Paging
	Search string `query:"q" maxLength:"200" doc:"Words that one of its questions must have."`

	WithoutRuns bool `query:"without_runs" doc:"Leave out scheduled runs that have no follow-up."`
}

func (s *Server) listSessions(
	ctx context.Context, who analyst.Identity, in *sessionsRequest,
) (*reply[SessionList], error) {
	found, next, err := s.Ledger.Sessions(ctx, who, in.Search, in.WithoutRuns, store.Page(in.Paging))
	return &reply[SessionList]{SessionList{found, next}}, err
}

type sessionRequest struct {
	ID string `path:"id"`
	Paging
}

// SessionTurns is a session with a page of its turns.
type SessionTurns struct {
	analyst.Session
	InvestigationList
	ledger.Openings
}

func (s *Server) getSession(ctx context.Context, who analyst.Identity, in *sessionRequest) (*reply[SessionTurns], error) {
	session, err := s.Ledger.Session(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	openings, err := s.Ledger.Openings(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	turns, next, err := s.Ledger.List(ctx, who, ledger.Filter{SessionID: in.ID}, store.Page(in.Paging))
	slices.Reverse(turns)
	return &reply[SessionTurns]{SessionTurns{session, InvestigationList{turns, next}, openings}}, err
}

func (s *Server) deleteSession(ctx context.Context, who analyst.Identity, in *byID) (*struct{}, error) {
	purges, err := s.Ledger.DeleteSession(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	if err := s.courier.Deleted(ctx, purges); err != nil && !errors.Is(err, queue.ErrDown) {
		s.Log.Warn("a deleted session's results are left for the sweep to purge", zap.String("session_id", in.ID), zap.Error(err))
	}
	return &struct{}{}, nil
}
