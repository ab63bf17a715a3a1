package api

import (
	"context"
	"fmt"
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

// excerpts serves the answers that one rule opens to people other than their owners. Every route goes through find,
// and reaches only what the excerpt itself holds.
type excerpts struct {
	*Server
	// name is in the operations' ids, and path is followed by an excerpt's id.
	name, path string
	find       func(ctx context.Context, who analyst.Caller, id string) (ledger.Excerpt, error)
}

func (e excerpts) route(summary string) {
	get := func(what, path, summary string, responses map[string]*huma.Response) huma.Operation {
		return huma.Operation{
			OperationID: "get-" + e.name + what, Method: http.MethodGet, Path: e.path + "{id}" + path,
			Summary: summary, Responses: responses,
		}
	}
	route(e.Server, get("", "", summary, e.respondsWithJSON(reflect.TypeFor[analyst.Excerpt]())), withRole(e.get))
	route(e.Server, get("-query", "/queries/{query_id}", "Get one of its queries with every kept row",
		e.respondsWithJSON(reflect.TypeFor[analyst.Query]())), withRole(e.getQuery))
	route(e.Server, get("-csv", "/queries/{query_id}/csv", "Download every kept row of one of its queries",
		respondsWith(csvType)), withRole(e.getCSV))
	route(e.Server, get("-chart", "/charts/{number}/{format}", "Draw one of its charts",
		respondsWith(charts.PNG.ContentType(), charts.SVG.ContentType())), withRole(e.getChart))
	route(e.Server, get("-report", "/report", "Download it as one HTML file", respondsWith(htmlType)),
		withRole(e.getReport))
}

// load charges for the excerpt until ctx ends.
func (e excerpts) load(ctx context.Context, who analyst.Caller, id string) (ledger.Excerpt, error) {
	found, err := budget.Load(ctx, func() (ledger.Excerpt, error) { return e.find(ctx, who, id) })
	if err == nil {
		err = e.nameAuthor(ctx, &found)
	}
	return found, err
}

func (e excerpts) get(ctx context.Context, who analyst.Caller, in *byID) (*streamed, error) {
	found, err := e.load(ctx, who, in.ID)
	for i := range found.Charts {
		chart := fmt.Sprintf("%s%s/charts/%d/", e.path, in.ID, i+1)
		found.Charts[i].PNGURL, found.Charts[i].SVGURL = chart+string(charts.PNG), chart+string(charts.SVG)
	}
	return e.stream(http.StatusOK, jsonHeader, func(w io.Writer) error {
		return export.ExcerptJSON(w, found.Excerpt, e.Ledger.ShownRows(ctx, found.Of))
	}), err
}

// holderOf returns the investigation in whose session a query is, if the excerpt includes that query.
func (e excerpts) holderOf(ctx context.Context, who analyst.Caller, in QueryPath) (analyst.Summary, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	found, err := e.load(ctx, who, in.ID)
	if err == nil && !found.HasQuery(in.QueryID) {
		return analyst.Summary{}, analyst.Errorf(analyst.CodeNotFound, "the answer has no such query")
	}
	return found.Of, err
}

func (e excerpts) getQuery(ctx context.Context, who analyst.Caller, in *QueryPath) (*streamed, error) {
	of, err := e.holderOf(ctx, who, *in)
	if err != nil {
		return nil, err
	}
	return e.wholeQuery(ctx, of, in.QueryID)
}

func (e excerpts) getCSV(ctx context.Context, who analyst.Caller, in *csvRequest) (*streamed, error) {
	of, err := e.holderOf(ctx, who, in.QueryPath)
	if err != nil {
		return nil, err
	}
	return e.csv(ctx, of.Owner, of.SessionID, in.QueryID, in.Partial)
}

func (e excerpts) getChart(ctx context.Context, who analyst.Caller, in *chartRequest) (*image, error) {
	found, err := e.load(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	return e.chart(ctx, found.Of, found.Charts, in)
}

func (e excerpts) getReport(ctx context.Context, who analyst.Caller, in *byID) (*streamed, error) {
	found, err := e.load(ctx, who, in.ID)
	if err != nil {
		return nil, err
	}
	return e.htmlReport(ctx, found)
}
