package workload

import (
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// BlockingPods returns the broken pods of earlier revisions that a StatefulSet's controller
// waits for, and never replaces. Deleting them lets its rollout go on.
func BlockingPods(object cluster.Object, pods []corev1.Pod) (blocking []corev1.Pod) {
	if !object.Is(cluster.StatefulSets) || StatusIsStale(object, true) {
		return nil
	}
	set, err := cluster.Decode[appsv1.StatefulSet](object)
	if err != nil || set.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
		return nil
	}
	first := ptr.Deref(set.Spec.Ordinals, appsv1.StatefulSetOrdinals{}).Start
	if rolling := set.Spec.UpdateStrategy.RollingUpdate; rolling != nil {
		first += ptr.Deref(rolling.Partition, 0)
	}
	for _, pod := range NotTerminating(pods) {
		revision := pod.Labels[appsv1.ControllerRevisionHashLabelKey]
		ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, set.Name+"-"))
		if err != nil || ordinal < int(first) || revision == set.Status.UpdateRevision || PodReady(pod) {
			continue
		}
		// A pod of the revision that has been serving may only be slow to start, as a database is that recovers.
		broken := slices.ContainsFunc(podProblems(pod, nil), func(problem Problem) bool {
			return problem.Kind <= Misconfigured
		})
		if broken || revision != set.Status.CurrentRevision {
			blocking = append(blocking, pod)
		}
	}
	return blocking
}
