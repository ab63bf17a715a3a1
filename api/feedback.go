package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/store"
)

func (s *Server) routeFeedback() {
	route(s, huma.Operation{
		OperationID: "give-feedback", Method: http.MethodPut, Path: "/v1/investigations/{id}/feedback",
		Summary: "Say whether an answer is right, which shows it to the warehouse's admins",
	}, s.giveFeedback)
	route(s, huma.Operation{
		OperationID: "withdraw-feedback", Method: http.MethodDelete, Path: "/v1/investigations/{id}/feedback",
		Summary: "Withdraw feedback, which hides the answer from the admins again",
	}, s.withdrawFeedback)

	route(s, huma.Operation{
		OperationID: "list-reviews", Method: http.MethodGet, Path: "/v1/reviews",
		Summary: "For admins: list the answers that have feedback, the latest first",
	}, charged(withRole(s.listReviews)))
	excerpts{s, "review", "/v1/reviews/", s.Ledger.UnderReview}.route("For admins: get an answer that has feedback")
	route(s, huma.Operation{
		OperationID: "resolve-review", Method: http.MethodPatch, Path: "/v1/reviews/{id}",
		Summary: "For admins: say whether an answer's feedback has been dealt with",
	}, withRole(s.resolveReview))
}

// NewFeedback is the body that gives feedback.
type NewFeedback struct {
	Verdict analyst.Verdict `json:"verdict" enum:"right,wrong"`
	Comment string          `json:"comment,omitempty" doc:"Up to 4 KiB."`
}

type feedbackRequest struct {
	ID   string `path:"id"`
	Body NewFeedback
}

func (s *Server) giveFeedback(
	ctx context.Context, who analyst.Identity, in *feedbackRequest,
) (*reply[analyst.Feedback], error) {
	given, isNew, err := s.Ledger.GiveFeedback(ctx, who, in.ID, in.Body.Verdict, in.Body.Comment)
	if isNew {
		s.Telemetry.Feedback(given.Verdict)
	}
	return &reply[analyst.Feedback]{given}, err
}

func (s *Server) withdrawFeedback(ctx context.Context, who analyst.Identity, in *byID) (*struct{}, error) {
	return &struct{}{}, s.Ledger.WithdrawFeedback(ctx, who, in.ID)
}

type reviewsRequest struct {
	Paging
	Verdict analyst.Verdict `query:"verdict" enum:"right,wrong"`
	Open    bool            `query:"open" doc:"Leave out those that are resolved."`
}

// ReviewList is a page of answers that have feedback.
type ReviewList struct {
	Reviews    []analyst.Review `json:"reviews"`
	NextCursor string           `json:"next_cursor,omitempty"`
}

func (s *Server) listReviews(ctx context.Context, who analyst.Caller, in *reviewsRequest) (*reply[ReviewList], error) {
	filter := ledger.ReviewFilter{Verdict: in.Verdict, OnlyOpen: in.Open}
	found, next, err := s.Ledger.Reviews(ctx, who, filter, store.Page(in.Paging))
	if err == nil {
		err = addEmails(ctx, s, found, authorOfReview)
	}
	return &reply[ReviewList]{ReviewList{found, next}}, err
}

// Resolution is the body that closes a review, or opens it again.
type Resolution struct {
	Resolved bool `json:"resolved"`
}

type resolveRequest struct {
	ID   string `path:"id"`
	Body Resolution
}

func (s *Server) resolveReview(ctx context.Context, who analyst.Caller, in *resolveRequest) (*struct{}, error) {
	return &struct{}{}, s.Ledger.Resolve(ctx, who, in.ID, in.Body.Resolved)
}
