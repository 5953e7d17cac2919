package workload

import (
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// CanaryLabel is on a canary's pods, its ReplicaSet and the Job that owns that. Its value tells canaries apart.
const CanaryLabel = "kubectl-deploy/canary"

// isCanary picks the one kind of ReplicaSet whose pods all have its template, so that it has a rollout to complete.
func isCanary(object cluster.Object) bool {
	return object.Is(cluster.ReplicaSets) && object.GetLabels()[CanaryLabel] != ""
}

func canaryProgress(set appsv1.ReplicaSet) Progress {
	switch wanted := ptr.Deref(set.Spec.Replicas, 1); {
	case set.Status.ObservedGeneration < set.Generation:
		return awaitingController
	case set.Status.ReadyReplicas < wanted:
		return Pending.Because("%d of %d pods ready", set.Status.ReadyReplicas, wanted)
	default:
		return Done.Because("%d of %d pods ready", wanted, wanted)
	}
}
