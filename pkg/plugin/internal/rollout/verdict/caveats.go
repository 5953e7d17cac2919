package verdict

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Caveats says what a complete rollout does not prove.
func (o Observation) Caveats() (findings []reconcile.Finding) {
	ref := o.Object.Ref()
	if o.PodsErr != nil {
		findings = append(findings, reconcile.NotChecked(ref, "that its pods stay up", o.PodsErr).
			WithHint("its own status was used instead"))
	} else if o.ByStatus {
		findings = append(findings, reconcile.Note(code.NotChecked, ref,
			"could not find all its new pods, so its own status was used instead"))
	}
	if len(o.LostNodes) > 0 {
		findings = append(findings, reconcile.Warning(code.NodesLost, ref,
			"its pods on %s were not judged, as those nodes are not ready", reconcile.Some(o.LostNodes)))
	}
	if o.Degraded != "" {
		findings = append(findings, reconcile.Warning(code.PodsFailing, ref,
			"it serves, but is short of pods: %s", o.Degraded))
	}
	if revision, idle := workload.RevisionWithoutTraffic(o.Object); idle {
		findings = append(findings, reconcile.Warning(code.NoTraffic, ref,
			"its newest revision, %s, is ready but gets no traffic", revision).WithHint("see spec.traffic"))
	}
	return findings
}
