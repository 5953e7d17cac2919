package rollout

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// round judges some rollouts, and watches all that have passed, until every one has a verdict at the same time.
type round struct {
	*execution
	ctx context.Context
	// undecided counts the items that have no verdict at present. watching ends when it first is zero.
	undecided    atomic.Int64
	watching     context.Context
	stopWatching context.CancelFunc
	watchers     sync.WaitGroup
}

// newRound expects one call of judge or decided for each of items.
func (x *execution) newRound(ctx context.Context, items []*item) *round {
	r := &round{execution: x, ctx: ctx}
	r.watching, r.stopWatching = context.WithCancel(ctx)
	r.undecided.Store(int64(len(items)))
	joining := sets.New(items...)
	for _, it := range x.watched() {
		if !joining.Has(it) {
			r.watchers.Go(func() { r.keepWatching(it) })
		}
	}
	return r
}

func (r *round) judge(it *item, condition wait.Condition) {
	r.watchers.Go(func() {
		r.judgeRollout(r.ctx, it, condition)
		r.decided()
		r.keepWatching(it)
	})
}

func (r *round) decided() {
	if r.undecided.Add(-1) == 0 {
		r.stopWatching()
	}
}

// keepWatching judges a rollout that has passed again, if it stops being up while others have no verdict.
func (r *round) keepWatching(it *item) {
	unsettled := func(state workload.State) bool { return !state.AtRest() }
	for it.judge != nil && it.waiter.Watch(r.watching, it.condition(), unsettled) {
		r.undecided.Add(1)
		r.judgeRollout(r.ctx, it, it.condition())
		r.decided()
	}
}

func (r *round) wait() {
	r.watchers.Wait()
	r.stopWatching()
}

// confirm asks the server whether the rollouts that have passed are still up, and judges again those that are not.
// Their watches would have shown no change if they had stalled, or if a link was down.
func (x *execution) confirm(ctx context.Context) {
	for ctx.Err() == nil {
		watched := x.watched()
		up := make([]bool, len(watched))
		concurrent.Each(watched, concurrent.Unlimited, func(i int, it *item) {
			up[i] = it.waiter.ReadAgain(ctx, it.condition(), it.judgement.Progress).State.AtRest()
		})
		var doubted []*item
		for i, it := range watched {
			if !up[i] {
				doubted = append(doubted, it)
			}
		}
		if len(doubted) == 0 || ctx.Err() != nil {
			return
		}
		r := x.newRound(ctx, doubted)
		for _, it := range doubted {
			condition := it.condition()
			condition.Confirm = true
			r.judge(it, condition)
		}
		r.wait()
	}
}

func (x *execution) watched() []*item {
	return slices.DeleteFunc(slices.Clone(x.items), func(it *item) bool { return it.judge == nil })
}

func (it *item) condition() wait.Condition { return it.judge.Condition(it.site.options.Now()) }

// startWaiters gives the items of each site one set of watches, which lasts until ctx ends.
func (x *execution) startWaiters(ctx context.Context) {
	if !x.judges() {
		return
	}
	x.perSite(x.items, func(s *site, items []*item) {
		if s.Err != nil {
			return
		}
		waiter := &wait.Waiter{
			Source:    s.Cluster.Watch(ctx, cluster.NewScope(s.Targets, RelatedQueries)),
			NewReader: s.Cluster.NewReader,
			Timeout:   x.Timeout,
			Reporter:  waitReporter{context: s.Context, emit: x.emit},
		}
		for _, it := range items {
			it.waiter = waiter
		}
	})
}

// waitReporter turns the progress of a site's waits into events.
type waitReporter struct {
	context string
	emit    Observer
}

func (r waitReporter) Update(target cluster.Ref, message string, elapsed time.Duration) {
	r.emit(Waiting{Context: r.context, Target: target, Message: message, Elapsed: elapsed})
}

func (r waitReporter) Done(target cluster.Ref) { r.emit(Waiting{Context: r.context, Target: target}) }
