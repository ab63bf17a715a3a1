package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"analyst"
	"analyst/internal/budget"
	"analyst/internal/export"
	"analyst/internal/ledger"
	"analyst/internal/panics"
	"analyst/internal/plainjson"
)

// mcpWait is under the minute after which many clients give up on a call.
const mcpWait = 50 * time.Second

// mcpWholeBytes is the largest investigation that is sent with whole rows. A message cannot be streamed, and no
// model could read a larger one.
const mcpWholeBytes = 4 << 20

// mcpHandler keeps no session, so any replica can answer, and every request shows its own key.
func (s *Server) mcpHandler() http.Handler {
	schemas := mcp.NewSchemaCache()
	serve := mcp.NewStreamableHTTPHandler(func(r *http.Request) *mcp.Server {
		from := callerOf(r.Context())
		return mcpTools{s, from, s.Budget.For(r.Context(), from.Person())}.server(schemas)
	}, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: maxBodyBytes, PropagateRequestCancellation: true,
		DisableLocalhostProtection: true, // screen does that where there is no key; this would also refuse a local proxy.
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if from, ok := s.identify(w, r, "mcp"); ok {
			serve.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, from)))
		}
	})
}

type mcpTools struct {
	*Server
	caller caller
	// request ends when the reply has been written, which is after a tool's own context has.
	request context.Context
}

func (m mcpTools) server(schemas *mcp.SchemaCache) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "analyst", Version: m.Version}, &mcp.ServerOptions{SchemaCache: schemas})
	addTool(m, server, "ask", false, m.ask, "Ask the company's data analyst a business question. It knows the warehouse and the team's "+
		"metric definitions, and answers with its SQL and results. If the status is still queued or running, call get_investigation.")
	addTool(m, server, "get_investigation", true, m.get, "Fetch an investigation by its id, waiting up to 50 seconds for it to end.")
	addTool(m, server, "search_tables", true, m.tables, "Find warehouse tables, with their columns, keys, owner and freshness.")
	addTool(m, server, "run_sql", true, m.runSQL, "Run one read-only SQL query on the warehouse, and get its first 100 rows.")
	addTool(m, server, "list_metrics", true, m.metrics, "List the team's governed metrics, with their definitions and dimensions.")
	addTool(m, server, "metric_query", true, m.queryMetrics, metricQueryDescription)
	return server
}

// addTool words a tool's errors as the REST API would. The SDK calls it in a goroutine of its own.
func addTool[In any](
	m mcpTools, server *mcp.Server, name string, readOnly bool,
	call func(context.Context, In) (*mcp.CallToolResult, any, error), description string,
) {
	hints := &mcp.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false)}
	handle := func(_ context.Context, _ *mcp.CallToolRequest, in In) (result *mcp.CallToolResult, structured any, err error) {
		err = panics.Catch(m.request, func() (err error) {
			result, structured, err = call(m.request, in)
			return err
		})
		if err != nil {
			return nil, nil, m.problemFor(m.request, "mcp "+name, err)
		}
		return result, structured, nil
	}
	tool := &mcp.Tool{Name: name, Description: description, Annotations: hints}
	if _, takesLiterals := any(*new(In)).(mcpMetricQuery); takesLiterals {
		tool.InputSchema = metricQuerySchema
	}
	mcp.AddTool(server, tool, handle)
}

type mcpSession struct {
	SessionID string `json:"session_id,omitempty" jsonschema:"The session of an earlier answer, to follow it up."`
}

type mcpQuestion struct {
	Question string `json:"question"`
	mcpSession
}

func (m mcpTools) ask(ctx context.Context, in mcpQuestion) (*mcp.CallToolResult, any, error) {
	id, err := m.startAndAwait(ctx, ledger.Submission{Owner: m.caller.Identity, Question: in.Question, SessionID: in.SessionID}, mcpWait)
	return m.present(ctx, id, err)
}

type mcpSQL struct {
	SQL string `json:"sql"`
	mcpSession
}

func (m mcpTools) runSQL(ctx context.Context, in mcpSQL) (*mcp.CallToolResult, any, error) {
	id, err := m.startAndAwait(ctx, ledger.Submission{Owner: m.caller.Identity, SQL: in.SQL, SessionID: in.SessionID}, mcpWait)
	return m.present(ctx, id, err)
}

type mcpID struct {
	ID string `json:"id"`
}

func (m mcpTools) get(ctx context.Context, in mcpID) (*mcp.CallToolResult, any, error) {
	return m.present(ctx, in.ID, m.await(ctx, m.caller.Identity, in.ID, mcpWait))
}

func (m mcpTools) present(ctx context.Context, id string, err error) (*mcp.CallToolResult, any, error) {
	if err != nil {
		return nil, nil, err
	}
	result, err := budget.Load(ctx, func() (*mcp.CallToolResult, error) { return m.describe(ctx, id) })
	return result, nil, err
}

func (m mcpTools) describe(ctx context.Context, id string) (*mcp.CallToolResult, error) {
	inv, err := m.Ledger.Get(ctx, m.caller.Identity, id)
	if err != nil {
		return nil, err
	}
	source := m.Ledger.ShownRows(ctx, inv.Summary)
	structured, err := export.WholeJSON(inv, source, mcpWholeBytes)
	if structured == nil && err == nil {
		source = nil
		structured, err = plainjson.Marshal(struct {
			analyst.Investigation
			RowsAbridged bool `json:"rows_abridged"`
		}{inv, true})
	}
	if err != nil {
		return nil, err
	}

	var report strings.Builder
	if err := export.Report(&report, inv, nil, source); err != nil {
		return nil, err
	}
	result := &mcp.CallToolResult{
		IsError:           inv.Error != nil,
		Content:           []mcp.Content{&mcp.TextContent{Text: report.String()}},
		StructuredContent: json.RawMessage(structured),
	}
	pngs, err := m.pngs(ctx, inv.Summary, inv.Charts)
	for _, png := range pngs {
		result.Content = append(result.Content, &mcp.ImageContent{Data: png, MIMEType: "image/png"})
	}
	return result, err
}

type mcpSearch struct {
	Query string `json:"query,omitempty" jsonschema:"A question or a few words. Without it, tables are listed by name."`
	Limit int    `json:"limit,omitempty" jsonschema:"10 unless given; at most 100."`
}

func (m mcpTools) tables(ctx context.Context, in mcpSearch) (*mcp.CallToolResult, any, error) {
	request := tablesRequest{Query: analyst.Clip(in.Query, 4000), Limit: min(100, max(1, cmp.Or(in.Limit, 10)))}
	found, err := m.searchTables(ctx, m.caller.Identity, &request)
	return nil, found.Body, err
}
