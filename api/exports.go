package api

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"

	"analyst"
	"analyst/charts"
	"analyst/internal/budget"
	"analyst/internal/export"
	"analyst/internal/ledger"
)

const (
	csvType      = "text/csv; charset=utf-8"
	markdownType = "text/markdown; charset=utf-8"
	htmlType     = "text/html; charset=utf-8"
	// concurrentDrawings bounds the memory that charts can take.
	concurrentDrawings = 2
)

func (s *Server) routeExports() {
	route(s, huma.Operation{
		OperationID: "get-query", Method: http.MethodGet, Path: "/v1/investigations/{id}/queries/{query_id}",
		Summary:   "Get a query of the investigation's session, with every kept row",
		Responses: s.respondsWithJSON(reflect.TypeFor[analyst.Query]()),
	}, s.getQuery)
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
		Summary:   "Download an answer with its charts, and the SQL and results that it rests on",
		Responses: respondsWith(markdownType, htmlType),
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

// QueryPath is the parameters that name a query.
type QueryPath struct {
	ID      string `path:"id"`
	QueryID string `path:"query_id"`
}

func (s *Server) getQuery(ctx context.Context, who analyst.Identity, in *QueryPath) (*streamed, error) {
	inv, err := s.Ledger.Summary(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	return s.wholeQuery(ctx, inv, in.QueryID)
}

func (s *Server) wholeQuery(ctx context.Context, of analyst.Summary, queryID string) (*streamed, error) {
	result, err := s.Ledger.OpenResult(ctx, of.Owner, of.SessionID, queryID)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, result.Close)
	return s.stream(http.StatusOK, jsonHeader, func(w io.Writer) error {
		return export.QueryJSON(w, result.Query, result.Rows())
	}), nil
}

type csvRequest struct {
	QueryPath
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
	return s.chart(ctx, inv.Summary, inv.Charts, in)
}

func (s *Server) chart(ctx context.Context, of analyst.Summary, all []analyst.Chart, in *chartRequest) (*image, error) {
	if in.Number > len(all) {
		return nil, analyst.Errorf(analyst.CodeNotFound, "the investigation has no such chart")
	}
	look := charts.Look{Theme: charts.Light, Narrow: in.Narrow}
	if in.Theme == "dark" {
		look.Theme = charts.Dark
	}
	drawn, err := s.draw(ctx, of, all[in.Number-1], in.Format, look)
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

func (s *Server) pngs(ctx context.Context, inv analyst.Summary, wanted []analyst.Chart) ([][]byte, error) {
	return s.drawAll(ctx, inv, wanted, charts.PNG, charts.Look{Theme: charts.Light})
}

func (s *Server) drawAll(
	ctx context.Context, inv analyst.Summary, wanted []analyst.Chart, format charts.Format, look charts.Look,
) (images [][]byte, err error) {
	for _, chart := range wanted {
		drawn, err := s.draw(ctx, inv, chart, format, look)
		if err != nil {
			return nil, err
		}
		images = append(images, drawn)
	}
	return images, nil
}

const reportName = "report-2006-01-02-150405"

type reportRequest struct {
	ID     string `path:"id"`
	Format string `query:"format" enum:"markdown,html" default:"markdown"`
}

func (s *Server) getReport(ctx context.Context, who analyst.Identity, in *reportRequest) (*streamed, error) {
	inv, err := budget.Load(ctx, func() (analyst.Investigation, error) { return s.Ledger.WithSources(ctx, who, in.ID) })
	if err != nil {
		return nil, err
	}
	if in.Format == "html" {
		answer := ledger.Excerpt{Excerpt: inv.Excerpt(), Of: inv.Summary}
		if err := s.nameAuthor(ctx, &answer); err != nil {
			return nil, err
		}
		return s.htmlReport(ctx, answer)
	}
	pngs, err := s.pngs(ctx, inv.Summary, inv.Charts)
	return s.attachment(inv.CreatedAt.Format(reportName)+".md", markdownType, func(w io.Writer) error {
		return export.Report(w, inv, pngs, s.Ledger.ShownRows(ctx, inv.Summary))
	}), err
}

func (s *Server) htmlReport(ctx context.Context, answer ledger.Excerpt) (*streamed, error) {
	wide, narrow := charts.Look{Theme: charts.Light}, charts.Look{Theme: charts.Light, Narrow: true}
	var svgs export.SVGs
	var err error
	svgs.Wide, err = s.drawAll(ctx, answer.Of, answer.Charts, charts.SVG, wide)
	if err == nil {
		svgs.Narrow, err = s.drawAll(ctx, answer.Of, answer.Charts, charts.SVG, narrow)
	}
	return s.attachment(answer.CreatedAt.Format(reportName)+".html", htmlType, func(w io.Writer) error {
		return export.HTML(w, answer.Excerpt, svgs, s.Ledger.ShownRows(ctx, answer.Of))
	}), err
}
