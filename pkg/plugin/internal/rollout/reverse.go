package rollout

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/track"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Recorded is what Reverse is to take back on one workload.
type Recorded struct {
	// Moves say what has become of each, and their Back what to restore.
	Moves []record.MoveState
	// Run is the ID of the run that a person wants undone. Without one, this is the rollback of a failure.
	Run string
	// Force goes back to an image that the registry no longer has.
	Force bool
}

// Reversal is what sets apart the moves that take back earlier ones.
type Reversal struct {
	// Rollback says that a failure has led to them, and no person.
	Rollback bool
	// Undoes maps each container that moves to the ID of the run whose move it takes back.
	Undoes map[string]string
	// Rejects holds the containers whose present image is not to come back.
	Rejects []string
	// Refusals fail the workload, but do not keep its other containers from going back.
	Refusals []reconcile.Finding
}

func (r Resolution) isRollback() bool { return r.Reversal != nil && r.Reversal.Rollback }

// Reverse is the one way back. A rollback, --atomic and undo differ only in the moves that they give it.
func Reverse(
	ctx context.Context, images lookup.Registry, w workload.Workload, memory record.Memory, recorded Recorded,
) Resolution {
	r := Resolution{Reversal: &Reversal{Rollback: recorded.Run == "", Undoes: map[string]string{}}}
	for _, move := range recorded.Moves {
		var back lookup.Restored
		if move.State == record.Current {
			back = lookup.Restore(ctx, images, move.Back)
		}
		_, made, _ := memory.LastMove(move.Container)
		r.Reversal.Undoes[move.Container] = cmp.Or(recorded.Run, made.ID)
		c := r.reverseMove(w, memory, move, back)
		if c.Moves() && lookup.IsGone(ctx, images, c.Latest) {
			gone := reconcile.Error(code.EarlierImageGone, w.Ref(),
				"container %s is to go back to %s, which the registry no longer has", c.Name, c.Latest)
			if recorded.Force {
				r.Add(gone.As(reconcile.SeverityWarning))
			} else {
				r.Refuse(&c, Unresolved, "earlier image is gone", gone.WithHint("push it again, or use undo --force"))
			}
		}
		r.Containers = append(r.Containers, c)
	}
	for _, write := range memory.Writes() {
		takenBack := func(c Container) bool { return c.Moves() && r.Reversal.Undoes[c.Name] == write.ID }
		if write.Migration != "" && slices.ContainsFunc(r.Containers, takenBack) {
			r.Add(schemaStays(write.Migration))
		}
	}
	return r
}

func schemaStays(job string) reconcile.Finding {
	return reconcile.Warning(
		code.SchemaStays,
		cluster.Ref{},
		"the schema stays as the migration job/%s has left it",
		job,
	)
}

func (r *Resolution) reverseMove(
	w workload.Workload, memory record.Memory, move record.MoveState, back lookup.Restored,
) Container {
	now, _ := w.Container(move.Container)
	c := Container{Name: move.Container, Init: now.Init, Current: now.Image, State: Current}
	_, unusable := image.Parse(back.Image)
	// Taking back a pin, or a new tag for the same bytes, mends nothing, and says nothing against them.
	sameBytes := back.Digest != "" && back.Digest == image.DigestOf(move.To)
	switch {
	case move.State == record.Replaced, move.State != record.Current && now.Image == move.To:
		r.Refuse(&c, Replaced, "changed since", changedSince(w.Ref(), c.Name, r.Reversal.Undoes[c.Name], memory))
	case move.State == record.RolledBack:
		c.Reason = "rolled back"
	case move.State == record.Undone:
		c.Reason = "undone"
	case back.Image == now.Image, sameBytes && r.isRollback():
		c.Reason = "on the earlier image"
	case unusable != nil:
		r.Refuse(&c, Unresolved, "no earlier image",
			reconcile.Error(code.NotRolledBack, w.Ref(), "container %s has no earlier image to go back to", c.Name))
	default:
		c.State, c.Latest = Behind, back.Image
		if trigger, triggered := track.AutomaticTrigger(w, c.Name); triggered {
			c.Origin = image.Origin{Stream: trigger.String(), Automatic: true}
		}
		unwanted := !sameBytes && (back.Digest != "" || !move.Pin)
		if r.isRollback() && move.Blamed || !r.isRollback() && unwanted {
			r.Reversal.Rejects = append(r.Reversal.Rejects, c.Name)
		}
		r.warnOfRestore(w.Ref(), c, back.Caveat)
	}
	return c
}

// Refuse keeps one container of a Reversal from going back.
func (r *Resolution) Refuse(c *Container, state State, reason string, why reconcile.Finding) {
	c.State, c.Reason, c.Latest = state, reason, ""
	r.Reversal.Rejects = slices.DeleteFunc(r.Reversal.Rejects, func(name string) bool { return name == c.Name })
	r.Reversal.Refusals = append(r.Reversal.Refusals, why)
}

func changedSince(ref cluster.Ref, container, run string, memory record.Memory) reconcile.Finding {
	finding := reconcile.Error(code.ChangedSince, ref, "someone else has changed container %s since", container)
	entries := memory.Entries()
	if len(entries) == 0 || entries[0].ID == run {
		return finding
	}
	for _, later := range entries[0].Moves {
		if later.Container == container && later.State == record.Current && later.Undoes == "" {
			return finding.WithHint("run %s did that; undo it first", entries[0].ID)
		}
	}
	return finding
}

// warnOfRestore says what is inexact about a move back to an earlier image, or will undo it.
func (r *Resolution) warnOfRestore(ref cluster.Ref, c Container, caveat code.Code) {
	switch caveat {
	case code.RestoredMovingTag:
		r.Add(reconcile.Warning(caveat, ref,
			"no digest is known for what container %s ran, so %s is restored as a tag, which may have moved",
			c.Name, c.Latest))
	case code.RestoredOnePlatform:
		r.Add(reconcile.Warning(caveat, ref,
			"container %s is restored to the image of one platform, as no index was found that holds it", c.Name).
			WithHint("on a cluster with several architectures, set the index's digest yourself"))
	}
	if c.Automatic {
		r.Add(reconcile.Warning(code.TriggerWillUndoRollback, ref,
			"the automatic trigger on %s will put its own image back in container %s", c.Stream, c.Name).
			WithCommand("point the tag at a good image, or run oc set triggers %s --manual", ref.Args()))
	}
}

// rollbackOf returns the moves of a failed rollout, each with what has become of it.
func rollbackOf(w workload.Workload, moves []record.Move) (recorded Recorded) {
	for _, move := range moves {
		state := record.Replaced
		switch now, _ := w.Container(move.Container); now.Image {
		case move.To:
			state = record.Current
		case move.From, move.Back.Image:
			state = record.Undone
		}
		recorded.Moves = append(recorded.Moves, record.MoveState{Move: move, State: state})
	}
	return recorded
}

// WithWhatRan completes the move of a workload that had no pods, and so has only a tag to go back to.
// Another workload that made the same move knows what that tag named.
func WithWhatRan(move record.Move, others []record.Move) record.Move {
	for _, known := range others {
		if len(move.Back.Ran) == 0 && known.Back.Image == move.Back.Image && image.Same(known.To, move.To) {
			move.Back = known.Back
		}
	}
	return move
}

func describeRollback(moves []image.Move) string { return "rolled back " + describeMoves(moves) }
