package undo

import (
	"context"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
)

// source is the verb's rollout.Source.
type source struct {
	*choice
	answers *lookup.Answers
	options Options
}

func (s source) resolve(ctx context.Context, reads cluster.Reader, w workload.Workload) rollout.Resolution {
	memory := record.Read(ctx, reads, w)
	var last record.Entry
	id := s.run
	if entries := memory.Entries(); len(entries) > 0 {
		last = entries[0]
		if id == "" && !memory.Incomplete() {
			id = runToUndo(last)
		}
	}
	entry, changed := memory.Entry(id)
	others := readOthersChange(ctx, reads, w, memory)
	if !changed {
		return s.withoutEntry(w, memory, last, others)
	}
	recorded := recordedIn(entry, s.moves[id])
	recorded.Force = s.options.Force
	r := rollout.Reverse(ctx, s.answers.Settled(ctx, reads, w), w, memory, recorded)
	if s.options.RollsBack {
		refuseFailedImages(&r, w.Ref(), memory)
	}
	explain(&r, w.Ref(), entry)
	kinds := strings.Join(entry.OtherKinds, ",")
	if kinds != "" && s.selection.Lists() && len(s.selection.Args) == 0 {
		r.Add(reconcile.Warning(code.OtherKinds, cluster.Ref{},
			"run %s may have changed kinds that are not searched", id).
			WithHint("run the command again with the arguments %s --all", kinds))
	}
	if entry.SpansNamespaces && s.selection.All && !s.selection.AllNamespaces {
		r.Add(reconcile.Warning(code.OtherNamespaces, cluster.Ref{},
			"run %s may have changed other namespaces too", id).WithHint("add -A to take all of it back"))
	}
	switch {
	case others != nil && !onlyTookBack(*others, id):
		later := changedLater(w.Ref(), *others, id)
		if s.leavesLastChange(r) {
			r.Reversal.Refusals = append(r.Reversal.Refusals, later.As(reconcile.SeverityError))
		} else {
			r.Add(later)
		}
	case s.Choice == LastChanges && !r.HasMoves() && last.ID != id && !last.Rollback:
		r.Add(reconcile.Note(code.AlreadyTakenBack, w.Ref(), "its last change is an undo, which stands").
			WithHint("to reverse that, pass --run %s", last.ID))
	}
	r.Add(s.whatServes(ctx, reads, w, r, memory, entry))
	return r
}

// leavesLastChange picks an undo that was asked for whatever came last, and has nothing of its own to take back.
// Its success would pass for having dealt with another tool's change.
func (s source) leavesLastChange(r rollout.Resolution) bool {
	return s.Choice == LastChanges && !r.HasMoves() || s.Choice == LastRun && !s.stands
}

// withoutEntry is for a workload that the run has not changed. others is nil unless another tool has.
func (s source) withoutEntry(
	w workload.Workload, memory record.Memory, last record.Entry, others *timeline.Timeline,
) (r rollout.Resolution) {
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
	case s.Choice == LastRun && others != nil && others.Current().Time.After(s.time):
		r.Skipped, finding = "changed by another tool", changedLater(w.Ref(), *others, s.run)
	case s.Choice == LastRun:
		r.Skipped = "not in that run"
		r.Add(reconcile.Note(code.NoSuchRun, w.Ref(), "it has no record of run %s", s.run))
		return r
	case s.run != "":
		r.Skipped = "not in that run"
		finding = reconcile.Warning(code.NoSuchRun, w.Ref(), "it has no record of run %s", s.run)
	case last.ID != "":
		finding = reconcile.Warning(code.NoSuchRun, w.Ref(), "its last change has already taken back another").
			WithHint("to reverse that, pass --run %s", last.ID)
	case others != nil:
		finding = reconcile.Warning(code.NoSuchRun, w.Ref(),
			"it has no recorded run to take back, and %s made its last change", others.Current().Author()).
			WithWayBack(others.WayBack())
	default:
		finding = reconcile.Warning(code.NoSuchRun, w.Ref(), "it has no recorded run to take back")
	}
	if s.Choice == LastChanges || finding.Code == code.ChangedLater && s.leavesLastChange(r) {
		finding = finding.As(reconcile.SeverityError)
	}
	r.Add(finding)
	return r
}
