package telemetry

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/felixge/httpsnoop"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"analyst"
	"analyst/internal/panics"
)

type serviceMetrics struct {
	investigations, failures, attempts, outages, lostLeases, answers, figures, requests *prometheus.CounterVec
	panics                                                                              *prometheus.CounterVec
	duration, queueWait, requestDuration                                                *prometheus.HistogramVec
}

func (t *Telemetry) newServiceMetrics() serviceMetrics {
	return serviceMetrics{
		investigations: t.counterOf("analyst_investigations_total", "Investigations that ended.", "status", "succeeded", "failed", "cancelled"),
		failures: t.counterOf("analyst_investigation_failures_total", "Investigations that failed, by error code.", "code",
			"query_refused", "query_failed", "warehouse_unavailable", "warehouse_login_refused", "warehouse_not_configured", "model_unavailable",
			"model_rejected", "model_quota_exhausted", "model_not_configured", "context_overflow", "worker_lost", "internal"),
		attempts: t.counterOf("analyst_attempts_total", "Attempts that started, afresh or to resume.", "kind", "first", "resume"),
		outages: t.counterOf("analyst_outage_waits_total", "Times that an investigation was put off.", "code",
			"model_unavailable", "warehouse_unavailable", "warehouse_login_refused"),
		lostLeases: t.counter("analyst_lost_leases_total", "Leases that ran out."),
		panics:     t.counter("analyst_panics_total", "Panics, each of which failed one investigation, request or round of upkeep."),
		answers:    t.counterOf("analyst_answers_total", "Answers to questions.", "quality", "checked", "untraced", "incomplete"),
		figures:    t.counterOf("analyst_figures_total", "Figures in answers.", "status", "traced", "derived", "given", "untraced"),
		requests:   t.counter("analyst_http_requests_total", "API requests that were answered.", "route", "code"),

		duration:        t.histogram("analyst_investigation_duration_seconds", "From submit to ending.", slowSeconds),
		queueWait:       t.histogram("analyst_queue_wait_seconds", "From submit to the first attempt.", slowSeconds),
		requestDuration: t.histogram("analyst_http_request_duration_seconds", "Time to answer, with any waiting asked for.", quickSeconds, "route"),
	}
}

// Ended counts an ending, in the process that committed it.
func (t *Telemetry) Ended(s analyst.Summary) {
	t.investigations.WithLabelValues(string(s.Status)).Inc()
	t.duration.WithLabelValues().Observe(s.EndedAt.Sub(s.CreatedAt).Seconds())
	if s.Error != nil {
		t.failures.WithLabelValues(string(s.Error.Code)).Inc()
	}
	if s.Status != analyst.StatusSucceeded || s.SQL != "" || s.IsSet() {
		return
	}
	quality := "checked"
	for _, figure := range s.Figures {
		if t.figures.WithLabelValues(string(figure.Status)).Inc(); figure.Status == analyst.FigureUntraced {
			quality = "untraced"
		}
	}
	if s.Incomplete {
		quality = "incomplete"
	}
	t.answers.WithLabelValues(quality).Inc()
}

// Postponed counts a wait for an outage.
func (t *Telemetry) Postponed(code analyst.Code) { t.outages.WithLabelValues(string(code)).Inc() }

// LostLeases counts leases that the sweep found run out.
func (t *Telemetry) LostLeases(count int) { t.lostLeases.WithLabelValues().Add(float64(count)) }

// ReportPanics returns a context whose panics are counted, and logged with their stacks.
func (t *Telemetry) ReportPanics(ctx context.Context, log *zap.Logger) context.Context {
	return panics.WithReporter(ctx, func(caught *panics.Panic) {
		t.panics.WithLabelValues().Inc()
		log.Error("a panic was contained", zap.Error(caught), zap.String("stack", caught.Stack))
	})
}

// Requests counts requests by the pattern that the router matched, and passes on a caller's trace.
func (t *Telemetry) Requests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if parent := r.Header.Get(parentHeader); parent != "" {
			r = r.WithContext(withParent(r.Context(), parent))
		}
		served := httpsnoop.CaptureMetrics(next, w, r)
		route := cmp.Or(r.Pattern, "none")
		t.requests.WithLabelValues(route, strconv.Itoa(served.Code)).Inc()
		t.requestDuration.WithLabelValues(route).Observe(served.Duration.Seconds())
	})
}

// WatchBacklog reads the backlog at each scrape. All replicas report the same one, so take the max.
func (t *Telemetry) WatchBacklog(read func(context.Context) (analyst.Backlog, error)) {
	t.registry.MustRegister(backlogCollector{
		read, prometheus.NewDesc("analyst_backlog", "Investigations that have not ended.", []string{"status"}, nil),
		prometheus.NewDesc("analyst_backlog_age_seconds", "The age of the oldest queued investigation.", nil, nil),
		prometheus.NewDesc("analyst_waiting_for_budget",
			"Questions that wait for their user's next daily budget.", nil, nil),
	})
}

type backlogCollector struct {
	read                  func(context.Context) (analyst.Backlog, error)
	size, age, overBudget *prometheus.Desc
}

func (c backlogCollector) Describe(to chan<- *prometheus.Desc) {
	to <- c.size
	to <- c.age
	to <- c.overBudget
}

func (c backlogCollector) Collect(to chan<- prometheus.Metric) {
	backlog, err := readForScrape(c.read)
	if err != nil {
		to <- prometheus.NewInvalidMetric(c.size, err)
		return
	}
	to <- prometheus.MustNewConstMetric(c.size, prometheus.GaugeValue, float64(backlog.Queued), string(analyst.StatusQueued))
	to <- prometheus.MustNewConstMetric(c.size, prometheus.GaugeValue, float64(backlog.Running), string(analyst.StatusRunning))
	to <- prometheus.MustNewConstMetric(c.age, prometheus.GaugeValue, backlog.OldestQueued.Seconds())
	to <- prometheus.MustNewConstMetric(c.overBudget, prometheus.GaugeValue, float64(backlog.OverBudget))
}

// readForScrape keeps a read that is slow, or panics, from taking the other metrics with it.
func readForScrape[T any](read func(context.Context) (T, error)) (value T, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	err = panics.Catch(ctx, func() (err error) {
		value, err = read(ctx)
		return err
	})
	return value, err
}
