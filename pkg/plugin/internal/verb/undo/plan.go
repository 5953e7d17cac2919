package undo

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// recordedIn returns what there is to take back of a run. known are its moves on all workloads.
func recordedIn(entry record.Entry, known []record.Move) rollout.Recorded {
	recorded := rollout.Recorded{Run: entry.ID, Moves: slices.Clone(entry.Moves)}
	_, takesBack := entry.TakesBack()
	for i, move := range recorded.Moves {
		recorded.Moves[i].Move = rollout.WithWhatRan(move.Move, known)
		// A move that itself went back returns to the very image that it left.
		if takesBack {
			recorded.Moves[i].Back = image.Earlier{Image: move.From}
		}
	}
	return recorded
}

// refuseFailedImages keeps an undo that was rolled back from trying the same earlier image again and again.
func refuseFailedImages(r *rollout.Resolution, ref cluster.Ref, memory record.Memory) {
	for i, c := range r.Containers {
		last, write, _ := memory.LastMove(c.Name)
		if c.Moves() && write.Rollback && last.Rejected && last.From == c.Latest {
			r.Refuse(&r.Containers[i], rollout.Unresolved, "earlier image fails", reconcile.Error(
				code.ImageRejected, ref,
				"container %s has gone back to %s before, and failed", c.Name, c.Latest).
				WithHint("to go back all the same, leave out --rollback-on-failure"))
		}
	}
}

// explain says which run is taken back, and where that goes further than the run's own change.
func explain(r *rollout.Resolution, ref cluster.Ref, entry record.Entry) {
	_, takesBack := entry.TakesBack()
	for _, move := range entry.Moves {
		if r.Container(move.Container).Moves() && !takesBack && move.From != "" && skipsFrom(move.Move) {
			r.Add(reconcile.Note(code.WentFurtherBack, ref,
				"container %s goes back past %s, which had not come up", move.Container, move.From))
		}
	}
	if r.HasMoves() {
		r.Add(reconcile.Note(code.TakingBack, cluster.Ref{}, "this takes back run %s, %s", entry.ID, entry))
	}
}

// skipsFrom reports whether a move goes back to another image than the one that the template had.
func skipsFrom(move record.Move) bool {
	from, _ := image.Parse(move.From)
	back, _ := image.Parse(move.Back.Image)
	return from.FollowedTag() != back.FollowedTag() || back.Digest != "" && back.Digest != from.Digest
}
