package rollout

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// planUndo is planMoves for moves that take back a run.
func planUndo(p Plan, o observation, options Options) Plan {
	p.Data.undoing = true
	p = planMoves(p, o, options)
	if len(p.Changes) > 0 {
		p.Data.goingBack = true
		p.Unfinished = options.Wait
		if !options.Wait {
			p.Add(blockedPodWarnings(o)...)
		}
	}
	if len(o.Undo.Refusals) > 0 && p.Declined != reconcile.Failed {
		p.Add(o.Undo.Refusals...)
		p.Declined, p.Message = reconcile.Failed, o.Undo.Refusals[0].Message
	}
	return p
}

// blockedPodWarnings is for a StatefulSet, whose controller never replaces a pod that is not ready.
func blockedPodWarnings(o observation) (findings []reconcile.Finding) {
	for _, pod := range o.pods {
		if o.workload.Is(cluster.StatefulSets) && !workload.PodReady(pod) {
			findings = append(findings, reconcile.Warning(code.StuckPod, o.workload.Ref(),
				"pod %s is not ready, and its controller will not replace it until it is", pod.Name).
				WithHint("run the command again with --wait, which deletes that pod"))
		}
	}
	return findings
}
