package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/address"
	"analyst/internal/budget"
	"analyst/internal/export"
)

// streamed is a response that is written as it is read from the database.
type streamed = huma.StreamResponse

var jsonHeader = http.Header{"Content-Type": {"application/json"}}

// stream answers with a body that write makes piece by piece.
func (s *Server) stream(status int, header http.Header, write func(io.Writer) error) *streamed {
	return &streamed{Body: func(ctx huma.Context) {
		r, w := humago.Unwrap(ctx)
		maps.Copy(w.Header(), header)
		w.WriteHeader(status)
		err := write(w)
		if err == nil {
			return
		}
		if r.Context().Err() == nil || errors.Is(err, os.ErrDeadlineExceeded) {
			s.Log.Warn("a response was cut short", zap.String("operation", ctx.Operation().OperationID), zap.Error(err))
		}
		abort()
	}}
}

func (s *Server) attachment(name, contentType string, write func(io.Writer) error) *streamed {
	header := http.Header{"Content-Type": {contentType}, "Content-Disposition": {fmt.Sprintf("attachment; filename=%q", name)}}
	return s.stream(http.StatusOK, header, write)
}

// investigation reads one of who's, and charges for it until ctx ends.
func (s *Server) investigation(ctx context.Context, who analyst.Identity, id string) (analyst.Investigation, error) {
	return budget.Load(ctx, func() (analyst.Investigation, error) { return s.Ledger.Get(ctx, who, id) })
}

func (s *Server) investigationBody(ctx context.Context, status int, inv analyst.Investigation) *streamed {
	header := jsonHeader.Clone()
	if status == http.StatusAccepted {
		header.Set("Location", address.Investigation(inv.ID))
	}
	return s.stream(status, header, func(w io.Writer) error {
		if err := export.InvestigationJSON(w, inv, s.Ledger.ShownRows(ctx, inv.Summary)); err != nil {
			return err
		}
		_, err := fmt.Fprintln(w)
		return err
	})
}

// respondsWithInvestigation describes an investigationBody, of which the router cannot tell the type.
func (s *Server) respondsWithInvestigation(status int) map[string]*huma.Response {
	response := s.jsonResponse(status, reflect.TypeFor[analyst.Investigation]())
	if status == http.StatusAccepted {
		response.Headers = map[string]*huma.Param{"Location": {Schema: &huma.Schema{Type: huma.TypeString}}}
	}
	return map[string]*huma.Response{strconv.Itoa(status): response}
}

// respondsWithJSON describes any other body that is streamed.
func (s *Server) respondsWithJSON(body reflect.Type) map[string]*huma.Response {
	return map[string]*huma.Response{"200": s.jsonResponse(http.StatusOK, body)}
}

func (s *Server) jsonResponse(status int, body reflect.Type) *huma.Response {
	schema := s.rest.OpenAPI().Components.Schemas.Schema(body, true, "")
	return &huma.Response{
		Description: http.StatusText(status),
		Content:     map[string]*huma.MediaType{"application/json": {Schema: schema}},
	}
}

// charged is for a handler that only reads, and whose reply may be large. It may be run twice.
func charged[In, Out any](handle handler[In, Out]) handler[In, Out] {
	return func(ctx context.Context, who analyst.Identity, in *In) (*Out, error) {
		return budget.Load(ctx, func() (*Out, error) { return handle(ctx, who, in) })
	}
}
