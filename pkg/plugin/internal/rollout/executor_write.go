package rollout

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// storeMetadata makes the writes that start no rollout, such as when an image was first seen.
// They are made whether or not the run goes on.
func (x *execution) storeMetadata(ctx context.Context) {
	x.each(x.items, func(it *item) {
		if it.Action != Write && len(it.Containers) > 0 {
			x.apply(ctx, it, it.site.reads, cluster.Target{Object: it.workload.Object})
		}
	})
}

// readTargets returns the workloads to write to. If images were tried first, hours may have passed since the plan.
func (x *execution) readTargets(ctx context.Context, s *site, items []*item) (cluster.Reader, []cluster.Target) {
	targets := make([]cluster.Target, len(items))
	for i, it := range items {
		targets[i].Object = it.workload.Object
	}
	writes := slices.ContainsFunc(items, func(it *item) bool { return it.Action == Write })
	if !x.options.keepsImages() || !writes || x.dryRun != reconcile.NoDryRun {
		return s.reads, targets
	}
	targets = s.Cluster.Reread(ctx, targets)
	return s.Cluster.NewReader(cluster.NewScope(targets, RelatedQueries)), targets
}

// apply has the engine make the changes of an item's step.
func (x *execution) apply(ctx context.Context, it *item, reads cluster.Reader, target cluster.Target) {
	result := it.site.write(ctx, reads, target, it.Step, x.dryRun)
	if result.Outcome == reconcile.Skipped && !result.Data.planned() {
		x.mayContinue(ctx) // It was interrupted before any change.
		return
	}
	x.emit(StepApplied{About: it.about, Result: result})
	failure, failed := reconcile.FirstError(slices.DeleteFunc(slices.Clone(result.Findings),
		func(finding reconcile.Finding) bool { return slices.Contains(it.Findings, finding) }))
	if failed {
		x.stopAt(it, verdictOfWrite(target, failure), "has failed")
	}
	if it.Action != Write {
		return
	}
	if result.Data.planned() {
		it.Step = result.Data.Step // It may have been brought up to date.
	}
	written := it.Action == Write && len(result.Applied) > 0
	if written || reconcile.InDoubt(result.Findings) {
		inherited := func(move record.Move) bool { return move.Inherited }
		it.runMoves = slices.Concat(it.runMoves, slices.DeleteFunc(slices.Clone(result.Data.write.Moves), inherited))
	}
	switch {
	case written:
		it.phase = Written
	case failed:
		it.phase = WriteFailed
	default:
		it.write, it.workload = it.Past.OnTrial, result.Data.workload
	}
	if written && x.judges() {
		it.adopt(result)
	}
	if failed {
		it.Action = NoAction // There is no rollout to wait for.
	}
}

// adopt has the item follow the rollout that a write has begun.
func (it *item) adopt(result Result) {
	before, holder := result.Data.workload, result.Applied[0].After
	object := holder
	if before.RefersToTemplate() {
		object = before.Object
	}
	it.workload = workload.Workload{Object: object, Holder: holder}
	if written, err := workload.Read(object, holder); err == nil {
		it.workload = written
	}
	it.write = nil
	if len(result.Data.write.Moves) > 0 {
		it.write = &result.Data.write
	}
}

// verdictOfWrite tells a write that cannot be made from one that got no answer, or whose target was not read.
func verdictOfWrite(target cluster.Target, failure reconcile.Finding) verdict.Verdict {
	if target.Err != nil {
		return verdict.Unknown
	}
	switch failure.Code {
	case code.Forbidden, code.Invalid, code.NotFound, code.WriteDropped, code.ChangedSince, code.RolloutInProgress:
		return verdict.Failed
	default:
		return verdict.Unknown
	}
}
