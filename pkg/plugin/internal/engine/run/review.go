package run

import (
	"context"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// reviewed holds the first plan of each of a batch's targets, if the verb has had them made ahead.
type reviewed[D any] struct {
	plans   []reconcile.Plan[D]
	planner reconcile.Planner[D]
}

func (r *Runner[D]) review(
	ctx context.Context, reads cluster.Reader, targets []cluster.Target, planner reconcile.Planner[D],
) reviewed[D] {
	if r.Review == nil {
		return reviewed[D]{planner: planner}
	}
	plans := make([]reconcile.Plan[D], len(targets))
	var planning sync.WaitGroup
	for i, target := range targets {
		r.slots <- struct{}{}
		planning.Go(func() {
			defer func() { <-r.slots }()
			if target.Err == nil && ctx.Err() == nil {
				plans[i] = planner(ctx, reads, target.Object)
			}
		})
	}
	planning.Wait()
	r.Review(plans)
	return reviewed[D]{plans: plans, planner: planner}
}

// plannerFor answers with the reviewed plan first. If that has gone stale, the engine comes back for another.
func (r reviewed[D]) plannerFor(index int) reconcile.Planner[D] {
	used := r.plans == nil
	return func(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.Plan[D] {
		if used {
			return r.planner(ctx, reads, target)
		}
		used = true
		return r.plans[index]
	}
}
