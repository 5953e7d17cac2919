package workload

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// PodSelector returns the selector of an object's pods, or nil if it has none, as with a CronJob.
func PodSelector(object cluster.Object) labels.Selector {
	var selector metav1.LabelSelector
	switch {
	case object.Is(cluster.KnativeServices):
		selector.MatchLabels = map[string]string{"serving.knative.dev/service": object.GetName()}
	case object.Is(cluster.DeploymentConfigs):
		selector.MatchLabels = map[string]string{"deploymentconfig": object.GetName()}
	case object.Is(cluster.ReplicationControllers):
		selector.MatchLabels, _ = cluster.Decode[map[string]string](object, "spec", "selector")
	default:
		selector, _ = cluster.Decode[metav1.LabelSelector](object, "spec", "selector")
	}
	parsed, err := metav1.LabelSelectorAsSelector(&selector)
	if err != nil || parsed.Empty() {
		return nil
	}
	return parsed
}

// PodQuery returns the query for the pods that selector matches beside object.
func PodQuery(object cluster.Object, selector labels.Selector) cluster.Query {
	return cluster.Query{Resource: cluster.Pods.Resource, Namespace: object.GetNamespace(), Labels: selector}
}

// PodQueries returns the query for an object's pods, if it has a selector.
func PodQueries(object cluster.Object) []cluster.Query {
	if selector := PodSelector(object); selector != nil {
		return []cluster.Query{PodQuery(object, selector)}
	}
	return nil
}

// PodSelector returns the selector of the workload's pods. A Rollout can inherit it with the template.
func (w Workload) PodSelector() labels.Selector {
	if selector := PodSelector(w.Object); selector != nil {
		return selector
	}
	return PodSelector(w.Holder)
}

// OwnPods returns those of AllOwnPods that have not finished.
func OwnPods(owner cluster.Object, selected []cluster.Object) ([]corev1.Pod, error) {
	pods, err := AllOwnPods(owner, selected)
	return slices.DeleteFunc(pods, Finished), err
}

// AllOwnPods decodes the selected pods that are owner's, with the times in their status on our own clock.
// Selectors can overlap, as those of a stable and a canary Deployment do.
func AllOwnPods(owner cluster.Object, selected []cluster.Object) ([]corev1.Pod, error) {
	pods, err := cluster.DecodeAll[corev1.Pod](selected)
	for i := range pods {
		shiftTimes(&pods[i], selected[i].ServerBehind()+nodeBehind(pods[i]))
	}
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !owns(owner, &pod) }), err
}

// Finished reports whether a pod has ended for good, as after an eviction.
func Finished(pod corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

func owns(owner cluster.Object, pod *corev1.Pod) bool {
	if owner.Is(cluster.Pods) {
		return pod.UID == owner.GetUID()
	}
	controller := metav1.GetControllerOfNoCopy(pod)
	if controller == nil {
		return false // A debug pod can carry the same labels.
	}
	hashLabel := "pod-template-hash"
	switch {
	case owner.Is(cluster.ArgoRollouts):
		hashLabel = "rollouts-" + hashLabel
		fallthrough
	case owner.Is(cluster.Deployments):
		// A ReplicaSet is named after its owner, cut short only to fit the longest name.
		name, hashed := strings.CutSuffix(controller.Name, "-"+pod.Labels[hashLabel])
		truncated := len(controller.Name) == maxNameLength && strings.HasPrefix(owner.GetName(), name)
		return hashed && (name == owner.GetName() || truncated)
	case owner.Is(cluster.StatefulSets), owner.Is(cluster.DaemonSets),
		owner.Is(cluster.ReplicaSets), owner.Is(cluster.ReplicationControllers):
		return controller.UID == owner.GetUID()
	default:
		return true
	}
}

const maxNameLength = 253

// NotTerminating returns the pods that are not being deleted.
func NotTerminating(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil })
}

// PodReady reports whether a pod is ready to serve.
func PodReady(pod corev1.Pod) bool { return podCondition(pod, corev1.PodReady) }

func podCondition(pod corev1.Pod, kind corev1.PodConditionType) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == kind && c.Status == corev1.ConditionTrue
	})
}

// ContainerStatuses returns the statuses of a pod's init containers and containers.
func ContainerStatuses(pod corev1.Pod) []corev1.ContainerStatus {
	return slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
}
