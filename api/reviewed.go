package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/reviewed"
)

// trialWait is under the minute after which many proxies give up.
const trialWait = 50 * time.Second

func (s *Server) routeReviewedQueries() {
	route(s, huma.Operation{
		OperationID: "list-reviewed-queries", Method: http.MethodGet, Path: "/v1/reviewed-queries",
		Summary: "List the reviewed queries that the warehouse's admins have kept, newest first",
	}, charged(s.listReviewedQueries))
	route(s, huma.Operation{
		OperationID: "keep-reviewed-query", Method: http.MethodPost, Path: "/v1/reviewed-queries",
		DefaultStatus: http.StatusCreated, Summary: "For admins: run a query, and keep it for everyone's questions",
	}, withRole(s.keepReviewedQuery))
	route(s, huma.Operation{
		OperationID: "delete-reviewed-query", Method: http.MethodDelete, Path: "/v1/reviewed-queries/{id}",
		Summary: "For admins: delete a reviewed query",
	}, withRole(s.deleteReviewedQuery))
}

// ReviewedQueryList has none of those in the context files.
type ReviewedQueryList struct {
	ReviewedQueries []analyst.ReviewedQuery `json:"reviewed_queries"`
}

func (s *Server) listReviewedQueries(
	ctx context.Context, who analyst.Identity, _ *struct{},
) (*reply[ReviewedQueryList], error) {
	found, err := s.Reviewed.List(ctx, who.Warehouse)
	return &reply[ReviewedQueryList]{ReviewedQueryList{found}}, err
}

// NewReviewedQuery is the body that keeps a query.
type NewReviewedQuery struct {
	Description string `json:"description" doc:"The question that it answers. It replaces a query with the same one."`
	SQL         string `json:"sql"`
}

func (s *Server) keepReviewedQuery(
	ctx context.Context, who analyst.Caller, in *struct{ Body NewReviewedQuery },
) (*reply[analyst.ReviewedQuery], error) {
	if err := reviewed.Check(who, in.Body.Description, in.Body.SQL); err != nil {
		return nil, err
	}
	if err := s.try(ctx, who.Identity, in.Body.SQL); err != nil {
		return nil, err
	}
	kept, err := s.Reviewed.Keep(ctx, who, in.Body.Description, in.Body.SQL)
	return &reply[analyst.ReviewedQuery]{kept}, err
}

// try runs a query in a session that it deletes again, and returns why the query failed, if it did.
func (s *Server) try(ctx context.Context, who analyst.Identity, sql string) error {
	inv, err := s.start(ctx, ledger.Submission{Owner: who, SQL: sql})
	if err != nil {
		return err
	}
	// If this fails, the session is the admin's own to delete.
	defer func() { _, _ = s.deleteSession(context.WithoutCancel(ctx), who, &byID{inv.SessionID}) }()

	if err := s.await(ctx, who, inv.ID, trialWait); err != nil {
		return err
	}
	ran, err := s.Ledger.Summary(ctx, who, inv.ID)
	switch {
	case err != nil:
		return err
	case ran.Error != nil:
		return ran.Error
	case ran.Status != analyst.StatusSucceeded:
		return analyst.Errorf(analyst.CodeUnavailable, "a query is kept only once it has run, and this one is still %s",
			ran.Status)
	}
	return nil
}

func (s *Server) deleteReviewedQuery(ctx context.Context, who analyst.Caller, in *byID) (*struct{}, error) {
	return &struct{}{}, s.Reviewed.Delete(ctx, who, in.ID)
}
