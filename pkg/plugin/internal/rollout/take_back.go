package rollout

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Retreat is what is known when a whole run is taken back.
type Retreat struct {
	// Why is the finding of a workload that has not failed itself.
	Why reconcile.Finding
	// Here are the results so far in one cluster, and Everywhere those in all.
	Here, Everywhere []Result
}

// TakeBack returns the verb that rolls back what the workloads' records show of the run, whichever call wrote it.
func TakeBack(retreat Retreat, options Options) run.Verb[Data] {
	t := takeBack{Retreat: retreat, options: options, earlier: map[cluster.Ref]Result{}}
	for _, result := range retreat.Here {
		t.earlier[result.Target] = result
		t.known = append(t.known, slices.Concat(result.Data.moves, result.Data.takenBack)...)
	}
	return run.Verb[Data]{Planner: run.Always(t.plan), Related: RelatedQueries, FollowUp: t.followUp}
}

type takeBack struct {
	Retreat
	options Options
	earlier map[cluster.Ref]Result
	// known are the moves in the same cluster, which can say what a tag named there.
	known []record.Move
}

// plan writes nothing. It finds the moves for the rollback that follows.
func (t takeBack) plan(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
	w, failure := ReadWorkload(ctx, reads, target)
	if failure != nil {
		return Plan{}.Fail(*failure)
	}
	p := Plan{Data: Data{workload: w, run: t.options.Run}}
	entry, recorded := record.Read(ctx, reads, w).Entry(t.options.Run.ID)
	if !recorded && !reconcile.InDoubt(t.earlier[w.Ref()].Findings) {
		p.Add(reconcile.Warning(code.NotRolledBack, w.Ref(),
			"it has lost its record of this run, so it stays as it is"))
	}
	for _, move := range entry.Moves {
		switch move.State {
		case record.Current:
			c := containerNamed(t.earlier[w.Ref()].Data.Containers, move.Container)
			_, c.Blamed = rejecterOf(move.To, t.Everywhere)
			p.Data.Containers = append(p.Data.Containers, c)
			p.Data.moves = append(p.Data.moves, WithWhatRan(move.Move, t.known))
		case record.Replaced:
			p.Add(reconcile.Warning(code.NotRolledBack, w.Ref(),
				"someone else has changed container %s since", move.Container))
		}
	}
	return p
}

func (t takeBack) followUp(result *Result) step {
	switch earlier := t.earlier[result.Target]; {
	case result.Outcome == reconcile.Failed, result.Outcome == reconcile.Skipped:
		result.Outcome, result.Message = reconcile.Failed, "not rolled back: "+result.Message
		result.Add(reconcile.Warning(code.RollbackOwed, result.Target,
			"the run has failed, and its rollback here is still owed").WithHint(runAgain))
		return nil
	case len(result.Data.moves) == 0 && len(result.Findings) == 0:
		return nil
	case earlier.Outcome == reconcile.Failed:
		result.Outcome, result.Message = reconcile.Failed, earlier.Message
	default:
		result.Fail(t.Why)
	}
	if len(result.Data.moves) == 0 {
		return nil
	}
	return followUp{Options: t.options, result: result}.rollBack(result.Data.workload)
}
