package watch

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
)

// sight says, once each time, that a watch has broken and that it works again.
// Plans go on from the last cached state meanwhile, and would otherwise look healthy.
type sight struct {
	notice func(format string, args ...any)
	gauge  prometheus.Gauge

	mu     sync.Mutex
	broken sets.Set[string]
}

func (s *sight) report(query cluster.Query, err error) {
	what := query.Resource.GroupResource().String()
	if query.Namespace != "" {
		what += " in " + query.Namespace
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case err != nil && !s.broken.Has(what):
		s.gauge.Set(float64(s.broken.Insert(what).Len()))
		s.notice("warning: cannot watch %s, and will keep trying: %s", what, cluster.Explain(err))
	case err == nil && s.broken.Has(what):
		s.gauge.Set(float64(s.broken.Delete(what).Len()))
		s.notice("Watching %s again.", what)
	}
}
