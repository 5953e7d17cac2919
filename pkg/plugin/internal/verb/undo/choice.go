package undo

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// choice finds the run to take back, and the workloads that it changed.
type choice struct {
	Choice
	selection cluster.Selection
	// run is empty if each named workload is to take back its own last change.
	run string
	// found says that some workload has a record of it.
	found bool
	// time is when it last wrote, and stands says that some of it is left to take back.
	time   time.Time
	stands bool
	// moves holds those of every run, by its ID.
	moves map[string][]record.Move
	// unsure says why the last run cannot be told.
	unsure error
}

func (c *choice) narrow(ctx context.Context, reads cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	memories, templates := map[cluster.Ref]record.Memory{}, map[cluster.Ref]workload.Workload{}
	var latest Latest
	c.moves = map[string][]record.Move{}
	workloads := rollout.Keep(ctx, reads, found, func(w workload.Workload) bool {
		memory := record.Read(ctx, reads, w)
		memories[w.Ref()], templates[w.Ref()] = memory, w
		latest.note(w.Ref(), memory)
		for _, entry := range memory.Entries() {
			c.noteMoves(entry)
		}
		return true
	})
	if c.run == "" && !c.selection.Names() {
		latest.noteUnread(found)
		c.run, c.unsure = latest.Run()
	}
	for _, memory := range memories {
		c.noteRun(memory)
	}
	workloads = slices.DeleteFunc(workloads, func(target cluster.Target) bool {
		memory, read := memories[target.Ref()]
		if !read {
			return false
		}
		_, changed := memory.Entry(c.run)
		_, inDoubt := memory.Doubt()
		_, hasSameImage := c.sameImageFrom(memory)
		mayBeLater := c.Choice == LastRun && c.found && mayHaveChangedAfter(templates[target.Ref()], c.time)
		return !changed && !inDoubt && !hasSameImage && !mayBeLater
	})
	if c.selection.Names() {
		return found
	}
	return workloads
}

func (c *choice) noteRun(memory record.Memory) {
	entry, changed := memory.Entry(c.run)
	c.found = c.found || changed
	if entry.Time.After(c.time) {
		c.time = entry.Time
	}
	for _, move := range entry.Moves {
		c.stands = c.stands || move.State == record.Current
	}
}

// noteMoves keeps each distinct move once, as a run makes the same one on many workloads.
func (c *choice) noteMoves(entry record.Entry) {
	for _, move := range entry.Moves {
		known := slices.ContainsFunc(c.moves[entry.ID], func(other record.Move) bool {
			return other.To == move.To && other.Back.Image == move.Back.Image &&
				len(other.Back.Ran) >= len(move.Back.Ran)
		})
		if !known {
			c.moves[entry.ID] = append(c.moves[entry.ID], move.Move)
		}
	}
}

// sameImageFrom returns another run by which a workload has an image that is being taken back,
// as when a release was interrupted and then run again.
func (c *choice) sameImageFrom(memory record.Memory) (run string, found bool) {
	for _, entry := range memory.Entries() {
		for _, move := range entry.Moves {
			same := func(undone record.Move) bool { return undone.Undoes == "" && image.Same(undone.To, move.To) }
			if move.State == record.Current && move.Undoes == "" && slices.ContainsFunc(c.moves[c.run], same) {
				return entry.ID, true
			}
		}
	}
	return "", false
}

// runToUndo returns the run that a workload's last entry stands for. After an undo that is still the run
// which it took back, so the same command finishes an undo that was cut short, and never reverses one.
func runToUndo(last record.Entry) string {
	if run, takesBack := last.TakesBack(); takesBack {
		return run
	}
	return last.ID
}

func (c *choice) check(targets []cluster.Target) error {
	args := c.selection.Args
	if len(args) == 1 && record.IsRunID(args[0]) && apierrors.IsNotFound(rollout.Unread(targets)) {
		return fmt.Errorf("no workload is named %s; to take back the run with that ID, give --run %[1]s", args[0])
	}
	if c.unsure != nil || c.found || c.run == "" && c.selection.Names() {
		return c.unsure
	}
	return cmp.Or(rollout.Unread(targets), rollout.NoSuchRun(c.run, targets))
}
