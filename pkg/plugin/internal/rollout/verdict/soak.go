package verdict

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// soak knows for how long each pod has been up.
type soak struct {
	length   time.Duration
	pods     map[types.UID]uptime
	lastLook time.Time
	// completeSince is when the controller last began to call the rollout complete.
	completeSince time.Time
	// required is how many pods there were when it first did. Those that an autoscaler adds later need only be ready.
	required int
}

type uptime struct {
	since    time.Time
	restarts int32
	// unhealthy is when a liveness probe last failed, by the node's clock.
	unhealthy time.Time
}

// observe takes a node's word for when a pod came up only as far as our own clock allows:
// it cannot have been later than now, nor earlier than the last look, which did not show it up.
func (s *soak) observe(pods []corev1.Pod, events []corev1.Event, now wait.Snapshot) {
	up := map[types.UID]uptime{}
	for _, pod := range pods {
		since, isUp := workload.UpSince(pod)
		if !isUp {
			continue
		}
		unhealthy := lastLivenessFailure(pod, events)
		if unhealthy.After(since) {
			since = unhealthy
		}
		if since.Before(s.lastLook) && !now.Relisted {
			since = s.lastLook
		}
		if since.After(now.Now) {
			since = now.Now
		}
		restarts := workload.Restarts(pod)
		known, wasUp := s.pods[pod.UID]
		if wasUp && known.restarts == restarts && !unhealthy.After(known.unhealthy) {
			since, unhealthy = known.since, known.unhealthy
		}
		up[pod.UID] = uptime{since: since, restarts: restarts, unhealthy: unhealthy}
	}
	s.pods = up
	// Until there is a pod to see, one that appears may have been up for long: its revision was not known yet.
	if len(pods) > 0 {
		s.lastLook = now.Now
	}
}

// lastLivenessFailure matters because a pod stays Ready while the probe fails, and while it is being killed for it.
func lastLivenessFailure(pod corev1.Pod, events []corev1.Event) (last time.Time) {
	for _, event := range events {
		failed := event.InvolvedObject.UID == pod.UID && strings.HasPrefix(event.Message, "Liveness probe failed")
		if failed && event.LastTimestamp.After(last) {
			last = event.LastTimestamp.Time
		}
	}
	return last
}

func hasLivenessProbe(pod corev1.Pod) bool {
	probed := func(container corev1.Container) bool { return container.LivenessProbe != nil }
	return slices.ContainsFunc(pod.Spec.Containers, probed) || slices.ContainsFunc(pod.Spec.InitContainers, probed)
}

func (s *soak) served(pod corev1.Pod, now time.Time) bool {
	known, up := s.pods[pod.UID]
	return up && now.Sub(known.since) >= s.length
}

func (s *soak) countServed(pods []corev1.Pod, now time.Time) (count int) {
	for _, pod := range pods {
		if s.served(pod, now) {
			count++
		}
	}
	return count
}

// interrupt notes that the controller does not call the rollout complete.
func (s *soak) interrupt() { s.completeSince = time.Time{} }

// over is called while the controller calls the rollout complete. byStatus has that last for the soak too.
func (s *soak) over(pods []corev1.Pod, byStatus bool, now time.Time) bool {
	if s.completeSince.IsZero() {
		s.completeSince = now
	}
	if s.required == 0 && !byStatus {
		s.required = len(pods)
	}
	if len(s.pods) < len(pods) || byStatus && now.Sub(s.completeSince) < s.length {
		return false
	}
	for _, pod := range pods {
		if workload.Restarts(pod) > 0 && !s.served(pod, now) {
			return false
		}
	}
	return s.countServed(pods, now) >= min(len(pods), s.required)
}
