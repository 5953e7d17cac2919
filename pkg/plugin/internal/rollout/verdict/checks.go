package verdict

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
)

// Checks are further observations, which a rollout must pass too.
type Checks struct {
	// Monitor is nil if there are none.
	Monitor *check.Monitor
	// FailedBefore are the names of those that the pods of the earlier template were failing.
	FailedBefore []string
	// Baseline are pods of the earlier template that are not the workload's own, as a canary has.
	Baseline []corev1.Pod
}

// WithChecks adds checks to what the Judge asks for.
func (j *Judge) WithChecks(checks Checks) *Judge {
	j.checks = checks
	return j
}

// look says how the rollout stands at one moment.
func (j *Judge) look(now wait.Snapshot) workload.Progress {
	progress := j.lookAtPods(now)
	underWay := progress.State == workload.Pending && !progress.Unobserved
	hasRun := progress.State == workload.Done || progress.State == workload.Passive && len(j.last.NewPods) > 0
	if j.checks.Monitor == nil || !underWay && !hasRun {
		return progress
	}
	old := slices.Concat(j.last.OldPods, j.checks.Baseline)
	view := check.View{Now: now.Now, NewPods: j.last.NewPods, OldPods: old, Soaked: hasRun}
	j.checkResults = j.checks.Monitor.Look(view)
	switch worst := check.Worst(j.checkResults); {
	case worst.Outcome == check.Failed:
		failure := workload.Failed.Because("%s", worst)
		failure.Condemned = true
		return failure
	case worst.Outcome == check.Unknown && hasRun:
		// Like pods that are only soaking, checks get one more soak's length when the time is up.
		return workload.Progress{State: workload.Pending, Message: worst.String(), Soaking: true}
	default:
		return progress
	}
}

// checksAreOpen picks a wait that has come to rest before its checks have passed, as in a timed pause.
func (j *Judge) checksAreOpen() bool {
	return len(j.checkResults) > 0 && check.Worst(j.checkResults).Outcome != check.Passed
}

func (j Judgement) hasFailedCheck() bool {
	return len(j.Checks) > 0 && check.Worst(j.Checks).Outcome == check.Failed
}

// whyChecksAreFutile is for checks that the earlier template would fail just the same.
func (j *Judge) whyChecksAreFutile() (reason string) {
	for _, result := range j.checkResults {
		if result.Outcome != check.Failed {
			continue
		}
		if !result.FailsOnOldPods && !slices.Contains(j.checks.FailedBefore, result.Name) {
			return ""
		}
		reason = fmt.Sprintf("check %s fails with the earlier image too", result.Name)
	}
	return reason
}

// FailureCode is that of the finding for a rollout that has failed.
func (j Judgement) FailureCode() code.Code {
	if j.hasFailedCheck() {
		return code.CheckFailed
	}
	return code.RolloutFailed
}

// Evidence gathers what shows why a rollout has not passed: that of its checks if they decided, or else of its pods.
func (j Judgement) Evidence(ctx context.Context, reads cluster.Reader, logLines int) []reconcile.Evidence {
	if j.hasFailedCheck() || len(j.Checks) > 0 && j.Controller.State.AtRest() && len(j.Problems) == 0 {
		return check.Evidence(j.Checks)
	}
	if !j.Object.Exists() {
		return nil
	}
	return evidence.Collect(ctx, reads, j.Object, slices.Concat(j.Suspects, j.Problems), logLines)
}
