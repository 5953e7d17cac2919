package rollout

import (
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// probation is how long after its write a rollout that the controller calls complete can still be held to
// have failed. Later trouble is no longer put down to it, and so never rolls back an image that served for weeks.
const probation = time.Hour

// openWrite returns the plugin's last write, if its rollout may still need a verdict.
func (o observation) openWrite() (record.Write, bool) {
	if write, found := o.memory.LastWrite(); found {
		// A run in waves answers for its first writes until its last wave is through.
		sameRun := write.ID != "" && write.ID == o.run.ID
		return write, sameRun || o.now.Sub(write.Time) < probation || o.neverCompleted()
	}
	// A change-cause outlives its rollout, so it counts only while pods still serve an image from before it.
	var write record.Write
	for _, move := range o.memory.UnrecordedMoves() {
		container, _ := o.workload.Container(move.Container)
		move.Back = servedImage(container, o.pods)
		if move.Back.Image != container.Image {
			write.Moves = append(write.Moves, move)
		}
	}
	return write, len(write.Moves) > 0
}

// mayBeUnrecordedRollout picks an unfinished rollout that only the change-cause ties to the plugin.
func (o observation) mayBeUnrecordedRollout() bool {
	_, recorded := o.memory.LastWrite()
	return !recorded && o.neverCompleted() && len(o.memory.UnrecordedMoves()) > 0
}

func (o observation) neverCompleted() bool {
	if o.workload.Is(cluster.DeploymentConfigs) {
		state := o.lastRollout().State
		return state == workload.Pending || state == workload.Failed
	}
	return workload.NeverCompleted(o.workload.Object)
}

// takeUp notes an earlier write that may still need a verdict.
func (d *Data) takeUp(o observation, options Options) {
	if !options.judges() {
		return
	}
	write, open := o.openWrite()
	d.undone = write.TakesBack() && !write.Rollback
	if write.Rollback {
		d.takenBack = o.memory.RolledBackMoves()
	}
	if !open {
		return
	}
	d.open, d.goingBack = true, write.TakesBack()
	d.undoable = write.ID != "" && !write.TakesBack()
	// Only undo itself may roll back an undo. A watch that did so would overrule the person who asked for it.
	if !write.TakesBack() || !write.Rollback && o.Undo != nil {
		d.moves = write.Moves
	}
}
