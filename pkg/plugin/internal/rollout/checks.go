package rollout

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// planChecks gives a step the checks that its rollout is to pass. A way back never has any, as they could hold it up.
func planChecks(step Step, w workload.Workload, options Options) Step {
	onTrial := step.Past.OnTrial
	goesBack := step.Reversal != nil || onTrial != nil && onTrial.TakesBack()
	hasPassed := onTrial != nil && onTrial.Verdict == verdict.Passed && len(onTrial.SkippedChecks) == 0
	// --watch judges a rollout at every pass for an hour, and would repeat its checks as often.
	if step.Action == NoAction || goesBack || options.Inspect || hasPassed && options.Wait == WaitForOwn {
		return step
	}
	chosen, findings := options.Checks.For(w)
	step.Findings = slices.Concat(step.Findings, findings)
	if failure, invalid := reconcile.FirstError(findings); invalid {
		return step.withoutChecks(failure)
	}
	step.Checks = chosen
	switch {
	case options.Wait == NoWait:
		step.Add(check.LeftOut(chosen.Checks, "this run does not wait")...)
		step.Checks.Checks = nil
	case hasPassed:
		step.Checks.Checks, _ = check.Split(chosen.Checks, check.Kind.Repeats)
	case onTrial != nil:
		step.ChecksFailedBefore = onTrial.ChecksFailedBefore
	}
	if failure, found := options.Checks.Unrunnable(step.Target, step.Checks.Checks); found {
		return step.withoutChecks(failure)
	}
	return step
}

// withoutChecks fails a step whose checks cannot run. Its pods alone could pass a rollout that those would fail.
func (s Step) withoutChecks(failure reconcile.Finding) Step {
	s.decline(failure)
	s.Checks = check.Chosen{}
	return s
}

// tryChecks tries the checks of each step that is to be written on its old pods.
func (s *site) tryChecks(ctx context.Context, reads cluster.Reader, drafts []*draft) {
	concurrent.Each(drafts, s.options.Concurrency, func(_ int, d *draft) {
		if d.Action != Write || len(d.Checks.Checks) == 0 {
			return
		}
		pods, err := ReadPods(ctx, reads, d.workload)
		if err != nil {
			d.decline(reconcile.Error(code.CheckBroken, d.Target, "its checks need its pods: %s", cluster.Explain(err)))
			return
		}
		old := check.SubjectOf(d.Target, pods, s.options.Now())
		trial := check.Try(ctx, s.Measurer, reads, d.Checks.Checks, old)
		d.ChecksFailedBefore = trial.Failing
		d.Add(trial.Findings...)
		if failure, broken := reconcile.FirstError(trial.Findings); broken {
			d.decline(failure)
		}
	})
}

// checksOf returns the checks of an item's rollout, which measure until ctx ends.
func (x *execution) checksOf(ctx context.Context, it *item) verdict.Checks {
	monitor := check.NewMonitor(ctx, it.site.Measurer, it.Target, it.Checks.Checks, x.Soak)
	return verdict.Checks{Monitor: monitor, FailedBefore: it.ChecksFailedBefore}
}
