package watch

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// watchHealth says, once each time, that a watch has broken and that it works again.
// Plans go on from the last cached state meanwhile, and would otherwise look healthy.
type watchHealth struct {
	notice func(format string, args ...any)
	gauge  prometheus.Gauge

	mu     sync.Mutex
	broken sets.Set[string]
}

func (h *watchHealth) report(query cluster.Query, err error) {
	what := query.Resource.GroupResource().String()
	if query.Namespace != "" {
		what += " in " + query.Namespace
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case err != nil && !h.broken.Has(what):
		h.gauge.Set(float64(h.broken.Insert(what).Len()))
		h.notice("warning: cannot watch %s, and will keep trying: %s", what, cluster.Explain(err))
	case err == nil && h.broken.Has(what):
		h.gauge.Set(float64(h.broken.Delete(what).Len()))
		h.notice("Watching %s again.", what)
	}
}
