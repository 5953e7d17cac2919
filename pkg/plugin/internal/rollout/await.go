package rollout

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// await waits for a judge's verdict, and on the way deletes any pod that blocks a StatefulSet.
func (f followUp) await(judge *verdict.Judge, then func(workload.Progress) step) step {
	waiting := run.Wait[Data]{Condition: judge.Condition(f.Now())}
	waiting.Then = func(progress workload.Progress) step {
		if progress.State == workload.Blocked {
			return f.deleteBlockingPods(judge.Workload, judge.Last().Blocking, waiting)
		}
		return then(progress)
	}
	return waiting
}

func (f followUp) deleteBlockingPods(written workload.Workload, due []types.UID, next step) step {
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
		pods, err := reads.List(ctx, workload.PodQuery(target, written.PodSelector()))
		if err != nil {
			unchecked := reconcile.NotChecked(target.Ref(), "for pods that hold up its rollout", err)
			return Plan{}.Skip(unchecked.As(reconcile.SeverityWarning))
		}
		pods = slices.DeleteFunc(pods, func(pod cluster.Object) bool { return !slices.Contains(due, pod.GetUID()) })
		return planBlockingPods(target, written, pods)
	}
	return run.Apply[Data]{Object: written.Object, Plan: planner, Then: func(deletes Result) step {
		for _, deleted := range deletes.Applied {
			f.result.Add(reconcile.Note(code.DeletedBlockingPod, written.Ref(),
				"deleted %s, which was broken and which its controller would never have replaced",
				deleted.Object.Ref()))
			if f.result.Outcome != reconcile.Failed {
				f.result.Outcome = reconcile.Changed
			}
		}
		return next
	}}
}
