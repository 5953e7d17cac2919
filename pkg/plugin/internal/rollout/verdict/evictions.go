package verdict

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// evictions remembers the new pods that were ended from outside, as their controller soon removes them.
type evictions struct {
	seen sets.Set[types.UID]
	// overLimit counts those that went over their own limit, which is as bad as a restart.
	overLimit int32
	last      workload.Problem
}

// observe is given the new pods that are terminating or have finished. With forgive, the first look's are old news.
func (e *evictions) observe(pods []corev1.Pod, forgive bool) {
	forgive = forgive && e.seen == nil
	if e.seen == nil {
		e.seen = sets.New[types.UID]()
	}
	for _, pod := range pods {
		problem, evicted := workload.Eviction(pod)
		if !evicted || e.seen.Has(pod.UID) {
			continue
		}
		e.seen.Insert(pod.UID)
		if forgive {
			continue
		}
		if problem.Kind == workload.Crashing {
			e.overLimit++
			problem.Restarts = e.overLimit
		}
		e.last = problem
	}
}

// explanation names the last eviction after a semicolon, if there has been one.
func (e *evictions) explanation() string {
	if e.last.Reason == "" {
		return ""
	}
	return "; " + e.last.String()
}
