package ship

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// revertsOf returns the moves that lead back to what the pods serve now.
func revertsOf(moves []image.Move, o observation) (reverts []image.Move) {
	for _, move := range moves {
		container, _ := o.workload.Container(move.Container)
		move.From, move.To = move.To, cmp.Or(servingInstead(o.pods, container), strings.TrimSpace(move.From))
		reverts = append(reverts, move)
	}
	return reverts
}

// revertsOfEarlierRun takes back what an earlier run wrote, but only while pods still serve the image from before it.
func revertsOfEarlierRun(moved []workload.Container, o observation) (reverts []image.Move) {
	for _, container := range moved {
		i := slices.IndexFunc(o.Containers, func(c Container) bool {
			return c.Name == container.Name && c.State == Current
		})
		if serving := servingInstead(o.pods, container); i >= 0 && serving != "" {
			c := o.Containers[i]
			reverts = append(reverts,
				image.Move{Workload: o.workload.Ref(), Container: c.Name, From: c.Latest, To: serving, Why: c.Origin})
		}
	}
	return reverts
}

// servingInstead returns the image of a ready pod if no ready pod has the template's,
// as after a rollout that never came up.
func servingInstead(pods []corev1.Pod, container workload.Container) (serving string) {
	for i, digest := range workload.RunningDigests(pods, container.Name) {
		name := imageIn(pods[i], container.Name)
		ref, err := image.Parse(name)
		switch {
		case err != nil || !workload.PodReady(pods[i]):
		case sameImage(container.Image, name):
			return ""
		case ref.Digest == "" && digest != "":
			serving = ref.Pinned(digest).String()
		default:
			serving = name
		}
	}
	return serving
}

// planRollback restores the images that ran before failed was written, unless live has moved on since.
func planRollback(live, failed workload.Workload, reverts []image.Move) Plan {
	p := Plan{Data: Data{workload: live}}
	write := rewrite{rejects: true}
	var described []string
	for _, move := range reverts {
		if move.To == "" || image.Same(move.To, move.From) {
			continue
		}
		written, _ := failed.Container(move.Container)
		now, _ := live.Container(move.Container)
		if now.Image != written.Image || live.GetUID() != failed.GetUID() {
			return Plan{}.Skip(reconcile.Warning(code.NotRolledBack, live.Ref(),
				"someone else has changed container %s since", move.Container))
		}
		write.moves = append(write.moves, move)
		described = append(described, move.String())
		p.Add(revertWarnings(move)...)
	}
	if len(write.moves) == 0 {
		return Plan{}.Skip(reconcile.Warning(code.NotRolledBack, live.Ref(), "there is no earlier image to go back to"))
	}
	write.cause = "rolled back " + strings.Join(described, "; ")
	p.Add(reconcile.Note(code.RolledBack, live.Ref(), "%s", write.cause))
	return write.into(p, live)
}

func revertWarnings(move image.Move) (findings []reconcile.Finding) {
	if image.DigestOf(move.To) == "" {
		findings = append(findings, reconcile.Warning(code.RestoredMovingTag, move.Workload,
			"no pod said what container %s ran, so %s is restored as a tag, which may have moved",
			move.Container, move.To))
	}
	if move.Why.Automatic {
		findings = append(findings, reconcile.Warning(code.TriggerWillUndoRollback, move.Workload,
			"the automatic trigger on %s will put the failed image back in container %s",
			move.Why.Stream, move.Container).
			WithHint("point the tag at a good image, or run oc set triggers %s --manual", move.Workload.Args()))
	}
	return findings
}

func planStuckPods(live cluster.Object, failed workload.Workload, selected []cluster.Object) Plan {
	var p Plan
	if workload.SameTemplate(live, failed.Holder) {
		return p // Someone has asked for the failed images again.
	}
	isStuck := func(pod corev1.Pod) bool { return !workload.PodReady(pod) && runsTemplate(pod, failed) }
	for _, object := range selected {
		pods, _ := workload.OwnPods(live, []cluster.Object{object})
		if !slices.ContainsFunc(workload.NotTerminating(pods), isStuck) {
			continue
		}
		stuck := reconcile.Warning(code.StuckPod, object.Ref(), "it holds up the rollback, and could not be deleted").
			WithHint("kubectl delete %s", object.Ref().Args())
		p.Changes = append(p.Changes,
			reconcile.Change{Action: reconcile.Delete, Object: object, Guard: reconcile.SameObject, Optional: &stuck})
	}
	return p
}
