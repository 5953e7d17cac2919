package workload

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// genericResource is any resource that follows the API conventions, Knative's Service among them.
type genericResource struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Status            struct {
		ObservedGeneration int64              `json:"observedGeneration"`
		Conditions         []metav1.Condition `json:"conditions"`
		Replicas           *int32             `json:"replicas"`
		UpdatedReplicas    *int32             `json:"updatedReplicas"`
		ReadyReplicas      int32              `json:"readyReplicas"`
	} `json:"status"`
}

func conditionProgress(c genericResource) Progress {
	status := c.Status
	ready := meta.FindStatusCondition(status.Conditions, "Ready")
	observed := status.ObservedGeneration
	if ready != nil {
		observed = max(observed, ready.ObservedGeneration)
	}
	switch {
	case observed == 0 && c.isKnative(), observed > 0 && observed < c.Generation:
		return awaitingController
	case observed > 0 && ready != nil && ready.Status == metav1.ConditionTrue:
		return Done.Because("it is ready")
	case ready != nil && ready.Status == metav1.ConditionFalse && c.isKnative():
		// Knative says Unknown while it works, so False is final. Elsewhere False often means "not yet".
		return Failed.Because("%s: %s", ready.Reason, ready.Message)
	case observed > 0 && ready != nil:
		return Pending.Because("not ready yet: %s", cmp.Or(ready.Message, ready.Reason, "no reason given"))
	case observed > 0 && status.Replicas != nil && status.UpdatedReplicas != nil:
		return replicaProgress(*status.Replicas, *status.UpdatedReplicas, status.ReadyReplicas, 0)
	default:
		return Passive.Because("its status does not say how a rollout is going")
	}
}

func (c genericResource) isKnative() bool {
	return c.GroupVersionKind().GroupKind() == cluster.KnativeServices.GroupKind()
}
