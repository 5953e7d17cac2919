// Package promote gives workloads the images that their namesakes run in another namespace or cluster.
package promote

import (
	"context"
	"iter"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Options is what the user asked for.
type Options struct {
	rollout.Order
	From *Upstream
	// Namespace is that of the selection, unless it spans all.
	Namespace string
}

// Verb returns the verb that ships to each selected workload what its namesake runs.
func Verb(
	selection cluster.Selection, answers *lookup.Answers, options Options, shipping rollout.Options,
) run.Verb[rollout.Data] {
	options.Named = selection.Names()
	pairs := &pairs{Options: options, selection: rollout.Workloads(selection)}
	verb := rollout.Verb(selection, source{pairs: pairs, answers: answers}.resolve, shipping)
	verb.Phases[0].Narrow, verb.Check = pairs.narrow, pairs.check
	shipPlanner := verb.Planner
	verb.Planner = func(selected iter.Seq[cluster.Target]) reconcile.Planner[rollout.Data] {
		plan := shipPlanner(selected)
		return func(ctx context.Context, reads cluster.Reader, target cluster.Object) rollout.Plan {
			if pairs.onlyUpstream.Has(target.Ref()) {
				return pairs.planMissing(target.Ref())
			}
			return plan(ctx, reads, target)
		}
	}
	return verb
}
