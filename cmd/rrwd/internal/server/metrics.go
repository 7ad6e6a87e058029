package server

import (
	"context"
	"log/slog"
	"net/http"
	"strconv"
	"time"

	"github.com/felixge/httpsnoop"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/rrwd/rrwd"
)

// metrics are what this process has done. What the graph holds is read at each scrape.
type metrics struct {
	registry                 *prometheus.Registry
	requests                 *prometheus.CounterVec
	requestTime              *prometheus.HistogramVec
	updateTime               prometheus.Histogram
	failures, changes        prometheus.Counter
	repaired, built, expired prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return add.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	seconds := prometheus.ExponentialBuckets(0.001, 2, 16)
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "rrwd_http_requests_total", Help: "Requests answered.",
		}, []string{"route", "code"}),
		requestTime: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "rrwd_http_request_duration_seconds", Help: "Time to answer a request.", Buckets: seconds,
		}, []string{"route"}),
		updateTime: add.NewHistogram(prometheus.HistogramOpts{
			Name: "rrwd_update_duration_seconds", Help: "Time of an update, with any wait for another.", Buckets: seconds,
		}),
		failures: counter("rrwd_update_failures_total", "Attempts to update that failed."),
		changes:  counter("rrwd_changes_applied_total", "Changes taken from the queue and applied."),
		repaired: counter("rrwd_walks_repaired_total", "Walks that updates repaired."),
		built:    counter("rrwd_walks_built_total", "Walks that rebuilds computed."),
		expired:  counter("rrwd_baskets_expired_total", "Baskets that left the graph by age."),
	}
}

// Updated logs and counts the outcome of an update.
func (s *Server) Updated(report rrwd.Report, err error) {
	s.UpdatedGraph(s.client.Schema(), report, err)
}

// UpdatedGraph is [Server.Updated] for any graph.
func (s *Server) UpdatedGraph(schema string, report rrwd.Report, err error) {
	m, log := s.metrics, s.Log.With("graph", schema)
	if err != nil {
		m.failures.Inc()
		log.Error("update failed, and will be tried again", "error", err)
		return
	}
	level, walks := slog.LevelDebug, m.repaired
	if report.Rebuilt {
		level, walks = slog.LevelInfo, m.built
	}
	walks.Add(float64(report.Walks))
	m.updateTime.Observe(report.Duration.Seconds())
	m.changes.Add(float64(report.Changes))
	m.expired.Add(float64(report.Expired))
	log.Log(context.Background(), level, "updated",
		"changes", report.Changes, "walks", report.Walks, "rebuilt", report.Rebuilt, "took", report.Duration)
	if report.Rejected > 0 {
		log.Warn("changes were set aside; the table rejected says why", "changes", report.Rejected)
	}
	if report.LateBaskets > 0 {
		log.Warn("baskets came too late to count, since they were older than max_age", "baskets", report.LateBaskets)
	}
	if report.Crowds.TooLate > 0 {
		log.Warn("messages came too late to count, since they were older than active_for", "messages", report.Crowds.TooLate)
	}
	last, _ := s.clockHeld.Swap(schema, report.ClockHeld)
	if wasHeld, _ := last.(bool); report.ClockHeld && !wasHeld {
		log.Warn("live events have come, but the clock stays at the end of the imported history; 'rrwd settings clock=wall' goes live")
	}
}

// observe logs and counts requests by their route, which unlike the URL holds no key.
func (s *Server) observe(routes *http.ServeMux, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, route := routes.Handler(r)
		answer := httpsnoop.CaptureMetrics(next, w, r)
		s.metrics.requests.WithLabelValues(route, strconv.Itoa(answer.Code)).Inc()
		s.metrics.requestTime.WithLabelValues(route).Observe(answer.Duration.Seconds())
		s.Log.Debug("request", "route", route, "code", answer.Code, "took", answer.Duration)
	})
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	const timeout = 5 * time.Second // half of Prometheus's own, so that the other metrics still arrive
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	promhttp.HandlerFor(prometheus.Gatherers{s.metrics.registry, s.graphMetrics(ctx)}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
}

func (s *Server) graphMetrics(ctx context.Context) prometheus.Gatherer {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string) prometheus.Gauge {
		return promauto.With(registry).NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	counter := func(name, help string) prometheus.Counter {
		return promauto.With(registry).NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	up := gauge("rrwd_database_up", "Whether the graph's status could be read.")
	status, err := s.client.Status(ctx)
	if err != nil {
		s.Log.Debug("no status for the metrics", "error", err)
		return registry
	}
	up.Set(1)
	gauge("rrwd_vertices", "Vertices in the graph.").Set(float64(status.Vertices))
	gauge("rrwd_edges", "Edges in the graph.").Set(float64(status.Edges))
	gauge("rrwd_rejected_changes", "Rows of the table rejected.").Set(float64(status.Rejected))
	gauge("rrwd_queue_length", "Changes that wait for an update.").Set(float64(status.Queued))
	counter("rrwd_late_baskets_total", "Baskets that came too late for max_age.").Add(float64(status.LateBaskets))
	counter("rrwd_late_messages_total", "Messages that came too late for active_for.").Add(float64(status.LateMessages))
	held := gauge("rrwd_clock_held", "Whether the clock stays at the end of an imported history while live events come.")
	if status.ClockHeld {
		held.Set(1)
	}
	age := gauge("rrwd_queue_age_seconds", "How long the oldest of them has waited.")
	if status.OldestQueuedAt != nil {
		age.Set(max(0, time.Since(*status.OldestQueuedAt).Seconds()))
	}
	last := gauge("rrwd_last_update_timestamp_seconds", "When any process last finished an update, or 0.")
	if status.LastUpdateAt != nil {
		last.Set(float64(status.LastUpdateAt.UnixMilli()) / 1000)
	}
	return registry
}
