package e2e

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/protobuf/proto"

	"analyst"
	"analyst/api"
	"analyst/internal/testing/modeltest"
)

func TestOneTraceRunsFromTheRequestToEachCall(t *testing.T) {
	t.Parallel()
	const traceID, callerSpan = "0af7651916cd43dd8448eb211c80319c", "b7ad6b7169203331"
	var mutex sync.Mutex
	names, parents := map[string]string{callerSpan: "caller"}, map[string]string{}
	endpoint := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, request := must(io.ReadAll(r.Body)), &collector.ExportTraceServiceRequest{}
		assert.NoError(t, proto.Unmarshal(body, request))
		assert.NotContains(t, string(body), "private")
		mutex.Lock()
		defer mutex.Unlock()
		for _, span := range request.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
			assert.Equal(t, traceID, hex.EncodeToString(span.GetTraceId()))
			id := hex.EncodeToString(span.GetSpanId())
			names[id], parents[id] = span.GetName(), hex.EncodeToString(span.GetParentSpanId())
		}
	}))
	defer endpoint.Close()
	sh, _, _ := newDeployment(t, modeltest.Serve(t, modeltest.Steps(modeltest.Query("SELECT 'private'::int"), modeltest.Say("It is private."))))
	sh = sh.with("OTEL_EXPORTER_OTLP_ENDPOINT=" + endpoint.URL)
	server, url := sh.startAPI()
	worker, ana := sh.startWorker(), sh.newUser(url, "growth", "ana")

	var inv analyst.Investigation
	require.NoError(t, ana.Do(t.Context(), "POST", "/v1/investigations",
		http.Header{"Traceparent": {"00-" + traceID + "-" + callerSpan + "-01"}}, api.Submission{Question: "A private matter"}, &inv))
	ana.Wait(inv.ID)
	metrics := get(t, worker.opsURL()+"/metrics") + get(t, server.opsURL()+"/metrics")
	for _, want := range []string{
		`analyst_investigations_total{status="succeeded"} 1`, `analyst_model_tokens_total{kind="input"} 200`, `analyst_backlog{status="queued"} 0`,
		`analyst_warehouse_queries_total{outcome="failed",warehouse="default"} 1`, `analyst_http_requests_total{code="202",route="POST /v1/investigations"} 1`,
	} {
		assert.Contains(t, metrics, want+"\n")
	}
	server.stop(syscall.SIGTERM)
	worker.stop(syscall.SIGTERM)

	mutex.Lock()
	defer mutex.Unlock()
	var edges []string
	for id, parent := range parents {
		edges = append(edges, names[parent]+" > "+names[id])
	}
	assert.ElementsMatch(t, []string{
		"caller > submit", "submit > queued", "submit > attempt", "attempt > model call", "attempt > query", "attempt > model call",
	}, edges)
}
