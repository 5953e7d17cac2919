package rollout

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// checkHealth says what keeps a workload's pods from running, if anything does.
// A complete rollout is checked too, as a pod that crashes can be ready between its crashes.
func checkHealth(
	ctx context.Context, reads cluster.Reader, target cluster.Object, last workload.Progress, now time.Time,
) []reconcile.Finding {
	if last.State != workload.Pending && last.State != workload.Failed && last.State != workload.Done {
		return nil
	}
	// Without the pods, the workload's own status still speaks.
	pods, _ := ReadPods(ctx, reads, workload.Workload{Object: target, Holder: target})
	finding, unhealthy := healthFinding(target, last, pods, now)
	if !unhealthy {
		return nil
	}
	return []reconcile.Finding{finding.WithCommand("kubectl describe %s", target.Ref().Args())}
}

// PodsFailing picks the finding about pods that waiting will not mend.
func PodsFailing(finding reconcile.Finding) bool {
	return finding.Code == code.PodsFailing && finding.Severity == reconcile.SeverityError
}

// healthFinding judges from one look, so only what waiting cannot mend is an error.
func healthFinding(
	target cluster.Object, last workload.Progress, pods []corev1.Pod, now time.Time,
) (reconcile.Finding, bool) {
	problems := workload.Problems(pods, nil)
	if last.State == workload.Failed {
		return reconcile.Error(code.RolloutFailed, target.Ref(), "%s%s", last.Message,
			workload.WhyNotReady(target, problems)), true
	}
	for _, problem := range problems {
		if problem.Kind == workload.InvalidImage {
			return reconcile.Error(code.PodsFailing, target.Ref(), "%s; %s", last.Message, problem), true
		}
	}
	if loops := workload.CrashLoops(pods, now); len(loops) > 0 {
		return reconcile.Error(code.PodsFailing, target.Ref(), "%s; %s", last.Message, loops[0]), true
	}
	// Any pod is not ready for a while after it starts.
	problems = slices.DeleteFunc(problems, func(problem workload.Problem) bool {
		return problem.Kind == workload.NotReady
	})
	reason := workload.WhyNotReady(target, problems)
	return reconcile.Warning(code.PodsFailing, target.Ref(), "%s%s", last.Message, reason), reason != "" &&
		last.State == workload.Pending
}
