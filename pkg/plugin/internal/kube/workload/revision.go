package workload

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Revision is the label that marks the pods of a workload's current template.
// Without a Value, the controller has not made that revision yet.
type Revision struct{ Label, Value string }

// Has reports whether a pod belongs to the revision.
func (r Revision) Has(pod corev1.Pod) bool { return r.Value != "" && pod.Labels[r.Label] == r.Value }

// RevisionQuery returns the query for the objects that record an object's revisions, for the kinds that need them.
func RevisionQuery(object cluster.Object) (cluster.Query, bool) {
	query := cluster.Query{Namespace: object.GetNamespace(), Labels: PodSelector(object)}
	switch {
	case object.Is(cluster.Deployments):
		query.Resource = cluster.ReplicaSets.Resource
	case object.Is(cluster.DaemonSets):
		query.Resource = cluster.ControllerRevisions.Resource
	}
	return query, !query.Resource.Empty() && query.Labels != nil
}

// CurrentRevision returns the revision of an object's template. revisions are the objects of its RevisionQuery.
// It reports false for a kind whose pods do not say their revision.
func CurrentRevision(object cluster.Object, revisions []cluster.Object) (Revision, bool) {
	revisions = slices.DeleteFunc(slices.Clone(revisions), func(revision cluster.Object) bool {
		return !metav1.IsControlledBy(revision, object)
	})
	switch {
	case object.Is(cluster.Deployments):
		return Revision{appsv1.DefaultDeploymentUniqueLabelKey, newReplicaSetHash(object, revisions)}, true
	case object.Is(cluster.DaemonSets):
		return Revision{appsv1.ControllerRevisionHashLabelKey, newestRevisionHash(object, revisions)}, true
	case object.Is(cluster.StatefulSets):
		return Revision{appsv1.ControllerRevisionHashLabelKey, currentStatus(object, "updateRevision")}, true
	case object.Is(cluster.ArgoRollouts):
		return Revision{"rollouts-pod-template-hash", currentStatus(object, "currentPodHash")}, true
	case object.Is(cluster.KnativeServices):
		return Revision{"serving.knative.dev/revision", currentStatus(object, "latestCreatedRevisionName")}, true
	case object.Is(cluster.DeploymentConfigs):
		return Revision{"deployment", VersionName(object)}, true
	default:
		return Revision{}, false
	}
}

// currentStatus returns a field of the status, unless that is about an earlier spec.
func currentStatus(object cluster.Object, field string) string {
	if StatusIsStale(object, true) {
		return ""
	}
	value, _, _ := unstructured.NestedString(object.Object, "status", field)
	return value
}

// newReplicaSetHash compares templates, as the controller does. The revision annotation lags during a Recreate.
func newReplicaSetHash(deployment cluster.Object, replicaSets []cluster.Object) string {
	wanted, _ := cluster.Decode[corev1.PodTemplateSpec](deployment, "spec", "template")
	delete(wanted.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
	slices.SortStableFunc(replicaSets, func(a, b cluster.Object) int {
		return a.GetCreationTimestamp().Compare(b.GetCreationTimestamp().Time)
	})
	for _, replicaSet := range replicaSets {
		template, _ := cluster.Decode[corev1.PodTemplateSpec](replicaSet, "spec", "template")
		hash := template.Labels[appsv1.DefaultDeploymentUniqueLabelKey]
		delete(template.Labels, appsv1.DefaultDeploymentUniqueLabelKey)
		if equality.Semantic.DeepEqual(template, wanted) {
			return hash
		}
	}
	return ""
}

// newestRevisionHash compares templates too, as the list of revisions can lag behind the DaemonSet's status.
func newestRevisionHash(daemonSet cluster.Object, revisions []cluster.Object) string {
	wanted, _ := cluster.Decode[corev1.PodTemplateSpec](daemonSet, "spec", "template")
	for _, revision := range revisions {
		template, _ := cluster.Decode[corev1.PodTemplateSpec](revision, "data", "spec", "template")
		if equality.Semantic.DeepEqual(template, wanted) {
			return revision.GetLabels()[appsv1.ControllerRevisionHashLabelKey]
		}
	}
	return ""
}

// ContainerOf finds one of a pod's containers or init containers by name.
func ContainerOf(pod corev1.Pod, name string) (corev1.Container, bool) {
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if container.Name == name {
			return container, true
		}
	}
	return corev1.Container{}, false
}
