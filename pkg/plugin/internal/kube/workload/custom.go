package workload

import (
	"cmp"
	"strconv"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

type argoRollout struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		Strategy struct {
			BlueGreen *struct {
				AutoPromotionEnabled *bool `json:"autoPromotionEnabled"`
			} `json:"blueGreen"`
			Canary struct {
				Steps []struct {
					Pause *struct {
						Duration *intstr.IntOrString `json:"duration"`
					} `json:"pause"`
				} `json:"steps"`
			} `json:"canary"`
		} `json:"strategy"`
	} `json:"spec"`
	Status struct {
		ObservedGeneration intstr.IntOrString `json:"observedGeneration"`
		CurrentStepIndex   int                `json:"currentStepIndex"`
		Phase              string             `json:"phase"`
		Message            string             `json:"message"`
	} `json:"status"`
}

func argoProgress(r argoRollout) Progress {
	message := cmp.Or(r.Status.Message, r.Status.Phase)
	switch {
	case int64(r.Status.ObservedGeneration.IntValue()) < r.Generation:
		return awaitingController
	case r.Status.Phase == "Healthy":
		return Done.Because("it is healthy")
	case r.Status.Phase == "Degraded":
		return Failed.Because("it is degraded: %s", message)
	case r.Status.Phase == "Paused" && r.awaitsPromotion():
		return Passive.Because("it is paused until it is promoted")
	case r.Status.Phase == "Paused":
		return Progress{State: Pending, Message: "it is in a timed pause", Pausing: true}
	default:
		return Pending.Because("%s", cmp.Or(message, awaitingController.Message))
	}
}

// awaitsPromotion tells a pause that needs a person from one that ends by itself.
func (r argoRollout) awaitsPromotion() bool {
	if blueGreen := r.Spec.Strategy.BlueGreen; blueGreen != nil {
		return blueGreen.AutoPromotionEnabled != nil && !*blueGreen.AutoPromotionEnabled
	}
	steps := r.Spec.Strategy.Canary.Steps
	at := r.Status.CurrentStepIndex
	return at < 0 || at >= len(steps) || steps[at].Pause == nil || steps[at].Pause.Duration == nil
}

// ObservedTemplate reports whether an Argo Rollout's status is about the template that holder now has.
func ObservedTemplate(rollout, holder cluster.Object) bool {
	seen, _, _ := unstructured.NestedString(rollout.Object, "status", "workloadObservedGeneration")
	generation, _ := strconv.ParseInt(seen, 10, 64)
	return generation >= holder.GetGeneration()
}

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
