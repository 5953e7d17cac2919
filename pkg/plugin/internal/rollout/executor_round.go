package rollout

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/verdict"
)

// round watches the rollouts of one batch, and all that have passed before it, until every one has a verdict.
type round struct {
	*execution
	ctx context.Context
	// undecided counts the items that have no verdict at present. holding ends when it first is zero.
	undecided atomic.Int64
	holding   context.Context
	release   context.CancelFunc
	// watched counts all the items that the round has watched.
	watched  atomic.Int64
	watchers sync.WaitGroup
}

// newRound expects a call of add for each of the batch's items.
func (x *execution) newRound(ctx context.Context, items int) *round {
	r := &round{execution: x, ctx: ctx}
	r.holding, r.release = context.WithCancel(ctx)
	r.undecided.Store(int64(items))
	for _, it := range x.items {
		if it.judge != nil {
			r.watched.Add(1)
			r.watchers.Go(func() { r.hold(it) })
		}
	}
	return r
}

// add has the rollout of an item judged, if its step asks for that and has got so far.
func (r *round) add(it *item) {
	if !r.judges() || it.Action == NoAction || it.Action == Write && it.phase != Written {
		// Nothing can change its result now, so --watch need not keep it waiting.
		if r.Wait == WaitForOwn || r.Wait == NoWait {
			r.finish(it)
		}
		r.decided()
		return
	}
	it.judge = verdict.New(r.rolloutOf(it), r.Limits)
	r.watched.Add(1)
	r.watchers.Go(func() {
		r.judgeRollout(r.ctx, it, it.judge.Condition(r.options.Now()))
		r.decided()
		r.hold(it)
	})
}

func (r *round) decided() {
	if r.undecided.Add(-1) == 0 {
		r.release()
	}
}

// hold watches a rollout that has passed while others have no verdict, and judges it again if it stops being up.
func (r *round) hold(it *item) {
	unsettled := func(state workload.State) bool { return !state.AtRest() }
	for it.judge != nil && it.waiter.Watch(r.holding, it.judge.Condition(r.options.Now()), unsettled) {
		r.undecided.Add(1)
		r.judgeRollout(r.ctx, it, it.judge.Condition(r.options.Now()))
		r.decided()
	}
	// A watch that has stalled, or a link that is down, shows no change either.
	if it.judge != nil && r.ctx.Err() == nil && r.watched.Load() > 1 {
		condition := it.judge.Condition(r.options.Now())
		condition.Confirm = true
		r.judgeRollout(r.ctx, it, condition)
	}
}

func (r *round) end() {
	r.watchers.Wait()
	r.release()
}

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
