package undo

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// source is the verb's rollout.Source.
type source struct {
	*choice
	answers *lookup.Answers
	// rollsBack says that an undo which fails is itself taken back.
	rollsBack bool
}

// observation is everything that a resolution is made from.
type observation struct {
	workload workload.Workload
	// entry is the run to take back. last is the newest of the workload's runs.
	entry, last record.Entry
	// restored is keyed by container.
	restored map[string]lookup.Restored
	// failedBefore holds the containers whose earlier image an undo has tried, and that are not to try it again.
	failedBefore sets.Set[string]
}

func (s source) resolve(ctx context.Context, reads cluster.Reader, w workload.Workload) rollout.Resolution {
	memory := record.Read(ctx, reads, w)
	o := observation{workload: w, restored: map[string]lookup.Restored{}, failedBefore: sets.New[string]()}
	id := s.run
	if entries := memory.Entries(); len(entries) > 0 {
		o.last = entries[0]
		if id == "" && !memory.Incomplete() {
			id = runToUndo(o.last)
		}
	}
	var changed bool
	o.entry, changed = memory.Entry(id)
	if !changed {
		return s.withoutEntry(w, memory, o.last)
	}
	images := s.answers.Settled(ctx, reads, w)
	for _, move := range o.entry.Moves {
		if move.State == record.Current {
			o.restored[move.Container] = lookup.Restore(ctx, images, s.earlier(o.entry, move.Move))
		}
		if last, write, _ := memory.LastMove(move.Container); s.rollsBack && write.Rollback && last.Rejected {
			if last.From == o.restored[move.Container].Image {
				o.failedBefore.Insert(move.Container)
			}
		}
	}
	r := resolve(o)
	kinds := strings.Join(o.entry.OtherKinds, ",")
	if kinds != "" && s.selection.Lists() && len(s.selection.Args) == 0 {
		r.Add(reconcile.Warning(code.OtherKinds, cluster.Ref{},
			"run %s may have changed kinds that are not searched", id).
			WithHint("run the command again with the arguments %s --all", kinds))
	}
	if o.entry.SpansNamespaces && s.selection.All && !s.selection.AllNamespaces {
		r.Add(reconcile.Warning(code.OtherNamespaces, cluster.Ref{},
			"run %s may have changed other namespaces too", id).WithHint("add -A to take all of it back"))
	}
	if s.run == "" && len(r.Moves) == 0 && o.last.ID != id && !o.last.Rollback {
		r.Add(reconcile.Note(code.AlreadyTakenBack, w.Ref(), "its last change is an undo, which stands").
			WithHint("to reverse that, pass --run %s", o.last.ID))
	}
	return r
}

// earlier returns what a move goes back to. For one that itself went back, that is the very image that it left.
func (s source) earlier(entry record.Entry, move record.Move) image.Earlier {
	if _, takesBack := entry.TakesBack(); takesBack {
		return image.Earlier{Image: move.From}
	}
	return rollout.WithWhatRan(move, s.moves[entry.ID]).Back
}

// withoutEntry is a failure only for a workload that was named to have its own last change taken back.
func (s source) withoutEntry(w workload.Workload, memory record.Memory, last record.Entry) (r rollout.Resolution) {
	finding, inDoubt := memory.Doubt()
	other, hasSameImage := s.sameImageFrom(memory)
	switch {
	case inDoubt:
		r.Skipped = "history unknown"
	case s.run != "" && hasSameImage:
		r.Skipped = "not in that run"
		finding = reconcile.Warning(code.NoSuchRun, w.Ref(),
			"it keeps the same image, which it got from run %s", other).
			WithHint("to take that back too, pass --run %s", other)
	case s.run != "":
		r.Skipped = "not in that run"
		finding = reconcile.Warning(code.NoSuchRun, w.Ref(), "it has no record of run %s", s.run)
	case last.ID != "":
		finding = reconcile.Warning(code.NoSuchRun, w.Ref(), "its last change has already taken back another").
			WithHint("to reverse that, pass --run %s", last.ID)
	default:
		finding = reconcile.Warning(code.NoSuchRun, w.Ref(), "it has no recorded run to take back").
			WithHint("for a change that another tool made, there is kubectl rollout undo")
	}
	if s.run == "" {
		finding = finding.As(reconcile.SeverityError)
	}
	r.Add(finding)
	return r
}
