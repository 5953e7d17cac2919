package rollout

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/canary"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// runCanaries returns when each has a verdict and has been removed. The first that does not pass ends the others.
func (x *execution) runCanaries(ctx context.Context, batch Batch) {
	x.emit(BatchStarted{Batch: batch})
	trying, stopTrying := context.WithCancel(ctx)
	defer stopTrying()
	items := x.itemsOf(batch)
	tried := make([]*CanaryJudged, len(x.items))
	x.each(items, func(it *item) {
		if it.Action != Write || it.heldBack != nil || !x.mayContinue(ctx) {
			return
		}
		judged := x.tryCanary(trying, it)
		if judged.State == workload.Interrupted && ctx.Err() == nil {
			return
		}
		x.emit(judged)
		if judged.Verdict == verdict.Passed {
			return
		}
		tried[it.about.Step] = &judged
		if !x.options.Watching {
			x.halt(stopFor(it, judged))
			stopTrying()
		}
	})
	for _, it := range items {
		if judged := tried[it.about.Step]; judged != nil {
			x.holdBack(ctx, it, *judged)
		}
	}
}

func stopFor(it *item, judged CanaryJudged) *Stop {
	switch {
	case judged.Verdict == verdict.Failed && judged.Futile == "":
		return &Stop{Verdict: verdict.Failed, Reason: "the canary of " + it.subject("has failed")}
	case judged.Verdict == verdict.Failed:
		return &Stop{Verdict: verdict.Unknown, Reason: "the canary of " + it.subject("has failed")}
	default:
		return &Stop{Verdict: verdict.Unknown, Reason: "the canary of " + it.subject("has no verdict")}
	}
}

// tryCanary makes the canary from the Deployment as it is now, judges it, and removes it.
func (x *execution) tryCanary(ctx context.Context, it *item) (judged CanaryJudged) {
	judged = CanaryJudged{About: it.about}
	without := func(failure reconcile.Finding) CanaryJudged {
		judged.Verdict, judged.State, judged.Findings = verdict.Unknown, workload.Unknown, []reconcile.Finding{failure}
		if ctx.Err() != nil {
			judged.State = workload.Interrupted
			judged.Findings[0] = reconcile.Error(code.Interrupted, it.Target, "interrupted before its canary was up")
		}
		return judged
	}
	before, failure := x.observeBeforeCanary(ctx, it)
	if failure != nil {
		return without(*failure)
	}
	images := map[string]string{}
	for _, move := range it.Moves(it.Target) {
		images[move.Container] = move.To
	}
	running, failure := canary.Start(ctx, it.site.engine(reconcile.NoDryRun), before.workload, images, it.CanaryPods)
	defer func() { judged.Findings = append(judged.Findings, running.Remove(ctx)...) }()
	if failure != nil {
		return without(*failure)
	}
	if !slices.ContainsFunc(before.pods, workload.PodReady) {
		judged.Findings = []reconcile.Finding{reconcile.Note(code.Canary, it.Target,
			"it has no ready pod for its canary to stand beside, so that took all the traffic")}
	}
	x.judgeCanary(ctx, it, running.Workload, before, &judged)
	return judged
}

func (x *execution) observeBeforeCanary(ctx context.Context, it *item) (observation, *reconcile.Finding) {
	live, err := it.site.Cluster.Refresh(ctx, it.workload.Object)
	if err != nil {
		return observation{}, new(reconcile.Failure(it.Target, err))
	}
	reads := it.site.newReader()
	w, failure := ReadWorkload(ctx, reads, live)
	if failure != nil {
		return observation{}, failure
	}
	if overtaken, changed := reconcile.FirstError(rebase(it.Step, w).Findings); changed {
		return observation{}, &overtaken
	}
	pods, _ := ReadPods(ctx, reads, w) // Without them, the canary is only not compared with them.
	return observation{workload: w, pods: pods, now: x.options.Now()}, nil
}

