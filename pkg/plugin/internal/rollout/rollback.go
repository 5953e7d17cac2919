package rollout

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// rollBack undoes a failed rollout, and then waits for the old images to run. The result stays a failure.
func (f followUp) rollBack(failed workload.Workload) step {
	data := &f.result.Data
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
		live, failure := ReadWorkload(ctx, reads, target)
		if failure != nil {
			return Plan{}.Fail(*failure)
		}
		r := rollback{
			failed:     failed,
			live:       live,
			moves:      data.moves,
			restored:   map[string]lookup.Restored{},
			containers: data.Containers,
			run:        signed(ctx, reads, data.run),
			now:        f.Now(),
		}
		images := f.Registry(ctx, reads, live)
		for _, move := range data.moves {
			r.restored[move.Container] = lookup.Restore(ctx, images, move.Back)
		}
		return planRollback(r)
	}
	return run.Apply[Data]{Object: failed.Object, Plan: planner, Then: f.afterRollback}
}

func (f followUp) afterRollback(outcome Result) step {
	result := f.result
	if outcome.Outcome != reconcile.Changed {
		result.Message += "; not rolled back: " + outcome.Message
		declined := slices.ContainsFunc(outcome.Findings, func(f reconcile.Finding) bool {
			return f.Code == code.NotRolledBack
		})
		if !declined {
			result.Add(reconcile.Warning(code.RollbackOwed, result.Target,
				"its rollout has failed, and the rollback is still owed").WithHint(runAgain))
		}
		return nil
	}
	result.Data.RolledBack = true
	result.Data.Run = result.Data.run.ID
	result.WillRepeat = !slices.ContainsFunc(result.Data.Containers, func(c Container) bool { return c.Blamed })
	result.Data.Revision = outcome.Data.Revision
	result.Message += "; rolled back"
	for i, c := range result.Data.Containers {
		for _, move := range outcome.Data.moves {
			if move.Container == c.Name {
				result.Data.Containers[i].Restored = move.To
			}
		}
	}
	written, err := writtenBy(outcome)
	if err != nil {
		result.Add(reconcile.Failure(result.Target, err))
		return nil
	}
	judge := verdict.New(verdict.Rollout{Workload: written, JustWritten: true, Own: true, Back: true}, f.Limits)
	return f.await(judge, func(progress workload.Progress) step {
		if progress.State != workload.Done && progress.State != workload.Passive {
			result.Add(reconcile.Warning(code.RollbackUnfinished, result.Target,
				"the old images are written back, but not yet running: %s", progress.Message).WithHint(runAgain))
		}
		return nil
	})
}

// followOthersBack takes back a workload that no pod has tried, if another's pods have got its image rejected.
func (f followUp) followOthersBack(others []Result) step {
	data := &f.result.Data
	takenBack := false
	for i, move := range data.moves {
		other, found := rejecterOf(move.To, others)
		if !found {
			f.noteMissingVerdict(move, others)
			continue
		}
		takenBack = true
		data.moves[i] = WithWhatRan(move, slices.Concat(other.Data.moves, other.Data.takenBack))
		for j := range data.Containers {
			data.Containers[j].Blamed = data.Containers[j].Blamed || data.Containers[j].Name == move.Container
		}
		f.result.Fail(reconcile.Error(code.FailedElsewhere, f.result.Target,
			"the image of container %s has failed in %s", move.Container, other.Target))
	}
	if !takenBack {
		return nil
	}
	f.result.Findings = slices.DeleteFunc(f.result.Findings, func(f reconcile.Finding) bool {
		return f.Code == code.NotWaiting
	})
	return f.rollBack(f.judge.Workload)
}

// WithWhatRan completes the move of a workload that had no pods, and so has only a tag to go back to.
// Another workload that made the same move knows what that tag named.
func WithWhatRan(move record.Move, others []record.Move) record.Move {
	for _, known := range others {
		if len(move.Back.Ran) == 0 && known.Back.Image == move.Back.Image && image.Same(known.To, move.To) {
			move.Back = known.Back
		}
	}
	return move
}

// noteMissingVerdict warns if the workloads that could have shown an image to be bad were not seen through.
func (f followUp) noteMissingVerdict(move record.Move, others []Result) {
	for _, other := range others {
		undecided := other.Data.Rollout == workload.Interrupted || other.Data.Rollout == workload.Unknown
		sameImage := func(theirs record.Move) bool { return image.Same(theirs.To, move.To) }
		if undecided && slices.ContainsFunc(other.Data.moves, sameImage) {
			f.result.Add(reconcile.Warning(code.RollbackOwed, f.result.Target,
				"a rollback is still owed if its image fails in %s", other.Target).WithHint(runAgain))
			return
		}
	}
}

// rejecterOf finds a workload in which an image has been blamed, in this run or in an earlier one.
func rejecterOf(candidate string, results []Result) (Result, bool) {
	for _, result := range results {
		for _, c := range result.Data.Containers {
			// An undo rejects an image too, but is no evidence against it.
			failed := c.Blamed || c.State == Rejected && !result.Data.undone
			// A container whose look-up failed has no Latest, and was judged on the image that it has.
			if failed && image.Same(cmp.Or(c.Latest, c.Current), candidate) {
				return result, true
			}
		}
	}
	return Result{}, false
}
