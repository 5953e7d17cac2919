package wait

import (
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Patience tells trouble that lasts from trouble that passes. It goes by its own
// observations, as the cluster's timestamps come from another clock.
type Patience struct {
	Grace time.Duration
	since map[troubled]time.Time
}

type troubled struct{ pod, container string }

// Lasting returns the first trouble that is certain, or has been in every call for Grace.
func (p *Patience) Lasting(troubles []workload.Trouble, now time.Time) (workload.Trouble, bool) {
	since := map[troubled]time.Time{}
	for _, trouble := range troubles {
		key := troubled{trouble.Pod, trouble.Container}
		first, known := p.since[key]
		if !known {
			first = now
		}
		if trouble.Certain || now.Sub(first) >= p.Grace {
			return trouble, true
		}
		since[key] = first
	}
	p.since = since
	return workload.Trouble{}, false
}
