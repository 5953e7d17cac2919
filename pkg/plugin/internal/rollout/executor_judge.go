package rollout

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/evidence"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// rolloutOf says what the judge of an item is to ask for.
func (x *execution) rolloutOf(it *item) verdict.Rollout {
	r := verdict.Rollout{Workload: it.workload, JustWritten: it.phase != Planned}
	r.Images, r.Changed = map[string]string{}, sets.New[string]()
	for _, move := range it.MovesToRollBack(it.write) {
		r.Changed.Insert(move.Container)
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
	if unproven || it.HasRunsImage {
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
	case x.Staged && !it.HasRunsImage:
		return false // It has nothing to do with the run, and is judged as it is when its turn comes.
	default:
		return moved || it.Container(container).State == Current
	}
}

// judgeRollout waits for a verdict, and acts on it.
func (x *execution) judgeRollout(ctx context.Context, it *item, condition wait.Condition) {
	judgement := x.await(ctx, it, it.judge, condition)
	judged := RolloutJudged{About: it.about, Judgement: judgement}
	if judgement.State == workload.Failed || judgement.State == workload.TimedOut {
		judged.Evidence, judged.Blamed = x.investigate(ctx, it, condition, judgement)
	}
	x.emit(judged)
	wroteIt := it.Action == Write
	it.phase, it.judgement = Judged, judgement
	it.noteVerdict(judgement.Verdict, judged.Blamed)

	switch {
	case judgement.State == workload.Interrupted:
	case judgement.Verdict == verdict.Failed && (wroteIt || it.HasRunsImage):
		x.stopAt(it, verdict.Failed, "has failed")
	// Taking the run back would not mend a workload that has nothing to do with it.
	case judgement.State == workload.Failed, judgement.State == workload.TimedOut:
		x.stopAt(it, verdict.Unknown, "has failed")
	case judgement.Verdict == verdict.Unknown:
		x.stopAt(it, verdict.Unknown, "has no verdict")
	case judgement.Verdict == "" && it.GatesNextWave && (judgement.OldPodsLeft || it.TriesImages):
		x.emit(FindingMade{About: it.about, Finding: reconcile.Error(code.RolloutInProgress, it.Target,
			"it does not run the image on all its pods, so no wave can follow it").
			WithHint("finish its rollout, and run the command again")})
		x.stopAt(it, verdict.Unknown, "has not finished")
	}
	moves := it.MovesToRollBack(it.write)
	tried := judgement.Verdict == verdict.Passed || len(judgement.NewPods) > 0
	if !judgement.State.AtRest() || !tried || !wroteIt && !it.HasRunsImage && moves == nil || x.Wait == WaitForOwn {
		it.judge = nil
	}
	if judgement.Verdict == verdict.Failed && x.OnFailure != KeepFailed && (wroteIt || moves != nil) {
		x.rollBack(ctx, it, moves, nil)
	}
	if x.Wait == WaitForOwn && judgement.Verdict != "" {
		x.storeVerdict(ctx, it)
		x.finish(it)
	}
}

// await waits for a judge's verdict, and on the way deletes any pod that blocks a StatefulSet.
func (x *execution) await(
	ctx context.Context, it *item, judge *verdict.Judge, condition wait.Condition,
) verdict.Judgement {
	if judge.Blockers == verdict.DeleteBlockers {
		condition.Label = "rolling back: "
	}
	for {
		judgement := judge.Conclude(it.waiter.Until(ctx, condition))
		if judgement.State != workload.Blocked {
			return judgement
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
	ctx context.Context, it *item, condition wait.Condition, judgement verdict.Judgement,
) (found []reconcile.Evidence, blamed []string) {
	reads := it.waiter.FreshReader(ctx, condition)
	problems := slices.Concat(judgement.Suspects, judgement.Problems)
	found = evidence.Collect(ctx, reads, judgement.Object, problems, x.options.LogLines)
	isMissing := func(container string) bool {
		c, _ := it.workload.Container(container)
		ref, err := image.Parse(c.Image)
		if err == nil {
			_, err = x.options.Registry(ctx, reads, it.workload).Manifest(ctx, ref.Pinned(ref.Digest))
		}
		return lookup.IsUnknown(err)
	}
	return found, judgement.Blame(found, isMissing)
}
