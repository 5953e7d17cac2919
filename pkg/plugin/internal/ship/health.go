package ship

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// checkHealth says what keeps a workload's pods from running, if anything does.
func checkHealth(
	ctx context.Context, reads cluster.Reader, target cluster.Object, last workload.Progress,
) []reconcile.Finding {
	if last.State != workload.Pending && last.State != workload.Failed {
		return nil
	}
	// Without the pods, the workload's own status still speaks.
	pods, _ := ReadPods(ctx, reads, workload.Workload{Object: target, Holder: target})
	finding, unhealthy := healthFinding(target, last, pods)
	if !unhealthy {
		return nil
	}
	return []reconcile.Finding{finding.WithHint("kubectl describe %s", target.Ref().Args())}
}

// PodsFailing picks the finding about pods that waiting will not mend.
func PodsFailing(finding reconcile.Finding) bool {
	return finding.Code == code.PodsFailing && finding.Severity == reconcile.SeverityError
}

// healthFinding judges from one look, so only what waiting cannot mend is an error.
func healthFinding(target cluster.Object, last workload.Progress, pods []corev1.Pod) (reconcile.Finding, bool) {
	reason := workload.WhyNotReady(target, pods)
	if last.State == workload.Failed {
		return reconcile.Error(code.RolloutFailed, target.Ref(), "%s%s", last.Message, reason), true
	}
	for _, pod := range pods {
		for _, problem := range workload.Problems(pod, nil) {
			if problem.Certain {
				return reconcile.Error(code.PodsFailing, target.Ref(), "%s; %s", last.Message, problem), true
			}
		}
	}
	return reconcile.Warning(code.PodsFailing, target.Ref(), "%s%s", last.Message, reason), reason != ""
}
