package workload

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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
		Abort              bool               `json:"abort"`
		PauseConditions    []argoPause        `json:"pauseConditions"`
		Canary             struct {
			Step       argoAnalysis `json:"currentStepAnalysisRunStatus"`
			Background argoAnalysis `json:"currentBackgroundAnalysisRunStatus"`
		} `json:"canary"`
		BlueGreen struct {
			Before argoAnalysis `json:"prePromotionAnalysisRunStatus"`
			After  argoAnalysis `json:"postPromotionAnalysisRunStatus"`
		} `json:"blueGreen"`
	} `json:"status"`
}

type argoPause struct {
	Reason string `json:"reason"`
}

type argoAnalysis struct {
	Name   string `json:"name"`
	Status string `json:"status"`
}

func argoProgress(r argoRollout) Progress {
	message := cmp.Or(r.Status.Message, r.Status.Phase)
	switch {
	case int64(r.Status.ObservedGeneration.IntValue()) < r.Generation:
		return awaitingController
	case r.Status.Phase == "Healthy":
		return Done.Because("it is healthy")
	// Argo also aborts when it could not measure, and when the rollout has taken too long.
	case r.Status.Phase == "Degraded" && strings.Contains(message, "assessed Error"):
		return Unknown.Because("its analysis could not measure anything: %s", message)
	case r.Status.Phase == "Degraded":
		progress := Failed.Because("it is degraded: %s", message)
		progress.Condemned = r.Status.Abort && !strings.Contains(message, "timed out progressing")
		return progress
	case slices.ContainsFunc(r.Status.PauseConditions, argoPause.isInconclusive):
		return Unknown.Because("its analysis is inconclusive, so it is paused until it is promoted or aborted")
	case r.Status.Phase == "Paused" && r.awaitsPromotion():
		return Passive.Because("it is paused until it is promoted")
	case r.Status.Phase == "Paused":
		return Progress{State: Pending, Message: "it is in a timed pause", Pausing: true}
	case r.runningAnalysis() != "":
		return Pending.Because("analysis %s is still running", r.runningAnalysis())
	default:
		return Pending.Because("%s", cmp.Or(message, awaitingController.Message))
	}
}

func (p argoPause) isInconclusive() bool { return strings.HasPrefix(p.Reason, "Inconclusive") }

func (r argoRollout) runningAnalysis() string {
	canary, blueGreen := r.Status.Canary, r.Status.BlueGreen
	for _, analysis := range []argoAnalysis{canary.Step, blueGreen.Before, blueGreen.After, canary.Background} {
		if analysis.Name != "" && slices.Contains([]string{"", "Pending", "Running"}, analysis.Status) {
			return analysis.Name
		}
	}
	return ""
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
