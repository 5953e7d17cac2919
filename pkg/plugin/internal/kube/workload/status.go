package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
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

// HasObservedGeneration reports whether an object's status says which spec it is about.
func HasObservedGeneration(object cluster.Object) bool {
	return statusOf(object).ObservedGeneration != nil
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

// podCounts is what the built-in workloads say of their pods. A DaemonSet has its own names.
type podCounts struct {
	CurrentRevision  string `json:"currentRevision"`
	UpdateRevision   string `json:"updateRevision"`
	Updated          int32  `json:"updatedReplicas"`
	Available        int32  `json:"availableReplicas"`
	DaemonsUpdated   int32  `json:"updatedNumberScheduled"`
	DaemonsScheduled int32  `json:"currentNumberScheduled"`
	DaemonsAvailable int32  `json:"numberAvailable"`
}

func podCountsOf(object cluster.Object) podCounts {
	counts, _ := cluster.Decode[podCounts](object, "status")
	return counts
}

// UpdatedReplicas returns how many pods of its current template a workload says that it has.
func UpdatedReplicas(object cluster.Object) int {
	if isCanary(object) {
		return WantedPods(object)
	}
	counts := podCountsOf(object)
	return int(counts.Updated + counts.DaemonsUpdated)
}

// NeverCompleted reports whether a workload's status shows that its controller has yet to get it to its template.
// Pods that are lost or added later do not make it true, and nor does a rollout that was meant to stop short.
func NeverCompleted(object cluster.Object) bool {
	counts := podCountsOf(object)
	strategy, _, _ := unstructured.NestedString(object.Object, "spec", "updateStrategy", "type")
	partition, _, _ := unstructured.NestedInt64(object.Object, "spec", "updateStrategy", "rollingUpdate", "partition")
	switch {
	case Paused(object), strategy == "OnDelete":
		return false
	case object.Is(cluster.Deployments):
		reason := Condition(object, "Progressing").Reason
		return reason != "" && reason != "NewReplicaSetAvailable"
	case object.Is(cluster.StatefulSets):
		// Its counts do not tell: a pod that is terminating is among its replicas, but never among the updated ones.
		return partition == 0 && counts.CurrentRevision != counts.UpdateRevision
	case object.Is(cluster.DaemonSets):
		return counts.DaemonsUpdated < counts.DaemonsScheduled
	case object.Is(cluster.ArgoRollouts):
		return currentStatus(object, "stableRS") != currentStatus(object, "currentPodHash")
	case object.Is(cluster.KnativeServices):
		return currentStatus(object, "latestReadyRevisionName") != currentStatus(object, "latestCreatedRevisionName")
	default:
		return false
	}
}

// Serving reports whether a workload got to its template at some time, and still has pods available.
func Serving(object cluster.Object) bool {
	counts := podCountsOf(object)
	builtIn := object.Is(cluster.Deployments) || object.Is(cluster.StatefulSets) || object.Is(cluster.DaemonSets)
	return builtIn && !StatusIsStale(object, true) && !NeverCompleted(object) &&
		counts.Available+counts.DaemonsAvailable > 0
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

// DaemonCounts returns how many of a DaemonSet's pods are ready, and how many there should be.
func DaemonCounts(daemonSet cluster.Object) (ready, desired *int32) {
	status, _ := cluster.Decode[appsv1.DaemonSetStatus](daemonSet, "status")
	return &status.NumberReady, &status.DesiredNumberScheduled
}
