package workload

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
)

// commonStatus is what most kinds have. Argo writes its observedGeneration as a string.
type commonStatus struct {
	ObservedGeneration *intstr.IntOrString `json:"observedGeneration"`
	Conditions         []metav1.Condition  `json:"conditions"`
}

func statusOf(object cluster.Object) commonStatus {
	status, _ := cluster.Decode[commonStatus](object, "status") // A status of another shape says nothing.
	return status
}

// StatusIsStale reports whether an object's status is about an earlier spec.
// required says that its kind always reports an observedGeneration.
func StatusIsStale(object cluster.Object, required bool) bool {
	observed := statusOf(object).ObservedGeneration
	if observed == nil {
		return required
	}
	return int64(observed.IntValue()) < object.GetGeneration()
}

// SaysNotReady reports whether an object has a Ready or Available condition that is not True.
func SaysNotReady(object cluster.Object) bool {
	for _, condition := range statusOf(object).Conditions {
		if (condition.Type == "Ready" || condition.Type == "Available") && condition.Status != metav1.ConditionTrue {
			return true
		}
	}
	return false
}

// Condition returns one of an object's conditions, or the zero one.
func Condition(object cluster.Object, kind string) metav1.Condition {
	if condition := meta.FindStatusCondition(statusOf(object).Conditions, kind); condition != nil {
		return *condition
	}
	return metav1.Condition{}
}

// Rolling reports whether a workload that is not complete is still on its way to its template,
// rather than having got there once and lost some pods since. With none available, as after
// a rollout at zero replicas, nothing shows that the template ever worked.
func Rolling(object cluster.Object) bool {
	status, _ := cluster.Decode[struct {
		CurrentRevision  string `json:"currentRevision"`
		UpdateRevision   string `json:"updateRevision"`
		Updated          int32  `json:"updatedNumberScheduled"`
		Desired          int32  `json:"desiredNumberScheduled"`
		Available        int32  `json:"availableReplicas"`
		DaemonsAvailable int32  `json:"numberAvailable"`
	}](object, "status")
	switch {
	case object.Is(cluster.DeploymentConfigs):
		return true
	case statusOf(object).ObservedGeneration == nil:
		return false // No controller has ever looked at it.
	case StatusIsStale(object, true), status.Available+status.DaemonsAvailable == 0:
		return true
	case object.Is(cluster.Deployments):
		return Condition(object, "Progressing").Reason != "NewReplicaSetAvailable"
	case object.Is(cluster.StatefulSets):
		return status.CurrentRevision != status.UpdateRevision
	case object.Is(cluster.DaemonSets):
		return status.Updated < status.Desired
	default:
		return true
	}
}

// WantsNoPods reports whether a workload's rollouts complete without a pod having run.
func WantsNoPods(object cluster.Object) bool {
	if object.Is(cluster.DaemonSets) {
		_, desired := DaemonCounts(object)
		return *desired == 0
	}
	replicas, set, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	return set && replicas == 0
}

// WhyNotReady says, after a semicolon, why an object's pods are not all ready. It is empty if nothing is wrong yet.
func WhyNotReady(object cluster.Object, pods []corev1.Pod) string {
	if failure := Condition(object, "ReplicaFailure"); failure.Message != "" {
		return "; " + failure.Message
	}
	for _, pod := range NotTerminating(pods) {
		if problems := Problems(pod, nil); len(problems) > 0 {
			return "; " + problems[0].String()
		}
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
				return fmt.Sprintf("; pod %s: %s: %s", pod.Name, condition.Reason, condition.Message)
			}
		}
	}
	return ""
}

// DaemonCounts returns how many of a DaemonSet's pods are ready, and how many there should be.
func DaemonCounts(daemonSet cluster.Object) (ready, desired *int32) {
	status, _ := cluster.Decode[appsv1.DaemonSetStatus](daemonSet, "status")
	return &status.NumberReady, &status.DesiredNumberScheduled
}