// judgeCanary asks the judge of any rollout, with watches that last only as long as the canary.
func (x *execution) judgeCanary(
	ctx context.Context, it *item, replicaSet workload.Workload, before observation, judged *CanaryJudged,
) {
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	waiter := &wait.Waiter{
		Source:    it.site.Cluster.Watch(watching, nil),
		NewReader: it.site.Cluster.NewReader,
		Timeout:   x.Timeout,
		Reporter:  waitReporter{context: it.Context, emit: x.emit},
	}
	trial := verdict.Rollout{Workload: replicaSet, JustWritten: true, Standard: verdict.EveryPod}
	trial.Changed, trial.FailedBefore = sets.New[string](), sets.New[string]()
	for _, move := range it.Moves(it.Target) {
		trial.Changed.Insert(move.Container)
		if before.crashesAsItIs(move.Container) {
			trial.FailedBefore.Insert(move.Container)
		}
	}
	checks := x.checksOf(watching, it)
	checks.Baseline = before.pods
	judge := verdict.New(trial, x.Limits).WithChecks(checks)
	condition := judge.Condition(x.options.Now())
	judged.Judgement = judge.Conclude(waiter.Until(ctx, condition))
	if judged.Verdict == "" {
		judged.Verdict = verdict.Unknown
	}
	if judged.State == workload.Failed || judged.State == workload.TimedOut {
		reads := waiter.FreshReader(ctx, condition)
		judged.Evidence, judged.Blamed = x.investigate(ctx, reads, replicaSet, judged.Judgement)
	}
}

// holdBack keeps the images of a canary that has not passed from all workloads, and rejects those that it blames.
// The wave's other workloads reject them too, or the next run would ship to those that can have no canary.
func (x *execution) holdBack(ctx context.Context, failed *item, judged CanaryJudged) {
	var tried, blamed []string
	for _, move := range failed.Moves(failed.Target) {
		tried = append(tried, move.To)
		if slices.Contains(judged.Blamed, move.Container) {
			blamed = append(blamed, move.To)
		}
	}
	failed.Action, failed.blamed = NoAction, append(failed.blamed, blamed...)
	x.each(x.items, func(it *item) {
		gets := func(images []string) bool {
			return slices.ContainsFunc(it.Containers, func(c Container) bool {
				return c.Moves() && image.Among(images, c.Latest)
			})
		}
		if it.phase != Planned || !gets(tried) {
			return
		}
		it.heldBack = stopFor(failed, judged)
		if it.Wave == failed.Wave && gets(blamed) {
			x.storeRejection(ctx, it, blamed)
		}
	})
}

// storeRejection touches only metadata, so no rollout starts.
func (x *execution) storeRejection(ctx context.Context, it *item, blamed []string) {
	plan := func(ctx context.Context, reads cluster.Reader, w workload.Workload) (p reconcile.Plan[Data]) {
		memory := record.Read(ctx, reads, w)
		write := record.Write{Run: it.site.run, Time: x.options.Now()}
		write.User, write.Plan = record.Shorten(reads.User(ctx)), ""
		for _, move := range it.Moves(it.Target) {
			now, _ := w.Container(move.Container)
			if image.Among(blamed, move.To) && !memory.IsRejected(move.Container, move.To) && now.Image != move.To {
				write.Moves = append(write.Moves, record.Move{Container: move.Container, From: now.Image, To: move.To})
			}
		}
		if len(write.Moves) == 0 {
			return p
		}
		edit := func(holder cluster.Object) error { return memory.StoreFailedCanary(holder, write) }
		change, err := reconcile.Edit(w.Holder, edit)
		if err != nil {
			return p.Fail(reconcile.Failure(it.Target, err))
		}
		p.Changes = []reconcile.Change{change}
		return p
	}
	result := it.site.applyToLive(ctx, it.workload.Object, plan)
	if failure, failed := reconcile.FirstError(result.Findings); failed {
		x.emit(FindingMade{About: it.about, Finding: reconcile.Warning(code.VerdictNotStored, it.Target,
			"the rejection of its image may be missing from its history: %s", failure.Message)})
	}
}
