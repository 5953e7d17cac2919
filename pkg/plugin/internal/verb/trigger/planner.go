package trigger

import (
	"context"
	"sync/atomic"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// planner plans for the Triggers of one run.
type planner struct {
	Options
	// prefetched goes to the first observer alone, as a later one is made in order to see changes.
	prefetched atomic.Pointer[subscriptionIndexes]
}

func newPlanner(options Options) *planner {
	p := &planner{Options: options}
	p.prefetched.Store(&subscriptionIndexes{})
	return p
}

// prefetch reads a namespace's Subscriptions while its Triggers are still being selected.
func (p *planner) prefetch(ctx context.Context, reads cluster.Reader, namespace string) {
	indexes := p.prefetched.Load()
	if served, _ := reads.Serves(ctx, Triggers); served && indexes != nil {
		early := observer{source: reads, subscriptions: indexes}
		early.subscriptionsIn(ctx, namespace)
	}
}

type observerKey struct{}

// observerOf returns the one observer of a Reader.
func (p *planner) observerOf(reads cluster.Reader) *observer {
	r, _ := cluster.Derive(reads, observerKey{}, func() (*observer, error) {
		r := newObserver(reads)
		if indexes := p.prefetched.Swap(nil); indexes != nil {
			r.subscriptions = indexes
		}
		return r, nil
	})
	return r
}

func (p *planner) plan(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
	r := p.observerOf(reads)
	o, err := r.observe(ctx, target, p.Options)
	if err != nil {
		return Plan{}.Fail(reconcile.Failure(target.Ref(), err))
	}
	// Were the Trigger replaced meanwhile, its successor's Subscription would look like a leftover.
	if p.Prune && len(o.siblings) > 0 {
		live, err := reads.Refresh(ctx, target)
		o.confirmed = err == nil && live.GetUID() == target.GetUID()
	}
	if p.Event != nil {
		o.station = stationOf(o, *p.Event, p.Options)
		o.onward = r.observeOnward(ctx, o.station, p.Options)
	}
	return plan(o, p.Options)
}
