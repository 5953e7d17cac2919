package undo

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// resolve returns the moves that take back one run on one workload.
func resolve(o observation) rollout.Resolution {
	r := rollout.Resolution{Undo: &rollout.Undo{Run: o.entry.ID, Rejects: sets.New[string]()}}
	for _, move := range o.entry.Moves {
		r.Containers = append(r.Containers, resolveMove(&r, o, move))
	}
	r.Moves = rollout.MovesOf(o.workload.Ref(), r.Containers)
	if len(r.Moves) == 0 {
		return r
	}
	r.Add(reconcile.Note(code.TakingBack, cluster.Ref{}, "this takes back run %s, %s", o.entry.ID, o.entry))
	for _, move := range r.Moves {
		r.Add(rollout.RestoreWarnings(move, o.restored[move.Container].Caveat, "its own image")...)
	}
	return r
}

func resolveMove(r *rollout.Resolution, o observation, move record.JudgedMove) rollout.Container {
	ref, back := o.workload.Ref(), o.restored[move.Container]
	now, _ := o.workload.Container(move.Container)
	c := rollout.Container{Name: move.Container, Init: now.Init, Current: now.Image}
	_, unusable := image.Parse(back.Image)
	switch {
	case move.State == record.Replaced, move.State != record.Current && now.Image == move.To:
		c.State, c.Reason = rollout.Replaced, "changed since"
		r.Undo.Refusals = append(r.Undo.Refusals, changedSince(o, move.Container))
	case move.State == record.RolledBack:
		c.State, c.Reason = rollout.Current, "rolled back"
	case move.State == record.Undone:
		c.State, c.Reason = rollout.Current, "undone"
	case back.Image == now.Image:
		c.State, c.Reason = rollout.Current, "on the earlier image"
	case o.failedBefore.Has(c.Name):
		c.State, c.Reason = rollout.Unresolved, "earlier image fails"
		r.Undo.Refusals = append(r.Undo.Refusals, reconcile.Error(code.ImageRejected, ref,
			"container %s has gone back to %s before, and failed", c.Name, back.Image).
			WithHint("to go back all the same, leave out --rollback-on-failure"))
	case unusable != nil:
		c.State, c.Reason = rollout.Unresolved, "no earlier image"
		r.Undo.Refusals = append(r.Undo.Refusals, reconcile.Error(code.NotRolledBack, ref,
			"container %s has no earlier image to go back to", c.Name))
	default:
		c.State, c.Latest = rollout.Behind, back.Image
		if trigger, triggered := track.AutomaticTrigger(o.workload, c.Name); triggered {
			c.Origin = image.Origin{Stream: trigger.String(), Automatic: true}
		}
		// Taking back a pin, or a new tag for the same bytes, says nothing against them.
		if back.Digest != image.DigestOf(move.To) && (back.Digest != "" || !move.Pin) {
			r.Undo.Rejects.Insert(c.Name)
		}
		if _, takesBack := o.entry.TakesBack(); !takesBack && move.From != "" && skipsFrom(move.Move) {
			r.Add(reconcile.Note(code.WentFurtherBack, ref,
				"container %s goes back past %s, which had not come up", c.Name, move.From))
		}
	}
	return c
}

// skipsFrom reports whether a move goes back to another image than the one that the template had.
func skipsFrom(move record.Move) bool {
	from, _ := image.Parse(move.From)
	back, _ := image.Parse(move.Back.Image)
	return from.FollowedTag() != back.FollowedTag() || back.Digest != "" && back.Digest != from.Digest
}

func changedSince(o observation, container string) reconcile.Finding {
	finding := reconcile.Error(code.ChangedSince, o.workload.Ref(),
		"container %s is left alone: it has been changed since run %s", container, o.entry.ID)
	for _, later := range o.last.Moves {
		if later.Container == container && later.State == record.Current && later.Undoes == "" {
			return finding.WithHint("run %s did that; undo it first", o.last.ID)
		}
	}
	return finding
}
