package rollout

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// rolloutOf says what the judge of an item is to ask for.
func (x *execution) rolloutOf(it *item) verdict.Rollout {
	r := verdict.Rollout{Workload: it.workload, JustWritten: it.phase != Planned}
	r.Images, r.Changed, r.FailedBefore = map[string]string{}, sets.New[string](), sets.New[string]()
	for _, move := range it.MovesToRollBack(it.write) {
		r.Changed.Insert(move.Container)
		if move.FailedBefore {
			r.FailedBefore.Insert(move.Container)
		}
	}
	for _, c := range it.workload.Containers {
		if x.mustKeep(it, c.Name) {
			r.Images[c.Name] = c.Image
		}
	}
	if it.write != nil {
		r.Earlier = it.write.Verdict
	}
	unproven := (r.JustWritten || it.write != nil) && r.Earlier != verdict.Passed
	if unproven || it.AlreadyUpdated {
		r.Standard = verdict.EveryPod
	}
	switch {
	case unproven && it.write != nil && it.write.TakesBack():
		r.Blockers = verdict.DeleteBlockers
	case unproven:
		r.Blockers = verdict.DeleteHopelessBlockers
	}
	return r
}

// mustKeep reports whether a rollout is superseded if someone gives a container another image.
func (x *execution) mustKeep(it *item, container string) bool {
	moved := it.write != nil && slices.ContainsFunc(it.write.Moves, func(move record.Move) bool {
		return move.Container == container && !move.Inherited
	})
	switch {
	case it.phase != Planned:
		return moved || it.write == nil
	case x.Staged && !it.AlreadyUpdated:
		return false // It has nothing to do with the run, and is judged as it is when its turn comes.
	default:
		return moved || it.Container(container).State == Current
	}
}

// judgeRollout waits for a verdict, and acts on it.
func (x *execution) judgeRollout(ctx context.Context, it *item, condition wait.Condition) {
	x.await(ctx, it, it.judge, condition)
	judged := VerdictReached{About: it.about, Judgement: it.judgement}
	if judged.State == workload.Superseded {
		judged.Message += it.successor(ctx)
	}
	if judged.State == workload.Failed || judged.State == workload.TimedOut {
		reads := it.waiter.FreshReader(ctx, condition)
		judged.Evidence, judged.Blamed = x.investigate(ctx, reads, it.workload, it.judgement)
	}
	x.emit(judged)
	passedBefore := it.phase == Judged
	it.phase = Judged
	it.noteVerdict(judged.Verdict, judged.Blamed)
	x.stopUnlessPassed(it)
	switch {
	case !x.isToBeWatched(it):
		it.judge = nil
	case !it.GatesNextWave:
		it.judge.Standard = verdict.OnePod
	}

	moves := it.MovesToRollBack(it.write)
	switch {
	case judged.Verdict != verdict.Failed, x.OnFailure == KeepFailed, it.Action != Write && moves == nil:
	case judged.Futile != "":
		x.emit(FindingMade{About: it.about, Finding: reconcile.Warning(code.NotRolledBack, it.Target,
			"it is not taken back, as %s", judged.Futile)})
	case x.OnFailure == RollBackAll && passedBefore && it.isOnTrial():
		it.runMoves = moves // Later waves have the image too, and go back first.
	default:
		x.rollBack(ctx, it, moves, nil)
	}
	if x.Wait == WaitForOwn && judged.Verdict != "" {
		x.storeVerdict(ctx, it)
		x.finish(it)
	}
}

// isOnTrial picks a workload whose failure is evidence against the run.
func (it *item) isOnTrial() bool {
	return it.Action == Write || it.AlreadyUpdated && it.MovesToRollBack(it.write) != nil
}

// isToBeWatched picks a rollout that is up, has to do with the run, and is not about to move on by itself.
func (x *execution) isToBeWatched(it *item) bool {
	j := it.judgement
	up := j.State.AtRest() && !j.Controller.Pausing && (j.Verdict == verdict.Passed || len(j.NewPods) > 0)
	involved := it.Action == Write || it.AlreadyUpdated || it.MovesToRollBack(it.write) != nil
	return up && involved && x.Wait == WaitForAll
}

const finishByHand = "promote or resume its rollout, or replace the pods that are left"

// leavesUndoneImage picks a way back that has come to rest, as at a canary's pause, with the old image still serving.
func (it *item) leavesUndoneImage() bool {
	if it.write == nil || !it.write.TakesBack() || it.judgement.State != workload.Passive {
		return false
	}
	return it.workload.Is(cluster.ArgoRollouts) && !workload.WantsNoPods(it.judgement.Object) ||
		slices.ContainsFunc(it.judgement.OldPods, func(pod corev1.Pod) bool {
			return slices.ContainsFunc(it.write.Moves, func(move record.Move) bool {
				container, _ := workload.ContainerOf(pod, move.Container)
				return image.SameInPod(move.From, container.Image)
			})
		})
}

