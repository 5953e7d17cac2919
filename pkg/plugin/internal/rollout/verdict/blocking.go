package verdict

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const (
	// maxDeletes bounds the attempts on one pod's name, which may be refused, or come back as broken as it was.
	maxDeletes = 3
	// deletePause separates them.
	deletePause = 5 * time.Second
)

// BlockerPolicy says when a broken pod of an earlier revision may be deleted. A StatefulSet waits for it for ever.
type BlockerPolicy int

const (
	// KeepBlockers is for a rollout that is not the plugin's.
	KeepBlockers BlockerPolicy = iota
	// DeleteHopelessBlockers waits until the pod is in a crash loop, or has outlasted the grace.
	DeleteHopelessBlockers
	// DeleteBlockers is for a rollback or an undo, which has no use for the pod.
	DeleteBlockers
)

// blockers decides when a pod that holds up a StatefulSet has had its chance.
type blockers struct {
	since    map[types.UID]time.Time
	attempts map[string][]time.Time
}

// dueForDeletion returns the blocking pods that the policy gives up.
// Going forward, it returns none while a new pod is not ready: the rollout is then waiting for that one.
func (j *Judge) dueForDeletion(pods ownPods, now time.Time) (due []types.UID) {
	notReady := func(pod corev1.Pod) bool { return !workload.PodReady(pod) }
	if j.Blockers == KeepBlockers ||
		j.Blockers == DeleteHopelessBlockers && slices.ContainsFunc(pods.updated, notReady) {
		return nil
	}
	b := &j.blockers
	since := map[types.UID]time.Time{}
	for _, pod := range workload.BlockingPods(j.last.Object, pods.all) {
		since[pod.UID] = now
		if first, known := b.since[pod.UID]; known {
			since[pod.UID] = first
		}
		inLoop := func(status corev1.ContainerStatus) bool { return workload.InCrashLoop(pod, status, now) }
		hopeless := j.Blockers == DeleteBlockers || slices.ContainsFunc(workload.ContainerStatuses(pod), inLoop) ||
			now.Sub(since[pod.UID]) >= j.limits.Grace
		attempts := b.attempts[pod.Name]
		rested := len(attempts) == 0 || now.Sub(attempts[len(attempts)-1]) >= deletePause
		if hopeless && rested && len(attempts) < maxDeletes {
			b.attempts[pod.Name] = append(attempts, now)
			due = append(due, pod.UID)
		}
	}
	b.since = since
	return due
}
