package undo

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// choice finds the run to take back, and the workloads that it changed.
type choice struct {
	selection cluster.Selection
	// run is empty if each named workload is to take back its own last change.
	run string
	// found says that some workload has a record of it.
	found bool
	// ran holds what an earlier bare tag named, for the workloads that had no pods to tell them.
	ran map[earlierTag][]string
}

type earlierTag struct{ run, image string }

func (c *choice) narrow(ctx context.Context, reads cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	memories := map[cluster.Ref]record.Memory{}
	var last record.Entry
	c.ran = map[earlierTag][]string{}
	workloads := ship.Keep(ctx, reads, found, func(w workload.Workload) bool {
		memories[w.Ref()] = record.Read(ctx, reads, w)
		for _, entry := range memories[w.Ref()].Entries() {
			c.noteWhatRan(entry)
			if entry.Order.After(last.Order) {
				last = entry
			}
		}
		return true
	})
	if c.run == "" && !c.selection.Names() && len(last.Moves) > 0 {
		c.run = runToUndo(last)
	}
	workloads = slices.DeleteFunc(workloads, func(target cluster.Target) bool {
		memory, read := memories[target.Ref()]
		if !read {
			return false
		}
		_, changed := memory.Entry(c.run)
		_, inDoubt := memory.Doubt()
		c.found = c.found || changed
		return !changed && !inDoubt
	})
	if c.selection.Names() {
		return found
	}
	return workloads
}

func (c *choice) noteWhatRan(entry record.Entry) {
	for _, move := range entry.Moves {
		if len(move.Back.Ran) > 0 {
			c.ran[earlierTag{run: entry.ID, image: move.Back.Image}] = move.Back.Ran
		}
	}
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
	if c.found || c.run == "" && c.selection.Names() {
		return nil
	}
	if err := ship.Unread(targets); err != nil {
		return err
	}
	return ship.NoSuchRun(c.run, targets)
}
