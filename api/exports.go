package api

import (
	"bytes"
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/charts"
	"analyst/internal/export"
)

const (
	csvType      = "text/csv; charset=utf-8"
	markdownType = "text/markdown; charset=utf-8"
	// concurrentDrawings bounds the memory that charts can take.
	concurrentDrawings = 2
)

func (s *Server) routeExports() {
	route(s, huma.Operation{
		OperationID: "get-csv", Method: http.MethodGet, Path: "/v1/investigations/{id}/queries/{query_id}/csv",
		Summary: "Download every kept row of a query", Responses: respondsWith(csvType),
	}, s.getCSV)
	route(s, huma.Operation{
		OperationID: "get-chart", Method: http.MethodGet, Path: "/v1/investigations/{id}/charts/{number}/{format}",
		Summary: "Draw a chart", Responses: respondsWith(charts.PNG.ContentType(), charts.SVG.ContentType()),
	}, s.getChart)
	route(s, huma.Operation{
		OperationID: "get-report", Method: http.MethodGet, Path: "/v1/investigations/{id}/report",
		Summary: "Download an investigation as Markdown, with its charts, SQL and results", Responses: respondsWith(markdownType),
	}, s.getReport)
}

func respondsWith(contentTypes ...string) map[string]*huma.Response {
	content := map[string]*huma.MediaType{}
	for _, contentType := range contentTypes {
		content[contentType] = &huma.MediaType{Schema: &huma.Schema{Type: "string", Format: "binary"}}
	}
	return map[string]*huma.Response{"200": {Description: "The file.", Content: content}}
}

type image struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

// Partial is the parameter that accepts a truncated result.
type Partial struct {
	Partial bool `query:"partial" doc:"Accept a result that is truncated."`
}

type csvRequest struct {
	ID      string `path:"id"`
	QueryID string `path:"query_id"`
	Partial
}

func (s *Server) getCSV(ctx context.Context, who analyst.Identity, in *csvRequest) (*streamed, error) {
	inv, err := s.Ledger.Summary(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	return s.csv(ctx, who, inv.SessionID, in.QueryID, in.Partial)
}

func (s *Server) csv(ctx context.Context, who analyst.Identity, sessionID, queryID string, accept Partial) (*streamed, error) {
	result, err := s.Ledger.OpenResult(ctx, who, sessionID, queryID)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, result.Close)

	query, name := result.Query, result.Query.ID+".csv"
	switch {
	case query.Error != nil:
		return nil, analyst.Errorf(analyst.CodeNotFound, "%s failed, so it has no rows", query.ID)
	case query.Truncated && !accept.Partial:
		return nil, analyst.Errorf(analyst.CodeTruncated,
			"%s has %s; narrow the query, or add ?partial=true for those that were kept", query.ID, query.CountRows())
	case query.Truncated:
		name = query.ID + "-partial.csv"
	}
	return s.attachment(name, csvType, func(w io.Writer) error { return export.CSV(w, query, result.Rows()) }), nil
}

type chartRequest struct {
	ID     string        `path:"id"`
	Number int           `path:"number" minimum:"1"`
	Format charts.Format `path:"format" enum:"png,svg"`
	Theme  string        `query:"theme" enum:"light,dark" default:"light"`
	Narrow bool          `query:"narrow" doc:"Lay it out for a phone."`
}

func (s *Server) getChart(ctx context.Context, who analyst.Identity, in *chartRequest) (*image, error) {
	inv, err := s.investigation(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	if in.Number > len(inv.Charts) {
		return nil, analyst.Errorf(analyst.CodeNotFound, "the investigation has no such chart")
	}
	look := charts.Look{Theme: charts.Light, Narrow: in.Narrow}
	if in.Theme == "dark" {
		look.Theme = charts.Dark
	}
	drawn, err := s.draw(ctx, inv.Summary, inv.Charts[in.Number-1], in.Format, look)
	return &image{ContentType: in.Format.ContentType(), Body: drawn}, err
}

func (s *Server) draw(ctx context.Context, inv analyst.Summary, chart analyst.Chart, format charts.Format, look charts.Look) ([]byte, error) {
	if err := s.drawing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.drawing.Release(1)
	query, err := s.Ledger.Query(ctx, inv.Owner, inv.SessionID, chart.QueryID)
	if err != nil {
		return nil, err
	}
	var drawn bytes.Buffer
	err = charts.Draw(&drawn, chart.ChartSpec, query, format, look)
	return drawn.Bytes(), err
}

func (s *Server) pngs(ctx context.Context, inv analyst.Summary, wanted []analyst.Chart) (pngs [][]byte, err error) {
	for _, chart := range wanted {
		png, err := s.draw(ctx, inv, chart, charts.PNG, charts.Look{Theme: charts.Light})
		if err != nil {
			return nil, err
		}
		pngs = append(pngs, png)
	}
	return pngs, nil
}

func (s *Server) getReport(ctx context.Context, who analyst.Identity, in *byID) (*streamed, error) {
	inv, err := s.investigation(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	pngs, err := s.pngs(ctx, inv.Summary, inv.Charts)
	return s.attachment(inv.CreatedAt.Format("report-2006-01-02-150405.md"), markdownType, func(w io.Writer) error {
		return export.Report(w, inv, pngs, s.Ledger.ShownRows(ctx, inv.Summary))
	}), err
}
