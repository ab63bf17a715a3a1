package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/internal/ledger"
)

func (s *Server) shares() excerpts {
	find := func(ctx context.Context, who analyst.Caller, id string) (ledger.Excerpt, error) {
		return s.Ledger.Shared(ctx, who.Identity, id)
	}
	return excerpts{s, "share", "/v1/shares/", find}
}

func (s *Server) routeShares() {
	route(s, huma.Operation{
		OperationID: "share", Method: http.MethodPost, Path: "/v1/investigations/{id}/shares",
		DefaultStatus: http.StatusCreated, Summary: "Get a link to an answer, for people on the same warehouse",
	}, s.share)
	s.shares().route("Get a shared answer with its evidence")
	route(s, huma.Operation{
		OperationID: "revoke-share", Method: http.MethodDelete, Path: "/v1/shares/{id}",
		Summary: "Revoke a link that you made",
	}, s.revokeShare)
	route(s, huma.Operation{
		OperationID: "carry-on", Method: http.MethodPost, Path: "/v1/shares/{id}/sessions",
		DefaultStatus: http.StatusCreated, Summary: "Start a session of your own with a copy of a shared answer",
	}, withRole(s.carryOn))
}

// Share is a link to an answer.
type Share struct {
	ID  string `json:"id"`
	URL string `json:"url" doc:"The page that shows it."`
}

func (s *Server) share(ctx context.Context, who analyst.Identity, in *byID) (*reply[Share], error) {
	id, err := s.Ledger.Share(ctx, who, in.ID)
	return &reply[Share]{Share{id, callerOf(ctx).origin + "/shares/" + id}}, err
}

func (s *Server) revokeShare(ctx context.Context, who analyst.Identity, in *byID) (*struct{}, error) {
	return &struct{}{}, s.Ledger.Revoke(ctx, who, in.ID)
}

func (s *Server) carryOn(ctx context.Context, who analyst.Caller, in *byID) (*reply[analyst.Session], error) {
	shared, err := s.shares().load(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	session, err := s.Ledger.CarryOn(ctx, who.Identity, shared)
	return &reply[analyst.Session]{session}, err
}
