// Package history lists the changes to workloads' pod templates: the plugin's runs, and those of any other tool.
package history

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/timeline"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// Details is one workload's part of a report.
type Details struct {
	// Runs has the newest first.
	Runs []Run `json:"runs"`
	// Changes are those to its pod template that no run has made, the newest first.
	Changes []timeline.Change `json:"templateChanges"`

	// event is set in place of both in a row of the table.
	event *event
}

// Run is what one run did to one workload.
type Run struct {
	ID     string    `json:"id,omitempty"`
	Time   time.Time `json:"time"`
	User   string    `json:"user,omitempty"`
	Verb   string    `json:"verb,omitempty"`
	Reason string    `json:"reason,omitempty"`
	// Rollback marks a run that only finished the rollback which an earlier one owed.
	Rollback bool `json:"rollback,omitempty"`
	// Canary marks a run whose image has failed in a canary, and so never reached the template.
	Canary bool `json:"canary,omitempty"`
	// State is that of its moves, or mixed if they differ.
	State record.State `json:"state"`
	Moves []Move       `json:"moves"`
	// Verdict says how its rollout ended, if a run has waited for that.
	Verdict verdict.Verdict `json:"verdict,omitempty"`
	// IgnoredFreeze says that it shipped to a frozen namespace.
	IgnoredFreeze bool `json:"ignoredFreeze,omitempty"`
	// SkippedChecks are the names of those that it went without.
	SkippedChecks []string `json:"skippedChecks,omitempty"`

	entry record.Entry
	// sortTime puts it in order with others' changes too.
	sortTime time.Time
}

const mixed record.State = "mixed"

// Move is what a run did to one container.
type Move struct {
	Container string `json:"container"`
	From      string `json:"from,omitempty"`
	To        string `json:"to"`
	// Undoes is the ID of the run whose move this one took back.
	Undoes string       `json:"undoes,omitempty"`
	State  record.State `json:"state"`
}

// Plan is the engine's, with this package's data.
type Plan = reconcile.Plan[Details]

// Result is the engine's, with this package's data.
type Result = reconcile.Result[Details]

// Verb returns the verb that reads what has changed in the selected workloads since a moment, which may be zero.
func Verb(selection cluster.Selection, since time.Time) run.Verb[Details] {
	narrow := func(ctx context.Context, reads cluster.Reader, all, _ []cluster.Target) []cluster.Target {
		return rollout.Keep(ctx, reads, all, func(workload.Workload) bool { return true })
	}
	planner := plannerOf(func(ctx context.Context, reads cluster.Reader, w workload.Workload) Plan {
		memory := record.Read(ctx, reads, w)
		return planChanges(w.Ref(), memory, timeline.Read(ctx, reads, w, memory), since)
	})
	return run.Verb[Details]{
		Selector: run.Selector{Phases: []run.Phase{{Selection: rollout.Workloads(selection), Narrow: narrow}}},
		Planner:  planner,
		Related:  timeline.Queries,
	}
}

// RunVerb returns the verb that reads the selected workloads' records of one run.
func RunVerb(selection cluster.Selection, id string) run.Verb[Details] {
	plan := func(ctx context.Context, reads cluster.Reader, w workload.Workload) Plan {
		return planRuns(record.Read(ctx, reads, w), func(entry record.Entry) bool { return entry.ID == id })
	}
	found := false
	narrow := func(ctx context.Context, reads cluster.Reader, all, _ []cluster.Target) []cluster.Target {
		return rollout.Keep(ctx, reads, all, func(w workload.Workload) bool {
			p := plan(ctx, reads, w)
			found = found || len(p.Data.Runs) > 0
			return len(p.Data.Runs) > 0 || len(p.Findings) > 0
		})
	}
	check := func(targets []cluster.Target) error {
		if found {
			return nil
		}
		return cmp.Or(rollout.Unread(targets), rollout.NoSuchRun(id, targets))
	}
	phases := []run.Phase{{Selection: rollout.Workloads(selection), Narrow: narrow}}
	return run.Verb[Details]{Selector: run.Selector{Phases: phases, Check: check}, Planner: plannerOf(plan)}
}

func plannerOf(
	plan func(context.Context, cluster.Reader, workload.Workload) Plan,
) func(iter.Seq[cluster.Target]) reconcile.Planner[Details] {
	return run.Always(func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
		w, failure := rollout.ReadWorkload(ctx, reads, target)
		if failure != nil {
			return Plan{}.Fail(*failure)
		}
		return plan(ctx, reads, w)
	})
}

func planRuns(memory record.Memory, wanted func(record.Entry) bool) Plan {
	p := Plan{Data: Details{Runs: []Run{}, Changes: []timeline.Change{}}}
	if doubt, found := memory.Doubt(); found {
		p.Add(doubt)
	}
	for _, entry := range memory.Entries() {
		if wanted(entry) {
			p.Data.Runs = append(p.Data.Runs, runOf(entry))
		}
	}
	p.Message = render.Count(len(p.Data.Runs), "run")
	return p
}

func planChanges(ref cluster.Ref, memory record.Memory, changes timeline.Timeline, since time.Time) Plan {
	p := planRuns(memory, func(entry record.Entry) bool { return !entry.Time.Before(since) })
	for _, change := range slices.Backward(changes.Since(since)) {
		if change.Write == nil {
			p.Data.Changes = append(p.Data.Changes, change)
			continue
		}
		for i, r := range p.Data.Runs {
			if r.ID == change.Write.ID && change.SortTime.After(r.sortTime) {
				p.Data.Runs[i].sortTime = change.SortTime
			}
		}
	}
	p.Message += ", " + render.Count(len(p.Data.Changes), "other change")
	return withReadFailure(p, ref, changes.Err)
}

// withReadFailure lets a role that does not cover revisions see the rest.
func withReadFailure(p Plan, ref cluster.Ref, err error) Plan {
	if apierrors.IsForbidden(err) {
		unread := reconcile.NotChecked(cluster.Ref{}, "the earlier revisions of a "+ref.Kind, err)
		p.Add(unread.As(reconcile.SeverityWarning))
	} else if err != nil {
		p = p.Fail(reconcile.Failure(ref, err))
	}
	return p
}

func runOf(entry record.Entry) Run {
	r := Run{
		ID:       entry.ID,
		Time:     entry.Time,
		User:     entry.User,
		Verb:     entry.Verb,
		Reason:   entry.Reason,
		Rollback: entry.Rollback,
		Verdict:  entry.Verdict,
		entry:    entry,
		sortTime: entry.SortTime,
	}
	r.Canary, r.SkippedChecks, r.IgnoredFreeze = entry.Canary, entry.SkippedChecks, entry.IgnoredFreeze
	for _, move := range entry.Moves {
		r.Moves = append(r.Moves,
			Move{Container: move.Container, From: move.From, To: move.To, Undoes: move.Undoes, State: move.State})
		r.State = cmp.Or(r.State, move.State)
		if r.State != move.State {
			r.State = mixed
		}
	}
	return r
}
