package rollout

import (
	"slices"
	"strings"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// rollback is everything that the plan of a rollback is made from.
type rollback struct {
	// failed is the workload as the rollout left it, and live as it is now.
	failed, live workload.Workload
	moves        []record.Move
	// restored is keyed by container.
	restored map[string]lookup.Restored
	// containers says where each image came from, and which are blamed.
	containers []Container
	run        record.Run
	now        time.Time
}

// planRollback restores the images that ran before, unless the workload has moved on since.
func planRollback(r rollback) Plan {
	ref := r.live.Ref()
	p := Plan{Data: Data{workload: r.live}}
	write := rewrite{record: record.Write{Run: r.run, Time: r.now, Rollback: true}, memory: record.Of(r.live)}
	blamed := false
	var described []string
	for _, failed := range r.moves {
		back := r.restored[failed.Container]
		if back.Image == "" || back.Digest != "" && back.Digest == image.DigestOf(failed.To) {
			continue
		}
		now, _ := r.live.Container(failed.Container)
		if now.Image != failed.To || r.live.GetUID() != r.failed.GetUID() {
			return Plan{}.Skip(reconcile.Warning(code.NotRolledBack, ref,
				"someone else has changed container %s since", failed.Container))
		}
		container := containerNamed(r.containers, failed.Container)
		move := image.Move{
			Workload:  ref,
			Container: failed.Container,
			From:      failed.To,
			To:        back.Image,
			Why:       container.Origin,
		}
		blamed = blamed || container.Blamed
		_, made, _ := write.memory.LastMove(move.Container)
		write.record.Moves = append(write.record.Moves, record.Move{
			Container: move.Container,
			From:      move.From,
			To:        move.To,
			Undoes:    made.ID,
			Rejected:  container.Blamed,
		})
		described = append(described, move.String())
		p.Add(RestoreWarnings(move, back.Caveat, "the failed image")...)
	}
	if len(write.record.Moves) == 0 {
		return Plan{}.Skip(reconcile.Warning(code.NotRolledBack, ref, "there is no earlier image to go back to"))
	}
	write.cause = "rolled back " + strings.Join(described, "; ")
	p.Add(reconcile.Note(code.RolledBack, ref, "%s", write.cause))
	if !blamed {
		p.Add(reconcile.Note(code.ImageNotBlamed, ref,
			"nothing shows that the image is at fault, so it is not rejected, and the next run tries it again"))
	}
	p.Data.moves = write.record.Moves
	return write.into(p, r.live)
}

func containerNamed(containers []Container, name string) Container {
	if i := slices.IndexFunc(containers, func(c Container) bool { return c.Name == name }); i >= 0 {
		return containers[i]
	}
	return Container{}
}

// RestoreWarnings says what is inexact about a move back to an earlier image, or will undo it.
// left is what to call the image that it moves away from.
func RestoreWarnings(move image.Move, caveat code.Code, left string) (findings []reconcile.Finding) {
	switch caveat {
	case code.RestoredMovingTag:
		findings = append(findings, reconcile.Warning(caveat, move.Workload,
			"no digest is known for what container %s ran, so %s is restored as a tag, which may have moved",
			move.Container, move.To))
	case code.RestoredOnePlatform:
		findings = append(findings, reconcile.Warning(caveat, move.Workload,
			"container %s is restored to the image of one platform, as no index was found that holds it",
			move.Container).
			WithHint("on a cluster with several architectures, set the index's digest yourself"))
	}
	if move.Why.Automatic {
		findings = append(findings, reconcile.Warning(code.TriggerWillUndoRollback, move.Workload,
			"the automatic trigger on %s will put %s back in container %s",
			move.Why.Stream, left, move.Container).
			WithCommand("point the tag at a good image, or run oc set triggers %s --manual", move.Workload.Args()))
	}
	return findings
}

// planBlockingPods deletes the pods that a StatefulSet waits for in vain, unless someone has changed its template.
func planBlockingPods(live cluster.Object, written workload.Workload, selected []cluster.Object) Plan {
	var p Plan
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
