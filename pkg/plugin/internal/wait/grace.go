package wait

import (
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// GracePeriod tells a pod's problem that lasts from one that passes. It goes by its own
// observations, as the cluster's timestamps come from another clock.
type GracePeriod struct {
	Length    time.Duration
	firstSeen map[containerKey]time.Time
}

type containerKey struct{ pod, container string }

// Outlasted returns the first problem that is certain, or has been in every call for the whole period.
func (g *GracePeriod) Outlasted(problems []workload.Problem, now time.Time) (workload.Problem, bool) {
	firstSeen := map[containerKey]time.Time{}
	for _, problem := range problems {
		key := containerKey{problem.Pod, problem.Container}
		first, known := g.firstSeen[key]
		if !known {
			first = now
		}
		if problem.Certain || now.Sub(first) >= g.Length {
			return problem, true
		}
		firstSeen[key] = first
	}
	g.firstSeen = firstSeen
	return workload.Problem{}, false
}
