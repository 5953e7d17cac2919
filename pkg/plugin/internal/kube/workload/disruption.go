package workload

import (
	"regexp"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// ownLimit reads the kubelet's message, as it gives one reason whether a pod or its node has run out of room.
var ownLimit = regexp.MustCompile(`^(?:Container (\S+) exceeded its local ephemeral storage limit|` +
	`Pod ephemeral local storage usage exceeds|Usage of EmptyDir volume)`)

// Eviction says why a pod has been ended from outside. One that went over its own storage limit counts as Crashing.
func Eviction(pod corev1.Pod) (Problem, bool) {
	problem := Problem{Kind: Disrupted, Pod: podRef(pod), PodUID: pod.UID}
	problem.Reason, problem.Message = pod.Status.Reason, strings.TrimSpace(pod.Status.Message)
	if parts := ownLimit.FindStringSubmatch(problem.Message); parts != nil && problem.Reason == "Evicted" {
		problem.Kind, problem.Container = Crashing, parts[1]
		if len(pod.Spec.Containers) == 1 {
			problem.Container = pod.Spec.Containers[0].Name
		}
		return problem, true
	}
	if disruption, found := disruptionOf(pod); found && problem.Reason == "" {
		problem.Reason, problem.Message = disruption.Reason, disruption.Message
	}
	return problem, problem.Reason != ""
}

func disruptionOf(pod corev1.Pod) (corev1.PodCondition, bool) {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.DisruptionTarget && condition.Status == corev1.ConditionTrue {
			return condition, true
		}
	}
	return corev1.PodCondition{}, false
}

// acceptedWithin is far longer than a kubelet that is alive takes to report on a pod.
const acceptedWithin = 5 * time.Second

// NodeSeemsLost reports whether the control plane has given up on a pod's node, as far as the pod shows that.
// It marks such a pod as not ready without touching its containers' statuses, and later deletes it.
func NodeSeemsLost(pod corev1.Pod) bool {
	disruption, _ := disruptionOf(pod)
	marked := !PodReady(pod) && podCondition(pod, corev1.ContainersReady) && len(pod.Spec.ReadinessGates) == 0
	return disruption.Reason == "DeletionByTaintManager" || marked
}

// NodeMayBeLost picks a pod whose kubelet is overdue, so that its node is worth a look.
func NodeMayBeLost(pod corev1.Pod, now time.Time) bool {
	neverAccepted := pod.Status.StartTime == nil && now.Sub(pod.CreationTimestamp.Time) > acceptedWithin
	overdue := pod.DeletionTimestamp != nil && now.Sub(pod.DeletionTimestamp.Time) > acceptedWithin
	return pod.Spec.NodeName != "" && (NodeSeemsLost(pod) || neverAccepted || overdue)
}

// NodeReady reports whether a node's kubelet is at work.
func NodeReady(node cluster.Object) bool {
	return Condition(node, "Ready").Status == metav1.ConditionTrue
}

// WantedPods returns how many pods a Deployment, a StatefulSet or a DaemonSet should have. Other kinds give zero.
func WantedPods(object cluster.Object) int {
	switch {
	case object.Is(cluster.DaemonSets):
		_, desired := DaemonCounts(object)
		return int(*desired)
	case object.Is(cluster.Deployments), object.Is(cluster.StatefulSets), isCanary(object):
		replicas, _ := cluster.Decode[*int32](object, "spec", "replicas")
		return int(ptr.Deref(replicas, 1))
	default:
		return 0
	}
}
