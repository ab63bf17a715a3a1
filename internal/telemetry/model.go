package telemetry

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"analyst"
)

type modelMetrics struct {
	modelCalls, tokens, toolCalls *prometheus.CounterVec
	modelDuration                 *prometheus.HistogramVec
}

var tools = []string{
	"search_tables", "search_context", "query_metrics", "explain_metric", "query_warehouse", "explain_change",
	"find_anomalies", "render_chart", "save_memory", "other",
}

func (t *Telemetry) newModelMetrics() modelMetrics {
	return modelMetrics{
		modelCalls: t.counterOf("analyst_model_calls_total", "Requests to the model: ok, stopped by us, or an error code.", "outcome",
			"ok", string(analyst.CodeModelUnavailable), string(analyst.CodeModelRejected), string(analyst.CodeModelQuotaExhausted)),
		tokens:        t.counterOf("analyst_model_tokens_total", "Tokens. Cached ones are part of the input.", "kind", "input", "cached", "output"),
		toolCalls:     t.counterOf("analyst_tool_calls_total", "Tool calls that were answered.", "tool", tools...),
		modelDuration: t.histogram("analyst_model_call_duration_seconds", "Time to a whole reply.", slowSeconds),
	}
}

// ModelCall observes a request to the model, until the function that it returns is called.
func (t *Telemetry) ModelCall(ctx context.Context) (end func(analyst.Usage, error)) {
	began := time.Now()
	_, span := t.tracer.Start(ctx, "model call", trace.WithSpanKind(trace.SpanKindClient))
	return func(usage analyst.Usage, err error) {
		if t.modelCalls.WithLabelValues(outcomeOf(err)).Inc(); err == nil {
			t.modelDuration.WithLabelValues().Observe(time.Since(began).Seconds())
		}
		t.tokens.WithLabelValues("input").Add(float64(max(0, usage.InputTokens)))
		t.tokens.WithLabelValues("cached").Add(float64(max(0, usage.CachedTokens)))
		t.tokens.WithLabelValues("output").Add(float64(max(0, usage.OutputTokens)))
		span.SetAttributes(attribute.Int("gen_ai.usage.input_tokens", usage.InputTokens), attribute.Int("gen_ai.usage.output_tokens", usage.OutputTokens))
		endSpan(span, err)
	}
}
