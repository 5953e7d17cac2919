package scale

import (
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/autoscaling"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// sideEffects warns of what will undo or hurt a change of count.
func sideEffects(o observation, to int32, mode Mode) []reconcile.Finding {
	ref := o.target.Ref()
	findings := slices.Concat(autoscalerFindings(o, to, mode), budgetFindings(o, to))
	if owner, controlled := o.target.Controller(); controlled {
		findings = append(findings, reconcile.Warning(code.ControlledByOwner, ref,
			"%s controls it and decides its count", owner).
			WithCommand("kubectl deploy scale %s --replicas=%d", owner.Args(), to))
	}
	if mode != Restore {
		findings = append(findings, toolFindings(o.target, mode)...)
	}
	if loss, loses := volumeLoss(o, to); loses {
		findings = append(findings, loss)
	}
	return findings
}

// toolFindings warns of the tool that will apply the target's manifest again.
func toolFindings(target cluster.Object, mode Mode) []reconcile.Finding {
	tool, managed := reconcile.ManagingTool(target)
	if !managed {
		return nil
	}
	effect := "put the count back"
	if mode == Park {
		effect = "wake it"
	}
	finding := reconcile.Warning(tool.Code, target.Ref(), "%s will %s %s", tool.Name, effect, tool.When)
	// Once anyone else has set the count, nothing on the object says whether the manifest has one.
	if !slices.ContainsFunc(target.Appliers(), func(applier cluster.Applier) bool { return applier.OwnsReplicas }) {
		finding.Message += ", if its manifest sets a count"
	}
	return []reconcile.Finding{finding}
}

func (o observation) uncheckedAutoscalers() (findings []reconcile.Finding) {
	namespace := o.target.GetNamespace()
	if o.autoscalersErr != nil {
		findings = append(findings, reconcile.NotChecked(autoscaling.Horizontal.Ref(namespace, ""),
			"for autoscalers", o.autoscalersErr))
	}
	if o.scaledObjectsErr != nil {
		findings = append(findings, reconcile.NotChecked(autoscaling.ScaledObjects.Ref(namespace, ""),
			"for KEDA's autoscalers", o.scaledObjectsErr))
	}
	return findings
}

func autoscalerFindings(o observation, to int32, mode Mode) (findings []reconcile.Finding) {
	ref := o.target.Ref()
	if mode == Restore {
		return nil // Handing the count back to an autoscaler is the purpose.
	}
	findings = o.uncheckedAutoscalers()
	scaler, _ := o.scaledObject()
	if scaler.Exists() && mode != Park {
		findings = append(findings, scaledObjectFindings(ref, scaler, to)...)
	}
	for _, hpa := range o.autoscalers[o.key()] {
		lowest := ptr.Deref(hpa.MinReplicas, 1)
		finding := reconcile.Warning(code.Autoscaled, ref,
			"%s sets its count between %d and %d, and %s", hpa.Ref(), lowest, hpa.MaxReplicas,
			fateOf(to, lowest, hpa.MaxReplicas))
		keda := hpa.GetLabels()["scaledobject.keda.sh/name"]
		switch {
		case keda != "" && scaler.Exists():
			continue // KEDA made this autoscaler, and its ScaledObject has been reported.
		case keda != "":
			finding = finding.WithHint("it belongs to scaledobject/%s", keda)
		case to == 0 && lowest > 0:
			finding.Message = fmt.Sprintf(
				"%s sets its count between %d and %d, but stops at zero until the count is raised",
				hpa.Ref(), lowest, hpa.MaxReplicas)
		}
		findings = append(findings, finding)
	}
	return findings
}

// fateOf is certain only of a count outside an autoscaler's bounds. Within them, the load decides.
func fateOf(count, lowest, highest int32) string {
	if count < lowest || count > highest {
		return fmt.Sprint("will override ", count)
	}
	return fmt.Sprintf("may move it from %d", count)
}

// kedaBounds returns the counts that a ScaledObject can settle on, with KEDA's defaults.
func kedaBounds(scaler cluster.Object) (lowest, highest int32) {
	spec, _ := cluster.Decode[struct {
		Idle *int32 `json:"idleReplicaCount"`
		Min  int32  `json:"minReplicaCount"`
		Max  *int32 `json:"maxReplicaCount"`
	}](scaler, "spec")
	return ptr.Deref(spec.Idle, spec.Min), ptr.Deref(spec.Max, 100)
}

func scaledObjectFindings(target cluster.Ref, scaler cluster.Object, to int32) []reconcile.Finding {
	annotations := scaler.GetAnnotations()
	held, holds := annotations[kedaPause]
	switch {
	case holds && held != fmt.Sprint(to):
		return []reconcile.Finding{
			reconcile.Warning(code.Autoscaled, target,
				"%s is paused at %s, and may put that count back", scaler.Ref(), held),
		}
	case holds, annotations["autoscaling.keda.sh/paused"] == "true":
		return nil
	default:
		lowest, highest := kedaBounds(scaler)
		return []reconcile.Finding{
			reconcile.Warning(code.Autoscaled, target,
				"%s sets its count, and %s", scaler.Ref(), fateOf(to, lowest, highest)).
				WithHint("change the ScaledObject, or use --park, which pauses it"),
		}
	}
}

// budgetFindings warns of drains that the new count will block. A budget never blocks the scaling itself.
func budgetFindings(o observation, to int32) (findings []reconcile.Finding) {
	from := ptr.Deref(o.wanted, 0)
	labelsPath := append(workload.TemplatePath(o.target), "metadata", "labels")
	podLabels, _ := cluster.Decode[labels.Set](o.target, labelsPath...)
	if to >= from || len(podLabels) == 0 {
		return nil
	}
	if o.budgetsErr != nil {
		budgets := disruptionBudgets.Ref(o.target.GetNamespace(), "")
		return []reconcile.Finding{reconcile.NotChecked(budgets, "for disruption budgets", o.budgetsErr)}
	}
	for _, b := range o.budgets {
		if b.Spec.MinAvailable == nil || !b.selector.Matches(podLabels) {
			continue // maxUnavailable is rounded up, so it allows an eviction at any count.
		}
		remaining := int(max(b.Status.ExpectedPods-from, 0) + to)
		needed, err := intstr.GetScaledValueFromIntOrPercent(b.Spec.MinAvailable, remaining, true)
		if err == nil && needed > 0 && remaining <= needed {
			findings = append(findings, reconcile.Warning(code.NoDisruptionAllowed, o.target.Ref(),
				"poddisruptionbudget/%s wants %s available and will cover %d, so it will allow no eviction",
				b.Name, b.Spec.MinAvailable, remaining))
		}
	}
	return findings
}

func volumeLoss(o observation, to int32) (reconcile.Finding, bool) {
	if !o.target.Is(cluster.StatefulSets) || to >= *o.wanted {
		return reconcile.Finding{}, false
	}
	spec, _ := cluster.Decode[appsv1.StatefulSetSpec](o.target, "spec")
	policy := spec.PersistentVolumeClaimRetentionPolicy
	lost := len(spec.VolumeClaimTemplates) * int(*o.wanted-to)
	if lost <= 0 || policy == nil || policy.WhenScaled != appsv1.DeletePersistentVolumeClaimRetentionPolicyType {
		return reconcile.Finding{}, false
	}
	return reconcile.Warning(code.VolumesDeleted, o.target.Ref(),
		"its whenScaled policy is Delete, so %d of its volume claims will be deleted for good", lost), true
}
