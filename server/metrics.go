package server

import (
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics has a registry of its own, so that a program can mount several handlers.
// Every label comes from a fixed list, or is a model's id.
type metrics struct {
	registry  *prometheus.Registry
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	rows      prometheus.Counter
	reloads   *prometheus.CounterVec

	swapping sync.Mutex
	model    *prometheus.GaugeVec
}

func newMetrics(a *admission) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	m := &metrics{registry: registry}
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "mixden_requests_in_flight",
		Help: "Requests that are arriving, waiting, being worked on or being answered.",
	}, func() float64 { return float64(a.inFlight()) })
	m.requests = add.NewCounterVec(prometheus.CounterOpts{
		Name: "mixden_requests_total",
		Help: "Requests answered.",
	}, []string{"route", "code"})
	m.durations = add.NewHistogramVec(prometheus.HistogramOpts{
		Name:    "mixden_request_duration_seconds",
		Help:    "Time from a request's header to its answer.",
		Buckets: prometheus.ExponentialBuckets(100e-6, 2.5, 15),
	}, []string{"route"})
	m.rows = add.NewCounter(prometheus.CounterOpts{
		Name: "mixden_rows_total",
		Help: "Rows predicted and steps forecast.",
	})
	m.reloads = add.NewCounterVec(prometheus.CounterOpts{
		Name: "mixden_reloads_total",
		Help: "Attempts to reload the model's file.",
	}, []string{"result"})
	m.model = add.NewGaugeVec(prometheus.GaugeOpts{
		Name: "mixden_model_loaded_timestamp_seconds",
		Help: "When the current model was loaded.",
	}, []string{"id", "kind"})
	m.reloads.WithLabelValues("ok")
	m.reloads.WithLabelValues("failed") // an alert on a rise needs a zero to start from
	return m
}

func (m *metrics) expose() endpoint {
	handler := promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
	return func(w http.ResponseWriter, r *http.Request) error {
		handler.ServeHTTP(w, r)
		return nil
	}
}

func (m *metrics) record(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route).Observe(took.Seconds())
}

// swap calls install under a lock, so that of two swaps at once the same one wins in both places.
func (m *metrics) swap(next *served, install func()) {
	m.swapping.Lock()
	defer m.swapping.Unlock()
	install()
	m.model.Reset()
	m.model.WithLabelValues(next.about.ID, next.about.Kind).SetToCurrentTime()
}

func (m *metrics) reloaded(err error) {
	result := "ok"
	if err != nil {
		result = "failed"
	}
	m.reloads.WithLabelValues(result).Inc()
}
