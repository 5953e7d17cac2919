// Package promote gives workloads the images that their namesakes run in another namespace or cluster.
package promote

import (
	"context"
	"iter"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
)

// Options is what the user asked for.
type Options struct {
	ship.Order
	From *Upstream
	// Namespace is that of the selection, unless it spans all.
	Namespace string
}

// Verb returns the verb that ships to each selected workload what its namesake runs.
func Verb(
	selection cluster.Selection, answers *lookup.Answers, options Options, shipping ship.Options,
) run.Verb[ship.Data] {
	options.Named = selection.Names()
	pairs := &pairs{Options: options, selection: ship.Workloads(selection)}
	verb := ship.Verb(selection, source{pairs: pairs, answers: answers}.resolve, shipping)
	verb.Phases[0].Narrow, verb.Check = pairs.narrow, pairs.check
	shipPlanner := verb.Planner
	verb.Planner = func(selected iter.Seq[cluster.Target]) reconcile.Planner[ship.Data] {
		plan := shipPlanner(selected)
		return func(ctx context.Context, reads cluster.Reader, target cluster.Object) ship.Plan {
			if pairs.onlyUpstream.Has(target.Ref()) {
				return pairs.planMissing(target.Ref())
			}
			return plan(ctx, reads, target)
		}
	}
	return verb
}
