package api

import (
	"context"
	"encoding/json"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"analyst"
	"analyst/internal/ledger"
	"analyst/internal/queue"
)

func (s *Server) routeMetrics() {
	route(s, huma.Operation{
		OperationID: "list-metrics", Method: http.MethodGet, Path: "/v1/metrics",
		Summary: "List the governed metrics that you can compute, with their dimensions",
	}, charged(s.listMetrics))
}

type metricsRequest struct {
	Name string `query:"name" json:"name,omitempty" maxLength:"300" doc:"Only this metric." jsonschema:"Only this metric."`
}

// MetricList is the metrics that an identity can compute, by name.
type MetricList struct {
	Metrics []analyst.ListedMetric `json:"metrics"`
	Total   int                    `json:"total" doc:"The number of metrics that this identity can compute."`
}

func (s *Server) listMetrics(ctx context.Context, who analyst.Identity, in *metricsRequest) (*reply[MetricList], error) {
	found, err := s.Queue.AskWorker(ctx, queue.WarehouseRequest{Warehouse: who.Warehouse, Metrics: true, Query: in.Name})
	return &reply[MetricList]{MetricList{append([]analyst.ListedMetric{}, found.Metrics...), found.MetricCount}}, err
}

func (m mcpTools) metrics(ctx context.Context, in metricsRequest) (*mcp.CallToolResult, any, error) {
	found, err := m.listMetrics(ctx, m.caller.Identity, &in)
	return nil, found.Body, err
}

type mcpMetricQuery struct {
	analyst.MetricQuery
	mcpSession
}

func (m mcpTools) queryMetrics(ctx context.Context, in mcpMetricQuery) (*mcp.CallToolResult, any, error) {
	asked := ledger.Submission{Owner: m.caller.Identity, SessionID: in.SessionID}
	asked.MetricQuery = &in.MetricQuery
	id, err := m.startAndAwait(ctx, asked, mcpWait)
	return m.present(ctx, id, err)
}

// metricQuerySchema says that a filter's value is a literal, where the SDK would take it for a list of bytes.
var metricQuerySchema, _ = jsonschema.For[mcpMetricQuery](&jsonschema.ForOptions{
	TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.RawMessage](): {Types: []string{"string", "number", "boolean"}},
	},
})

const metricQueryDescription = "Compute governed metrics by name, with no model. list_metrics has their names and dimensions. " +
	"Group by time with metric_time__day, __week, __month, __quarter or __year. start and end are days, both included. " +
	"op is one of =, !=, <, <=, >, >=, in, not in, is null, is not null and contains. In order_by, -name descends. " +
	"With compare_to, the change of one metric from that earlier period is explained."
