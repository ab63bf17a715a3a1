package telemetry

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"analyst"
)

type scheduleMetrics struct {
	ticks, deliveries *prometheus.CounterVec
}

func (t *Telemetry) newScheduleMetrics() scheduleMetrics {
	return scheduleMetrics{
		ticks: t.counterOf("analyst_schedule_ticks_total", "Times that a schedule was due.", "outcome",
			"started", "skipped", "paused"),
		deliveries: t.counterOf("analyst_delivery_attempts_total", "Attempts to deliver, by the status that they left.",
			"status", "delivered", "pending", "failed", "withheld"),
	}
}

// Ticked counts a tick, in the worker that took it.
func (t *Telemetry) Ticked(outcome string) { t.ticks.WithLabelValues(outcome).Inc() }

// DeliveryTried counts an attempt.
func (t *Telemetry) DeliveryTried(status analyst.DeliveryStatus) {
	t.deliveries.WithLabelValues(string(status)).Inc()
}

// WatchSchedules reads their backlog at each scrape. All replicas report the same one, so take the max.
func (t *Telemetry) WatchSchedules(read func(context.Context) (analyst.ScheduleBacklog, error)) {
	t.registry.MustRegister(scheduleCollector{
		read:    read,
		late:    prometheus.NewDesc("analyst_schedule_delay_seconds", "How long the oldest tick has been due.", nil, nil),
		pending: prometheus.NewDesc("analyst_outbox", "Deliveries that have not ended.", nil, nil),
		age:     prometheus.NewDesc("analyst_outbox_age_seconds", "The age of the oldest of them.", nil, nil),
	})
}

type scheduleCollector struct {
	read               func(context.Context) (analyst.ScheduleBacklog, error)
	late, pending, age *prometheus.Desc
}

func (c scheduleCollector) Describe(to chan<- *prometheus.Desc) {
	to <- c.late
	to <- c.pending
	to <- c.age
}

func (c scheduleCollector) Collect(to chan<- prometheus.Metric) {
	backlog, err := readForScrape(c.read)
	if err != nil {
		to <- prometheus.NewInvalidMetric(c.late, err)
		return
	}
	to <- prometheus.MustNewConstMetric(c.late, prometheus.GaugeValue, backlog.Late.Seconds())
	to <- prometheus.MustNewConstMetric(c.pending, prometheus.GaugeValue, float64(backlog.Pending))
	to <- prometheus.MustNewConstMetric(c.age, prometheus.GaugeValue, backlog.OldestPending.Seconds())
}
