package rollout

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// Examine adds to an inspection what keeps the workload's pods from running, in place of the bare word that they do not.
func Examine(ctx context.Context, reads *cluster.Reader, target cluster.Object, result *Result) {
	last := result.Details.last
	if last.State != workload.Pending && last.State != workload.Failed {
		return
	}
	var pods []corev1.Pod
	if selector := workload.PodSelector(target); selector != nil {
		// Without the pods, the workload's own status still speaks.
		pods, _ = readPods(ctx, reads, target, selector)
	}
	if finding, ails := ailment(target, last, pods); ails {
		result.Findings = slices.DeleteFunc(result.Findings, func(f reconcile.Finding) bool { return f.Code == code.LastRolloutUnfinished })
		result.Add(finding.WithHint("kubectl describe %s", target.Ref().Args()))
	}
}

// PodsFailing picks the finding of Examine about pods that waiting will not mend.
func PodsFailing(finding reconcile.Finding) bool {
	return finding.Code == code.PodsFailing && finding.Severity == reconcile.SeverityError
}

// ailment judges from one look, so only what waiting cannot mend is an error.
func ailment(target cluster.Object, last workload.Progress, pods []corev1.Pod) (reconcile.Finding, bool) {
	holdup := workload.Holdup(target, pods)
	if last.State == workload.Failed {
		return reconcile.Error(code.RolloutFailed, target.Ref(), "%s%s", last.Message, holdup), true
	}
	for _, pod := range pods {
		for _, trouble := range workload.Troubles(pod, nil) {
			if trouble.Certain {
				return reconcile.Error(code.PodsFailing, target.Ref(), "%s; %s", last.Message, trouble), true
			}
		}
	}
	return reconcile.Warning(code.PodsFailing, target.Ref(), "%s%s", last.Message, holdup), holdup != ""
}
