package rollout

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// rollBack undoes a failed rollout and waits for the old images to run. The result stays a failure.
func (f Follower) rollBack(ctx context.Context, result *Result, failed workload.Workload) {
	back := reconcile.Again(ctx, f.Engine, failed.Object, func(ctx context.Context, reads *cluster.Reader, target cluster.Object) Plan {
		live, failure := readWorkload(ctx, reads, target)
		if failure != nil {
			return Plan{}.Fail(*failure)
		}
		return planRollback(live, failed, result.Details)
	})
	absorb(result, back)
	if back.Outcome != reconcile.Changed {
		result.Message += "; not rolled back: " + back.Message
		return
	}
	result.Details.RolledBack, result.Details.Revision = true, back.Details.Revision
	result.Message += "; rolled back"
	restored, err := startedBy(back)
	if err != nil {
		result.Add(reconcile.Failure(result.Target, err))
		return
	}
	if restored.Is(cluster.StatefulSets) {
		f.unstick(ctx, result, restored, failed)
	}
	if progress := f.follow(ctx, restored, true); progress.State != workload.Done {
		result.Add(reconcile.Warning(code.RollbackUnfinished, result.Target, "the old images are written back, but not yet running: %s", progress.Message))
	}
}

func absorb(result *Result, followUp Result) {
	result.Add(followUp.Findings...)
	for _, applied := range followUp.Applied {
		result.Record(applied)
	}
}

// takenBack reports whether a rollback concerns the container. What an earlier run
// wrote is taken back only while pods still serve the image from before it.
func (c Container) takenBack() bool { return c.Moves() || c.underWay && c.serving != "" }

// previous returns the image that a rollback goes back to.
func (c Container) previous() string { return cmp.Or(c.serving, strings.TrimSpace(c.ran())) }

// planRollback restores the images that ran before failed was written, unless live has moved on since.
func planRollback(live, failed workload.Workload, details Details) Plan {
	p := Plan{Details: Details{workload: live}}
	write := rewrite{images: map[string]string{}, rejected: map[string]string{}}
	var moves []string
	for _, c := range details.Containers {
		previous := c.previous()
		if !c.takenBack() || previous == "" || image.Same(previous, c.Latest) {
			continue
		}
		written, _ := failed.Container(c.Name)
		if now, _ := live.Container(c.Name); now.Image != written.Image || live.GetUID() != failed.GetUID() {
			return Plan{}.Skip(reconcile.Warning(code.NotRolledBack, live.Ref(), "someone else has changed container %s since", c.Name))
		}
		write.images[c.Name], write.rejected[c.Name] = previous, c.Latest
		moves = append(moves, fmt.Sprintf("%s from %s to %s", c.Name, c.Latest, previous))
		if image.DigestOf(previous) == "" {
			p.Add(reconcile.Warning(code.RestoredMovingTag, live.Ref(), "no pod said what container %s ran, so %s is restored as a tag, which may have moved", c.Name, previous))
		}
		if c.Automatic {
			p.Add(reconcile.Warning(code.TriggerWillUndoRollback, live.Ref(), "the automatic trigger on %s will put the failed image back in container %s", c.Stream, c.Name).
				WithHint("point the tag at a good image, or run oc set triggers %s --manual", live.Ref().Args()))
		}
	}
	if len(moves) == 0 {
		return Plan{}.Skip(reconcile.Warning(code.NotRolledBack, live.Ref(), "there is no earlier image to go back to"))
	}
	write.cause = "rolled back " + strings.Join(moves, "; ")
	p.Add(reconcile.Note(code.RolledBack, live.Ref(), "%s", write.cause))
	return write.into(p, live)
}

// unstick deletes the broken pods of a StatefulSet, which waits for them to be ready before it replaces them.
func (f Follower) unstick(ctx context.Context, result *Result, restored, failed workload.Workload) {
	// Until the controller has seen the old template, it would make the broken pod again.
	seen := f.Waiter.Until(ctx, wait.Subject{Object: restored.Object, Judge: func(seen wait.Seen) workload.Progress {
		if workload.StatusIsStale(seen.Object, true) {
			return workload.Pending.Because("waiting for the controller to see the rollback")
		}
		return workload.Progress{State: workload.Done}
	}})
	if seen.State != workload.Done {
		return
	}
	absorb(result, reconcile.Again(ctx, f.Engine, restored.Object, func(ctx context.Context, reads *cluster.Reader, target cluster.Object) Plan {
		selected, err := reads.List(ctx, workload.PodQuery(target, restored.PodSelector()))
		if err != nil {
			return Plan{}.Skip(reconcile.NotChecked(target.Ref(), "for pods stuck on the failed image", err).As(reconcile.SeverityWarning))
		}
		return planUnstick(target, failed, selected)
	}))
}

func planUnstick(live cluster.Object, failed workload.Workload, selected []cluster.Object) Plan {
	var p Plan
	if workload.SameTemplate(live, failed.Holder) {
		return p // Someone has asked for the failed images again.
	}
	for _, object := range selected {
		pods, _ := workload.OwnPods(live, []cluster.Object{object})
		if slices.ContainsFunc(workload.Staying(pods), func(pod corev1.Pod) bool { return !workload.PodReady(pod) && runsTemplate(pod, failed) }) {
			stuck := reconcile.Warning(code.StuckPod, object.Ref(), "it holds up the rollback, and could not be deleted").WithHint("kubectl delete %s", object.Ref().Args())
			p.Changes = append(p.Changes, reconcile.Change{Action: reconcile.Delete, Object: object, Guard: reconcile.SameObject, Optional: &stuck})
		}
	}
	return p
}
