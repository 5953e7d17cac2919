package status

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// judgedStates are those in which a workload's pods have something to tell.
var judgedStates = []workload.State{workload.Pending, workload.Failed, workload.Done}

// checkHealth says what keeps a workload's pods from running, if anything does, and how often they have restarted.
// A complete rollout is judged too, as a pod that crashes can be ready between its crashes.
func checkHealth(
	ctx context.Context, reads cluster.Reader, target cluster.Object, step rollout.Step, now time.Time,
) (findings []reconcile.Finding, restarts int32) {
	w, failure := rollout.ReadWorkload(ctx, reads, target)
	if failure != nil || !slices.Contains(judgedStates, step.Before) {
		return nil, 0
	}
	// The page does not wait, so it asks for no soak.
	limits := verdict.DefaultLimits
	limits.Soak = 0
	judgement := verdict.AtOneLook(ctx, reads, verdict.Rollout{Workload: w}, limits, now)
	if finding, unhealthy := healthFinding(target.Ref(), step.Before, judgement); unhealthy {
		findings = append(findings, finding.WithCommand("kubectl describe %s", target.Ref().Args()))
	}
	for _, pod := range judgement.NewPods {
		restarts += workload.Restarts(pod)
	}
	return findings, restarts
}

// healthFinding is an error only for what waiting cannot mend.
func healthFinding(ref cluster.Ref, before workload.State, judgement verdict.Judgement) (reconcile.Finding, bool) {
	// Any pod is not ready for a while after it starts.
	problems := slices.DeleteFunc(slices.Clone(judgement.Problems), func(problem workload.Problem) bool {
		return problem.Kind >= workload.NotReady && before != workload.Failed
	})
	if !judgement.Object.Exists() {
		return reconcile.Finding{}, false
	}
	reason := workload.WhyNotReady(judgement.Object, problems)
	message := judgement.Controller.Message + reason
	switch {
	case len(judgement.LostNodes) > 0 && judgement.State != workload.Failed:
		return reconcile.Warning(code.NodesLost, ref,
			"it has pods on %s, and those nodes are not ready", reconcile.Some(judgement.LostNodes)), true
	case before == workload.Failed:
		return reconcile.Error(code.RolloutFailed, ref, "%s", message), true
	case judgement.State == workload.Failed:
		return reconcile.Error(code.PodsFailing, ref, "%s; %s", judgement.Controller.Message, judgement.Message), true
	default:
		return reconcile.Warning(code.PodsFailing, ref, "%s", message), reason != "" && before == workload.Pending
	}
}

// podsFailing picks the finding about pods that waiting will not mend.
func podsFailing(finding reconcile.Finding) bool {
	return finding.Code == code.PodsFailing && finding.Severity == reconcile.SeverityError
}
