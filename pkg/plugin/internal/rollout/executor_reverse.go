package rollout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// takeBack reverses the workloads that have not failed themselves, once all verdicts are in.
func (x *execution) takeBack(ctx context.Context) {
	if x.OnFailure == KeepFailed {
		return
	}
	known := x.knowledge()
	if stop := x.stopReason(); x.OnFailure == RollBackAll && stop != nil && stop.Verdict == verdict.Failed {
		cause := reconcile.Error(code.FailedElsewhere, cluster.Ref{}, "the run is taken back, as %s", stop.Reason)
		for _, batch := range x.writtenBatches() {
			x.emit(RollbackStarted{Batch: batch})
			concurrent.Each(x.itemsOf(batch), concurrent.Unlimited, func(_ int, it *item) {
				x.rollBack(ctx, it, known.fillIn(it, it.runMoves), &cause)
			})
		}
	}
	concurrent.Each(x.items, concurrent.Unlimited, func(_ int, it *item) { x.followBlame(ctx, it, known) })
}

// writtenBatches returns the steps that may still have a write of the run, by batch, the last first.
func (x *execution) writtenBatches() (batches []Batch) {
	for i, it := range x.items {
		if len(it.runMoves) == 0 {
			continue
		}
		at := slices.IndexFunc(batches, func(b Batch) bool { return b.Wave == it.Wave && b.Number == it.Batch })
		if at < 0 {
			at, batches = len(batches), append(batches, Batch{Wave: it.Wave, Number: it.Batch})
		}
		batches[at].Steps = append(batches[at].Steps, i)
	}
	slices.SortFunc(batches, func(a, b Batch) int { return cmp.Or(b.Wave-a.Wave, b.Number-a.Number) })
	return batches
}

// followBlame takes back a workload that no pod has tried, if its image has failed anywhere else.
func (x *execution) followBlame(ctx context.Context, it *item, known knowledge) {
	if !it.isUntried() {
		return
	}
	moves := it.MovesToRollBack(it.write)
	for _, move := range moves {
		if other, found := known.blamed[imageKey(move.To)]; found {
			x.rollBack(ctx, it, known.fillIn(it, moves), new(reconcile.Error(code.FailedElsewhere, it.Target,
				"the image of container %s has failed in %s", move.Container, other.seenFrom(it.Context))))
			return
		}
	}
	for _, move := range moves {
		if other, found := known.undecided[imageKey(move.To)]; found {
			x.emit(FindingMade{About: it.about, Finding: reconcile.Warning(code.RollbackOwed, it.Target,
				"a rollback is still owed if its image fails in %s", other.seenFrom(it.Context)).WithHint(runAgain)})
			return
		}
	}
}

// isUntried picks a workload whose pods cannot say anything about its image, such as a CronJob.
func (it *item) isUntried() bool {
	if it.phase != Judged {
		return !it.TriesImages
	}
	return it.judgement.Verdict == "" && len(it.judgement.NewPods) == 0
}

// knowledge is what all the workloads of a run, in every context, have shown about images.
type knowledge struct {
	// blamed and undecided name a workload in which an image has failed, or was not seen through. See imageKey.
	blamed, undecided map[string]place
	// moves holds, by context, those that can say what a tag named.
	moves map[string][]record.Move
}

type place struct {
	context string
	target  cluster.Ref
}

func (p place) seenFrom(context string) string {
	if p.context == context {
		return p.target.String()
	}
	return fmt.Sprintf("%s in context %s", p.target, p.context)
}

func imageKey(name string) string { return cmp.Or(image.DigestOf(name), name) }

func (x *execution) knowledge() knowledge {
	k := knowledge{blamed: map[string]place{}, undecided: map[string]place{}, moves: map[string][]record.Move{}}
	for _, it := range slices.Backward(x.items) {
		here, moves := place{it.Context, it.Target}, it.MovesToRollBack(it.write)
		for _, name := range it.blamed {
			k.blamed[imageKey(name)] = here
		}
		for _, move := range moves {
			if notSeenThrough(it.judgement) {
				k.undecided[imageKey(move.To)] = here
			}
		}
		for _, move := range slices.Concat(moves, it.runMoves, it.Past.RolledBack) {
			if len(move.Back.Ran) > 0 {
				k.moves[it.Context] = append(k.moves[it.Context], move)
			}
		}
	}
	return k
}

