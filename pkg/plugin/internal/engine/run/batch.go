package run

import (
	"context"
	"iter"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Batch is a set of targets that are worked on side by side, and share their reads and watches.
type Batch[D any] struct {
	Targets []cluster.Target
	// Selected yields every target of the run.
	Selected iter.Seq[cluster.Target]
	// NewReader returns a Reader that has read nothing yet.
	NewReader func(*cluster.Scope) cluster.Reader
	// Done, if set, is given each result as soon as it is final, from any goroutine.
	Done func(target cluster.Target, result reconcile.Result[D])
}

// RunBatch plans, applies and follows up for every target, and returns the results in the targets' order.
// Once ctx ends, it starts nothing new.
func (r *Runner[D]) RunBatch(ctx context.Context, batch Batch[D]) []reconcile.Result[D] {
	scope := cluster.NewScope(batch.Targets, r.Related)
	reads, planner := batch.NewReader(scope), r.Planner(batch.Selected)
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	waiter := &wait.Waiter{
		Source:    r.Client.NewCache(watching, wait.CacheOptions(scope)),
		NewReader: r.Client.NewReader,
		Timeout:   r.Timeout,
		Reporter:  r.Progress,
	}

	results := make([]reconcile.Result[D], len(batch.Targets))
	var running sync.WaitGroup
	for i, target := range batch.Targets {
		r.slots <- struct{}{}
		running.Go(func() {
			result := &results[i]
			*result = r.reconcile(ctx, reads, target, planner)
			result.UID = target.GetUID()
			<-r.slots
			r.followUp(ctx, waiter, result)
			if batch.Done != nil {
				r.finish(ctx, batch.NewReader(nil), result)
				batch.Done(target, *result)
			} else if r.Describe == nil {
				r.finish(ctx, nil, result)
			}
		})
	}
	running.Wait()
	if batch.Done == nil && r.Describe != nil {
		// Describing last lets all results share one read, from after every write.
		afterwards := batch.NewReader(scope)
		for i := range results {
			r.finish(ctx, afterwards, &results[i])
		}
	}
	return results
}

func (r *Runner[D]) reconcile(
	ctx context.Context, reads cluster.Reader, target cluster.Target, planner reconcile.Planner[D],
) reconcile.Result[D] {
	if target.Err != nil {
		result := reconcile.Result[D]{Target: target.Ref()}
		result.Fail(reconcile.Failure(target.Ref(), target.Err))
		return result
	}
	engine := reconcile.Engine{Writer: r.Client, NewReader: r.newReader, DryRun: r.DryRun, FieldManager: r.FieldManager}
	return reconcile.Reconcile(ctx, engine, reads, target.Object, planner)
}

func (r *Runner[D]) newReader() cluster.Reader { return r.Client.NewReader(nil) }

func (r *Runner[D]) finish(ctx context.Context, reads cluster.Reader, result *reconcile.Result[D]) {
	if r.Describe != nil {
		r.Describe(ctx, reads, result)
	}
	if !r.KeepObjects {
		result.DropObjects()
	}
}