func (x *execution) stopUnlessPassed(it *item) {
	switch j := it.judgement; {
	case j.State == workload.Interrupted:
	case j.Verdict == verdict.Failed && j.Futile == "" && it.isOnTrial():
		x.stopAt(it, verdict.Failed, "has failed")
	case j.State == workload.Failed, j.Verdict == verdict.Failed:
		x.stopAt(it, verdict.Unknown, "has failed") // Taking the run back would not mend it.
	case j.Verdict == verdict.Unknown:
		x.stopAt(it, verdict.Unknown, "has no verdict")
	case it.leavesUndoneImage():
		x.emit(FindingMade{About: it.about, Finding: reconcile.Error(code.RollbackUnfinished, it.Target,
			"the earlier images are written back, but not yet running: %s", j.Message).WithHint(finishByHand)})
		x.stopAt(it, verdict.Unknown, "has not finished")
	case j.Verdict == "" && it.GatesNextWave && (len(j.OldPods) > 0 || it.TriesImages):
		x.emit(FindingMade{About: it.about, Finding: reconcile.Error(code.RolloutInProgress, it.Target,
			"it does not run the image on all its pods, so no wave can follow it").
			WithHint("finish its rollout, and run the command again")})
		x.stopAt(it, verdict.Unknown, "has not finished")
	}
}

// await sets an item's judgement, and on the way deletes any pod that blocks a StatefulSet.
func (x *execution) await(ctx context.Context, it *item, judge *verdict.Judge, condition wait.Condition) {
	if judge.Blockers == verdict.DeleteBlockers {
		condition.Label = "rolling back: "
	}
	for {
		judgement := judge.Conclude(it.waiter.Until(ctx, condition))
		if judgement.State != workload.Blocked {
			it.judgement, it.seen = judgement, cmp.Or(judgement.Object, it.seen)
			return
		}
		plan := func(ctx context.Context, reads cluster.Reader, live workload.Workload) reconcile.Plan[Data] {
			pods, err := reads.List(ctx, workload.PodQuery(live.Object, live.PodSelector()))
			if err != nil {
				unchecked := reconcile.NotChecked(it.Target, "for pods that hold up its rollout", err)
				return reconcile.Plan[Data]{}.Skip(unchecked.As(reconcile.SeverityWarning))
			}
			return planBlockingPods(live.Object, judge.Workload, slices.DeleteFunc(pods, func(pod cluster.Object) bool {
				return !slices.Contains(judgement.Blocking, pod.GetUID())
			}))
		}
		x.emit(BlockersDeleted{About: it.about, Result: it.site.applyToLive(ctx, it.workload.Object, plan)})
	}
}

// planBlockingPods deletes the pods that a StatefulSet waits for in vain, unless someone has changed its template.
func planBlockingPods(live cluster.Object, written workload.Workload, selected []cluster.Object) reconcile.Plan[Data] {
	var p reconcile.Plan[Data]
	if !workload.SameTemplate(live, written.Holder) {
		return p
	}
	for _, object := range selected {
		pods, _ := workload.OwnPods(live, []cluster.Object{object})
		if len(workload.BlockingPods(live, pods)) == 0 {
			continue
		}
		stuck := reconcile.Warning(code.StuckPod, object.Ref(), "it holds up the rollout, and could not be deleted").
			WithCommand("kubectl delete %s", object.Ref().Args())
		p.Changes = append(p.Changes,
			reconcile.Change{Action: reconcile.Delete, Object: object, Guard: reconcile.SameObject, Optional: &stuck})
	}
	return p
}

// investigate gathers the evidence, and finds the containers that it blames, before a rollback removes the pods.
func (x *execution) investigate(
	ctx context.Context, reads cluster.Reader, w workload.Workload, judgement verdict.Judgement,
) (found []reconcile.Evidence, blamed []string) {
	found = judgement.Evidence(ctx, reads, x.options.LogLines)
	isMissing := func(container string) bool {
		c, _ := w.Container(container)
		ref, err := image.Parse(c.Image)
		if err == nil {
			_, err = x.options.Registry(ctx, reads, w).Manifest(ctx, ref.Pinned(ref.Digest))
		}
		return lookup.IsUnknown(err)
	}
	return found, judgement.Blame(found, isMissing)
}
