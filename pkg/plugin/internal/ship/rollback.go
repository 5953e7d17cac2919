package ship

import (
	"context"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// rollBack undoes a failed rollout, and then waits for the old images to run. The result stays a failure.
func (f followUp) rollBack() step {
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
		live, failure := readWorkload(ctx, reads, target)
		if failure != nil {
			return Plan{}.Fail(*failure)
		}
		return planRollback(live, f.started, f.result.Data.reverts)
	}
	return run.Apply[Data]{Object: f.started.Object, Plan: planner, Then: f.afterRollback}
}

func (f followUp) afterRollback(rollback Result) step {
	result := f.result
	if rollback.Outcome != reconcile.Changed {
		result.Message += "; not rolled back: " + rollback.Message
		return nil
	}
	result.Data.RolledBack = true
	result.Data.Revision = rollback.Data.Revision
	result.Message += "; rolled back"
	restored, err := writtenBy(rollback)
	if err != nil {
		result.Add(reconcile.Failure(result.Target, err))
		return nil
	}
	awaitOldImages := f.awaitRollout(restored, true, func(progress workload.Progress) step {
		if progress.State != workload.Done {
			result.Add(reconcile.Warning(code.RollbackUnfinished, result.Target,
				"the old images are written back, but not yet running: %s", progress.Message))
		}
		return nil
	})
	if restored.Is(cluster.StatefulSets) {
		return f.deleteStuckPods(restored, awaitOldImages)
	}
	return awaitOldImages
}

// deleteStuckPods frees a StatefulSet, which waits for a broken pod to be ready before it replaces it.
func (f followUp) deleteStuckPods(restored workload.Workload, next step) step {
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
		pods, err := reads.List(ctx, workload.PodQuery(target, restored.PodSelector()))
		if err != nil {
			unchecked := reconcile.NotChecked(target.Ref(), "for pods stuck on the failed image", err)
			return Plan{}.Skip(unchecked.As(reconcile.SeverityWarning))
		}
		return planStuckPods(target, f.started, pods)
	}
	// Until the controller has seen the old template, it would make the broken pod again.
	observed := func(now wait.Snapshot) workload.Progress {
		if workload.StatusIsStale(now.Object, true) {
			return workload.Pending.Because("waiting for the controller to see the rollback")
		}
		return workload.Progress{State: workload.Done}
	}
	return run.Wait[Data]{
		Condition: wait.Condition{Object: restored.Object, Judge: observed},
		Then: func(progress workload.Progress) step {
			if progress.State != workload.Done {
				return next
			}
			return run.Apply[Data]{Object: restored.Object, Plan: planner, Then: func(Result) step { return next }}
		},
	}
}
