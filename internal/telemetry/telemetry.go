// Package telemetry counts what the service does for Prometheus, and traces it for OpenTelemetry.
//
// No label and no span holds a question, SQL, a row or a user's name, and every label has a bounded set of values.
package telemetry

import (
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/trace"
)

// Telemetry is one process's metrics and traces.
type Telemetry struct {
	registry *prometheus.Registry
	tracer   trace.Tracer
	serviceMetrics
	modelMetrics
	warehouseMetrics
	teamMetrics
	scheduleMetrics
}

// New returns telemetry that has counted nothing yet.
func New(traces trace.TracerProvider) *Telemetry {
	t := &Telemetry{registry: prometheus.NewRegistry(), tracer: traces.Tracer("analyst")}
	t.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	t.serviceMetrics, t.modelMetrics, t.warehouseMetrics = t.newServiceMetrics(), t.newModelMetrics(), t.newWarehouseMetrics()
	t.teamMetrics, t.scheduleMetrics = t.newTeamMetrics(), t.newScheduleMetrics()
	return t
}

// Handler serves the metrics. One that cannot be read, as while the database is down, does not hide the others.
func (t *Telemetry) Handler() http.Handler {
	return promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError})
}

func (t *Telemetry) counter(name, help string, labels ...string) *prometheus.CounterVec {
	counter := promauto.With(t.registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	if len(labels) == 0 {
		counter.WithLabelValues()
	}
	return counter
}

// counterOf starts the known values of a label at zero, since Prometheus sees no increase in a series' first sample.
func (t *Telemetry) counterOf(name, help, label string, values ...string) *prometheus.CounterVec {
	counter := t.counter(name, help, label)
	for _, value := range values {
		counter.WithLabelValues(value)
	}
	return counter
}

func (t *Telemetry) histogram(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
	histogram := promauto.With(t.registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	if len(labels) == 0 {
		histogram.WithLabelValues()
	}
	return histogram
}

// Gauge reports what read returns at each scrape.
func (t *Telemetry) Gauge(name, help string, read func() float64) {
	promauto.With(t.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

var (
	quickSeconds = []float64{0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60}
	slowSeconds  = []float64{0.01, 0.05, 0.25, 1, 2.5, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600}
)

// firstValues bounds a label whose values come from outside: past its limit, new ones are "other".
type firstValues struct {
	limit int
	mutex sync.Mutex
	known map[string]bool
}

func (f *firstValues) of(value string) string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if !f.known[value] && len(f.known) >= f.limit {
		return "other"
	}
	f.known[value] = true
	return value
}
