package app

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.opentelemetry.io/otel/trace/noop"
	"go.uber.org/zap"

	"analyst/internal/telemetry"
)

func (s *Service) openTelemetry(ctx context.Context) error {
	traces, err := s.traces(ctx)
	if err != nil {
		return err
	}
	s.telemetry = telemetry.New(traces)
	s.telemetry.Gauge("analyst_nats_connected", "1 while this process is connected to NATS.", func() float64 {
		if s.queue.Connected() {
			return 1
		}
		return 0
	})
	s.telemetry.Gauge("analyst_database_connections_busy", "Connections to the state database that are in use.",
		func() float64 { return float64(s.pool.Stat().AcquiredConns()) })
	return nil
}

// traces reads OpenTelemetry's own settings, and does nothing unless they name an endpoint.
func (s *Service) traces(ctx context.Context) (trace.TracerProvider, error) {
	setting := func(name string) string {
		return cmp.Or(os.Getenv("OTEL_EXPORTER_OTLP_TRACES_"+name), os.Getenv("OTEL_EXPORTER_OTLP_"+name))
	}
	if setting("ENDPOINT") == "" {
		return noop.NewTracerProvider(), nil
	}
	if protocol := setting("PROTOCOL"); protocol != "" && protocol != "http/protobuf" {
		return nil, fmt.Errorf("OTEL_EXPORTER_OTLP_PROTOCOL is %q; traces are sent by http/protobuf, usually to port 4318", protocol)
	}
	if err := CheckHTTPURL("OTEL_EXPORTER_OTLP_ENDPOINT", setting("ENDPOINT")); err != nil {
		return nil, err
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return nil, err
	}
	described, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "analyst"), attribute.String("service.version", Version())), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { s.Log.Warn("could not send traces", zap.Error(err)) }))
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(described))
	s.Add(func() {
		ctx, cancel := context.WithTimeout(context.Background(), readinessTimeout)
		defer cancel()
		_ = provider.Shutdown(ctx) // The last spans are not worth a slow exit.
	})
	return provider, nil
}
