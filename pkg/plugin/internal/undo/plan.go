package undo

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/track"
)

// resolve returns the moves that take back one run on one workload.
func resolve(o observation) ship.Resolution {
	r := ship.Resolution{Undo: &ship.Undo{Run: o.entry.ID, Rejects: sets.New[string]()}}
	for _, move := range o.entry.Moves {
		r.Containers = append(r.Containers, resolveMove(&r, o, move))
	}
	r.Moves = ship.MovesOf(o.workload.Ref(), r.Containers)
	if len(r.Moves) == 0 {
		return r
	}
	r.Add(reconcile.Note(code.TakingBack, cluster.Ref{}, "this takes back run %s, %s", o.entry.ID, o.entry))
	for _, move := range r.Moves {
		r.Add(ship.RestoreWarnings(move, o.restored[move.Container].Caveat, "its own image")...)
	}
	return r
}

func resolveMove(r *ship.Resolution, o observation, move record.JudgedMove) ship.Container {
	ref, back := o.workload.Ref(), o.restored[move.Container]
	now, _ := o.workload.Container(move.Container)
	c := ship.Container{Name: move.Container, Init: now.Init, Current: now.Image}
	_, unusable := image.Parse(back.Image)
	switch {
	case move.State == record.Replaced, move.State != record.Current && now.Image == move.To:
		c.State, c.Reason = ship.Replaced, "changed since"
		r.Undo.Refusals = append(r.Undo.Refusals, changedSince(o, move.Container))
	case move.State == record.RolledBack:
		c.State, c.Reason = ship.Current, "rolled back"
	case move.State == record.Undone:
		c.State, c.Reason = ship.Current, "undone"
	case back.Image == now.Image:
		c.State, c.Reason = ship.Current, "on the earlier image"
	case o.failedBefore.Has(c.Name):
		c.State, c.Reason = ship.Unresolved, "earlier image fails"
		r.Undo.Refusals = append(r.Undo.Refusals, reconcile.Error(code.ImageRejected, ref,
			"container %s has gone back to %s before, and failed", c.Name, back.Image).
			WithHint("to go back all the same, leave out --rollback-on-failure"))
	case unusable != nil:
		c.State, c.Reason = ship.Unresolved, "no earlier image"
		r.Undo.Refusals = append(r.Undo.Refusals, reconcile.Error(code.NotRolledBack, ref,
			"container %s has no earlier image to go back to", c.Name))
	default:
		c.State, c.Latest = ship.Behind, back.Image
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
