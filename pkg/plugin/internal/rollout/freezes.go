package rollout

import (
	"context"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/freeze"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// planFreeze keeps a step from starting a rollout in a frozen namespace.
func planFreeze(step Step, status freeze.Status, options Options) Step {
	switch {
	case step.Action != Write || status.Finding == nil:
	case options.IgnoreFreeze && status.Stops():
		step.IgnoresFreeze = true
		step.Add(reconcile.Warning(code.FreezeIgnored, cluster.Ref{}, "going on although %s", status.Finding.Message))
	case !status.Stops():
		step.Add(*status.Finding)
	default:
		step.Freeze, step.FirstSeen = status.Freeze, nil
		step.decline(frozenFinding(status, options))
	}
	return step
}

// frozenFinding is no failure under --watch, which ships once the freeze has ended.
func frozenFinding(status freeze.Status, options Options) reconcile.Finding {
	switch finding := *status.Finding; {
	case finding.Code != code.Frozen:
		return finding
	case options.Watching:
		return finding.As(reconcile.SeverityWarning)
	default:
		return finding.WithHint("if this cannot wait, pass --ignore-freeze and a --reason")
	}
}

// lookForFreezes asks again for the items that a batch is to write, as a freeze may have begun since the plan.
// The function that it returns waits for the answers, and stops the run at a freeze.
func (x *execution) lookForFreezes(ctx context.Context, batch Batch) (obey func()) {
	var asking sync.WaitGroup
	items := x.itemsOf(batch)
	statuses, finders := make([]freeze.Status, len(items)), map[*site]freeze.Finder{}
	for i, it := range items {
		if it.Action != Write || it.site.Freezes == nil || x.dryRun != reconcile.NoDryRun {
			continue
		}
		finder, made := finders[it.site]
		if !made {
			finder = freeze.Finder{Reads: it.site.newReader(), AllNamespaces: it.site.Freezes.AllNamespaces}
			finders[it.site] = finder
		}
		namespace := it.Target.Namespace
		asking.Go(func() { statuses[i] = finder.Status(ctx, namespace, x.options.Now()) })
	}
	return func() {
		asking.Wait()
		for i, it := range items {
			if statuses[i].Stops() && ctx.Err() == nil {
				x.obeyFreeze(it, statuses[i])
			}
		}
	}
}

func (x *execution) obeyFreeze(it *item, status freeze.Status) {
	if x.options.IgnoreFreeze {
		it.Step = planFreeze(it.Step, status, x.options)
		return
	}
	x.emit(FindingMade{About: it.about, Finding: frozenFinding(status, x.options)})
	it.heldBack = &Stop{Verdict: verdict.Unknown, Reason: status.Finding.Message}
	if !x.options.Watching {
		x.halt(it.heldBack)
	}
}
