// Package history lists the runs that workloads have a record of.
package history

import (
	"cmp"
	"context"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// Details is one workload's part of a report.
type Details struct {
	// Runs has the newest first.
	Runs []Run `json:"runs"`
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
	// State is that of its moves, or mixed if they differ.
	State record.State `json:"state"`
	Moves []Move       `json:"moves"`
	// Verdict says how its rollout ended, if a run has waited for that.
	Verdict verdict.Verdict `json:"verdict,omitempty"`

	entry record.Entry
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

	workload cluster.Ref
}

// Result is the engine's, with this package's data.
type Result = reconcile.Result[Details]

// Verb returns the verb that reads the selected workloads' records. With an ID, it reads only that run's.
func Verb(selection cluster.Selection, id string) run.Verb[Details] {
	found := false
	narrow := func(ctx context.Context, reads cluster.Reader, all, _ []cluster.Target) []cluster.Target {
		return rollout.Keep(ctx, reads, all, func(w workload.Workload) bool {
			p := plan(w.Ref(), record.Read(ctx, reads, w), id)
			found = found || len(p.Data.Runs) > 0
			return len(p.Data.Runs) > 0 || len(p.Findings) > 0
		})
	}
	check := func(targets []cluster.Target) error {
		if id == "" || found {
			return nil
		}
		return cmp.Or(rollout.Unread(targets), rollout.NoSuchRun(id, targets))
	}
	planner := func(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.Plan[Details] {
		w, failure := rollout.ReadWorkload(ctx, reads, target)
		if failure != nil {
			return reconcile.Plan[Details]{}.Fail(*failure)
		}
		return plan(w.Ref(), record.Read(ctx, reads, w), id)
	}
	phases := []run.Phase{{Selection: rollout.Workloads(selection), Narrow: narrow}}
	return run.Verb[Details]{Selector: run.Selector{Phases: phases, Check: check}, Planner: run.Always(planner)}
}

func plan(ref cluster.Ref, memory record.Memory, id string) reconcile.Plan[Details] {
	p := reconcile.Plan[Details]{Data: Details{Runs: []Run{}}}
	if doubt, found := memory.Doubt(); found {
		p.Add(doubt)
	}
	for _, entry := range memory.Entries() {
		if id == "" || entry.ID == id {
			p.Data.Runs = append(p.Data.Runs, runOf(ref, entry))
		}
	}
	p.Message = render.Count(len(p.Data.Runs), "run")
	return p
}

func runOf(ref cluster.Ref, entry record.Entry) Run {
	r := Run{
		ID:       entry.ID,
		Time:     entry.Time,
		User:     entry.User,
		Verb:     entry.Verb,
		Reason:   entry.Reason,
		Rollback: entry.Rollback,
		Verdict:  entry.Verdict,
		entry:    entry,
	}
	for _, move := range entry.Moves {
		r.add(Move{
			Container: move.Container,
			From:      move.From,
			To:        move.To,
			Undoes:    move.Undoes,
			State:     move.State,
			workload:  ref,
		})
	}
	return r
}

func (r *Run) add(moves ...Move) {
	for _, move := range moves {
		r.Moves = append(r.Moves, move)
		r.State = cmp.Or(r.State, move.State)
		if r.State != move.State {
			r.State = mixed
		}
	}
}
