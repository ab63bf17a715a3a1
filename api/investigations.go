package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/store"
)

func (s *Server) routeInvestigations() {
	route(s, huma.Operation{
		OperationID: "submit", Method: http.MethodPost, Path: "/v1/investigations", DefaultStatus: http.StatusAccepted,
		Summary: "Ask a question, or run SQL or a metric query", Responses: s.respondsWithInvestigation(http.StatusAccepted),
	}, s.submit)
	route(s, huma.Operation{
		OperationID: "get-investigation", Method: http.MethodGet, Path: "/v1/investigations/{id}",
		Summary: "Get an investigation with its evidence", Responses: s.respondsWithInvestigation(http.StatusOK),
	}, s.getInvestigation)
	route(s, huma.Operation{
		OperationID: "list-investigations", Method: http.MethodGet, Path: "/v1/investigations",
		Summary: "List your investigations, newest first, without their evidence",
	}, charged(s.listInvestigations))
	route(s, huma.Operation{
		OperationID: "cancel", Method: http.MethodPost, Path: "/v1/investigations/{id}/cancel",
		Summary: "Cancel an investigation, unless it has ended", Responses: s.respondsWithInvestigation(http.StatusOK),
	}, s.cancel)
}

// Submission is the body that starts an investigation.
type Submission struct {
	Question string `json:"question,omitempty" doc:"Up to 16 KiB." example:"Why did paid conversions drop last week?"`
	SQL      string `json:"sql,omitempty" doc:"One read-only query, run with no model, instead of a question. Up to 64 KiB."`
	analyst.Computation
	SessionID string `json:"session_id,omitempty" doc:"The session that this follows up. Without it, one is started."`

	FileIDs []string `json:"file_ids,omitempty" doc:"Uploaded files, to attach to the session."`
	Scratch bool     `json:"scratch,omitempty" doc:"Run sql in DuckDB, on the session's files and its results q1, q2, …"`
}

type submitRequest struct {
	IdempotencyKey string `header:"Idempotency-Key" doc:"Repeating a request with the same key and body gives the same investigation."`
	Body           Submission
}

func (s *Server) submit(ctx context.Context, who analyst.Identity, in *submitRequest) (*streamed, error) {
	inv, err := s.start(ctx, ledger.Submission{
		Owner: who, Question: in.Body.Question, SQL: in.Body.SQL, Computation: in.Body.Computation,
		SessionID: in.Body.SessionID, IdempotencyKey: in.IdempotencyKey,
		FileIDs: in.Body.FileIDs, Scratch: in.Body.Scratch,
	})
	return s.investigationBody(ctx, http.StatusAccepted, inv), err
}

func (s *Server) start(ctx context.Context, submission ledger.Submission) (analyst.Investigation, error) {
	var endSpan func(string, error)
	submission.TraceParent, endSpan = s.Telemetry.Submit(ctx)
	inv, due, err := s.Ledger.Submit(ctx, submission, s.MaxQueued)
	endSpan(inv.ID, err)
	if analyst.CodeOf(err) == analyst.CodeBudgetSpent {
		s.Telemetry.BudgetRefused()
	}
	if err == nil {
		s.Queue.Announce(due)
		s.Log.Info("investigation accepted", zap.String("investigation_id", inv.ID),
			zap.String("team", inv.Owner.Team), zap.String("user", inv.Owner.User))
	}
	return inv, err
}

// startAndAwait returns the id of an investigation once it has ended, or after wait.
func (s *Server) startAndAwait(ctx context.Context, submission ledger.Submission, wait time.Duration) (id string, err error) {
	inv, err := s.start(ctx, submission)
	if err != nil {
		return "", err
	}
	return inv.ID, s.await(ctx, submission.Owner, inv.ID, wait)
}

type getRequest struct {
	ID   string  `path:"id"`
	Wait float64 `query:"wait" minimum:"0" maximum:"60" doc:"Seconds to wait for the investigation to end."`
}

func (s *Server) getInvestigation(ctx context.Context, who analyst.Identity, in *getRequest) (*streamed, error) {
	if err := s.await(ctx, who, in.ID, time.Duration(in.Wait*float64(time.Second))); err != nil {
		return nil, err
	}
	inv, err := s.investigation(ctx, who, in.ID)
	return s.investigationBody(ctx, http.StatusOK, inv), err
}

type listRequest struct {
	Paging
	SessionID string `query:"session_id"`
	Status    string `query:"status" enum:"queued,running,succeeded,failed,cancelled"`
}

// InvestigationList is a page of investigations.
type InvestigationList struct {
	Investigations []analyst.Summary `json:"investigations"`
	NextCursor     string            `json:"next_cursor,omitempty"`
}

func (s *Server) listInvestigations(ctx context.Context, who analyst.Identity, in *listRequest) (*reply[InvestigationList], error) {
	found, next, err := s.Ledger.List(ctx, who, ledger.Filter{SessionID: in.SessionID, Status: analyst.Status(in.Status)}, store.Page(in.Paging))
	return &reply[InvestigationList]{InvestigationList{found, next}}, err
}

func (s *Server) cancel(ctx context.Context, who analyst.Identity, in *byID) (*streamed, error) {
	ending, err := s.Ledger.Cancel(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	inv, err := s.investigation(ctx, who, in.ID)
	if err == nil && ending.ID != "" {
		s.Log.Info("investigation cancelled", zap.String("investigation_id", inv.ID))
		s.Telemetry.Ended(inv.Summary)
		if s.courier.Ended(ctx, inv, ending.Jobs) {
			_ = s.courier.Confirm(ctx, inv.Summary) // The sweep makes up for it.
		}
	}
	return s.investigationBody(ctx, http.StatusOK, inv), err
}
