package watch

import (
	"io"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
)

// Metrics counts what a Loop does.
type Metrics struct {
	registry              *prometheus.Registry
	results               *prometheus.CounterVec
	active, brokenWatches prometheus.Gauge
}

// NewMetrics returns the metrics of one verb's loop.
func NewMetrics(verb string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	factory := promauto.With(prometheus.WrapRegistererWith(prometheus.Labels{"verb": verb}, registry))
	m := &Metrics{
		registry: registry,
		results: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "kubectl_deploy_results_total",
			Help: "Passes over a target, by outcome.",
		}, []string{"outcome"}),
		active: factory.NewGauge(prometheus.GaugeOpts{
			Name: "kubectl_deploy_active",
			Help: "1 while this process does the work, and 0 while it starts or stands by.",
		}),
		brokenWatches: factory.NewGauge(prometheus.GaugeOpts{
			Name: "kubectl_deploy_broken_watches",
			Help: "Resources whose changes this process cannot see at present.",
		}),
	}
	// A rate misses the first event of a series that did not exist before it.
	for _, outcome := range reconcile.Outcomes {
		m.results.WithLabelValues(string(outcome))
	}
	return m
}

func (m *Metrics) count(outcome reconcile.Outcome) {
	m.results.WithLabelValues(string(outcome)).Inc()
}

// Server returns the server of /metrics and /healthz. A standby is healthy, and so
// is a process that has lost the API server: restarting it would mend nothing.
func (m *Metrics) Server() *http.Server {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "ok\n")
	})
	return &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
}
