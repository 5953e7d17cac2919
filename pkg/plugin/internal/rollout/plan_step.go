package rollout

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// planStep decides what is to be done with one workload. step has only its names so far.
func planStep(step Step, o observation, options Options) Step {
	w := o.workload
	step.Resolution, step.Version, step.Before = o.resolution, versionOf(w), o.progress.State
	step.Rankings = nil // Only the gates have a use for a repository's tags.
	step.TriesImages = step.Before != workload.Passive && !workload.WantsNoPods(w.Object)
	if w.Is(cluster.DeploymentConfigs) {
		step.DependsOn = append(slices.Clip(step.DependsOn), workload.VersionQuery(w.Object))
	}
	if w.RefersToTemplate() {
		step.DependsOn = append(slices.Clip(step.DependsOn), w.Holder.Query())
	}
	if len(step.Containers) == 0 {
		step.decline(step.Findings[0])
		return step
	}
	step.Past = pastOf(o)
	failure, unresolved := reconcile.FirstError(step.Findings)
	switch {
	case unresolved:
		step.decline(failure)
		// A registry that is down, or a tag that was deleted, must not keep a rollback from being finished.
		if options.OnFailure != KeepFailed && step.Past.OnTrial != nil {
			step.Action = Judge
		}
		return step
	case step.HasMoves(), step.Restart, workload.AwaitsFirstVersion(w.Object) && !step.has(Held):
		step.Action, step.Message, step.Past.OnTrial = Write, describeMoves(step.Moves(step.Target)), nil
	default:
		planNoWrite(&step, o, options.Wait)
	}
	if r := step.Reversal; r != nil && len(r.Refusals) > 0 {
		action := step.Action
		step.Add(r.Refusals...)
		step.decline(r.Refusals[0])
		// The other containers still go back, and an undo that was cut short is still seen through.
		if action == Write || step.Past.OnTrial != nil && step.Past.OnTrial.TakesBack() {
			step.Action = action
		}
	}
	return step
}

func versionOf(w workload.Workload) string {
	return w.GetResourceVersion() + "/" + w.Holder.GetResourceVersion()
}

func pastOf(o observation) Past {
	past := Past{Newest: o.memory.Newest(), OnTrial: o.writeOnTrial(), RolledBack: o.memory.RolledBackMoves()}
	// An image that is shipped again with --force gets another chance.
	past.Blamed = slices.DeleteFunc(o.memory.BlamedImages(), func(blamed string) bool {
		return slices.ContainsFunc(o.resolution.Containers, func(c Container) bool {
			return c.Moves() && image.Same(c.Latest, blamed)
		})
	})
	return past
}

// planNoWrite is for a workload that has the right images. That does not prove that they run.
func planNoWrite(step *Step, o observation, waiting WaitPolicy) {
	switch {
	case step.has(Rejected):
		step.Declined, step.Message = reconcile.Skipped, "the newest image was rolled back before"
	case step.has(Undone):
		step.Declined, step.Message = reconcile.Skipped, "someone has undone the rollout of the newest image"
	case step.has(Held):
		step.Declined, step.Message = reconcile.Skipped, "the newest image is not old enough"
	case !step.has(Current):
		step.Declined, step.Message = reconcile.Skipped, "every container is left alone"
	case step.Reversal != nil:
		step.Message = "already taken back"
	default:
		step.Message = "up to date"
	}
	if waiting == WaitForAll || waiting == WaitForOwn && step.Past.OnTrial != nil {
		step.Action = Judge
	} else if o.progress.State == workload.Failed {
		step.Add(reconcile.Warning(code.LastRolloutUnfinished, step.Target,
			"nothing to change, but its last rollout is not complete: %s", o.progress.Message))
	}
}

// rebase fits a Write step to a workload that has changed since the plan. It never chooses other images.
func rebase(step Step, w workload.Workload) Step {
	overtaken := func(how string) Step {
		step.decline(reconcile.Error(code.ChangedSince, step.Target, "%s since this run began", how))
		return step
	}
	if w.GetUID() != step.UID {
		return overtaken("it has been replaced")
	}
	step.Containers = slices.Clone(step.Containers)
	for i, c := range step.Containers {
		switch now, _ := w.Container(c.Name); {
		case !c.Moves(), now.Image == c.Current:
		case image.Same(now.Image, c.Latest):
			step.Containers[i].Current, step.Containers[i].Running, step.Containers[i].State = now.Image, "", Current
			if step.Reversal != nil {
				step.Containers[i].Reason = "undone"
			}
		default:
			return overtaken("container " + c.Name + " has been changed")
		}
	}
	switch {
	case !step.HasMoves() && !step.Restart && !workload.AwaitsFirstVersion(w.Object):
		step.Action, step.AlreadyUpdated, step.Message, step.FirstSeen = Judge, true, "up to date", nil
	// Another run may have tried the same image meanwhile, and rejected it.
	case step.HasMoves() && !record.Of(w).Newest().Is(step.Past.Newest):
		return overtaken("another run has changed it")
	}
	return step
}

func describeMoves(moves []image.Move) string {
	if len(moves) == 0 {
		return "rolled out with the same images"
	}
	var parts []string
	for _, move := range moves {
		part := move.String()
		if move.Why.Stream != "" {
			part += fmt.Sprintf(" (ImageStreamTag %s)", move.Why.Stream)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}