// notSeenThrough picks a rollout that a later run could still find to have failed.
func notSeenThrough(j verdict.Judgement) bool {
	return j.Verdict == verdict.Unknown && j.State != workload.Superseded && j.State != workload.Failed
}

// fillIn adds to an item's moves the blame and the digests that others know of. Its own cluster's come first.
func (k knowledge) fillIn(it *item, moves []record.Move) []record.Move {
	moves = slices.Clone(moves)
	for i := range moves {
		_, moves[i].Blamed = k.blamed[imageKey(moves[i].To)]
		moves[i] = WithWhatRan(moves[i], k.moves[it.Context])
		for _, context := range slices.Sorted(maps.Keys(k.moves)) {
			moves[i] = WithWhatRan(moves[i], k.moves[context])
		}
	}
	return moves
}

// rollBack reverses moves, and waits for the earlier images to run. cause is nil if the workload itself has failed.
func (x *execution) rollBack(ctx context.Context, it *item, moves []record.Move, cause *reconcile.Finding) {
	plan := func(ctx context.Context, reads cluster.Reader, w workload.Workload) reconcile.Plan[Data] {
		step := Step{Target: it.Target, Revision: workload.LatestVersion(w.Object)}
		if w.GetUID() == it.UID {
			images := x.options.Registry(ctx, reads, w)
			step.Resolution = Reverse(ctx, images, w, record.Read(ctx, reads, w), rollbackOf(w, moves))
		}
		pending := it.site.observeForWrite(ctx, reads, w, planRollback(step), reconcile.NoDryRun)
		if it.write != nil {
			pending.memory, _ = pending.memory.WithVerdict(*it.write)
		}
		return planWrite(pending)
	}
	result := it.site.applyToLive(ctx, it.workload.Object, plan)
	x.emit(RollbackApplied{About: it.about, Result: result, Cause: cause})
	if result.Data.planned() && result.Outcome != reconcile.Failed {
		it.runMoves = nil
	}
	if len(result.Applied) == 0 {
		return
	}
	it.phase, it.judge, it.Past.RolledBack = Reversed, nil, slices.Concat(it.Past.RolledBack, moves)
	it.adopt(result)
	judge := verdict.New(x.rolloutOf(it), x.Limits)
	x.await(ctx, it, judge, judge.Condition(x.options.Now()))
	it.noteVerdict(it.judgement.Verdict, nil)
	judged := RollbackJudged{About: it.about, Judgement: it.judgement, Cleared: it.clearImagesThatFailAlike()}
	judged.Finished = it.judgement.State.AtRest() && !it.leavesUndoneImage()
	x.emit(judged)
}

// clearImagesThatFailAlike takes the blame off each image whose container crashes just the same after its rollback.
func (it *item) clearImagesThatFailAlike() (containers []string) {
	if it.judgement.Verdict != verdict.Failed {
		return nil
	}
	for i, move := range it.write.Moves {
		crashes := slices.ContainsFunc(it.judgement.Problems, func(problem workload.Problem) bool {
			return problem.Container == move.Container && problem.Kind == workload.Crashing &&
				image.SameInPod(move.To, problem.Image)
		})
		// A tag without a digest may be the very image that failed.
		if crashes && move.Rejected && (image.DigestOf(move.To) != "" || !sameTag(move.From, move.To)) {
			it.write.Moves[i].Rejected = false
			it.blamed = slices.DeleteFunc(slices.Clone(it.blamed), func(name string) bool { return name == move.From })
			containers = append(containers, move.Container)
		}
	}
	return containers
}

func sameTag(a, b string) bool {
	first, _ := image.Parse(a)
	second, _ := image.Parse(b)
	return first.FollowedTag() == second.FollowedTag()
}

// planRollback completes the step of a rollback. What cannot go back is a warning, as the workload has failed already.
func planRollback(step Step) Step {
	var refusals []reconcile.Finding
	if step.Reversal != nil {
		refusals = step.Reversal.Refusals
	}
	for _, refusal := range refusals {
		step.Add(reconcile.Warning(code.NotRolledBack, step.Target, "%s", refusal.Message))
	}
	switch {
	case step.HasMoves():
		step.Action = Write
	case len(refusals) > 0:
		step.decline(step.Findings[0])
	default:
		step.decline(reconcile.Warning(code.NotRolledBack, step.Target, "there is no other image to go back to"))
	}
	return step
}
