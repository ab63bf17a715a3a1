package telemetry

import (
	"cmp"
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"analyst"
)

const (
	parentHeader = "traceparent"
	idAttribute  = attribute.Key("analyst.investigation_id")
)

func withParent(ctx context.Context, parent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{parentHeader: parent})
}

// Submit starts an investigation's trace. The parent is stored with the row, since a job message may be lost.
func (t *Telemetry) Submit(ctx context.Context) (parent string, end func(id string, err error)) {
	ctx, span := t.tracer.Start(ctx, "submit", trace.WithSpanKind(trace.SpanKindServer))
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[parentHeader], func(id string, err error) {
		span.SetAttributes(idAttribute.String(id))
		endSpan(span, err)
	}
}

// Attempt counts an attempt, and goes on with its investigation's trace.
func (t *Telemetry) Attempt(ctx context.Context, s analyst.Summary, number int, parent string) (_ context.Context, end func(error)) {
	ctx = withParent(ctx, parent)
	if number > 1 {
		t.attempts.WithLabelValues("resume").Inc()
	} else {
		t.attempts.WithLabelValues("first").Inc()
		t.queueWait.WithLabelValues().Observe(s.StartedAt.Sub(s.CreatedAt).Seconds())
		_, queued := t.tracer.Start(ctx, "queued", trace.WithTimestamp(s.CreatedAt))
		queued.End(trace.WithTimestamp(*s.StartedAt))
	}
	ctx, span := t.tracer.Start(ctx, "attempt", trace.WithSpanKind(trace.SpanKindConsumer),
		trace.WithAttributes(idAttribute.String(s.ID), attribute.Int("analyst.attempt", number)))
	return ctx, func(err error) { endSpan(span, err) }
}

// outcomeOf gives an error's code and never its message, which may quote data.
func outcomeOf(err error) string {
	if err == nil {
		return "ok"
	}
	return cmp.Or(string(analyst.CodeOf(err)), "stopped")
}

func endSpan(span trace.Span, err error) {
	if err != nil {
		span.SetStatus(codes.Error, outcomeOf(err))
	}
	span.End()
}
