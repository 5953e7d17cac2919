package run

import (
	"context"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Step is something that a verb asks the runner to do for one target after its writes: a Wait, a Read,
// an Apply or an AfterOthers. Each ends by asking the verb for the next step, and nil ends the chain.
type Step[D any] interface {
	take(ctx context.Context, f stepScope[D]) Step[D]
}

// Wait follows a condition until its outcome is known, the time is up or the run is interrupted.
type Wait[D any] struct {
	wait.Condition
	Then func(workload.Progress) Step[D]
}

// Read looks at the cluster as it is now.
type Read[D any] func(ctx context.Context, reads cluster.Reader) Step[D]

// Apply reads an object afresh, and plans and applies for it. Its changes and findings join the target's result.
type Apply[D any] struct {
	Object cluster.Object
	Plan   reconcile.Planner[D]
	Then   func(reconcile.Result[D]) Step[D]
}

// AfterOthers waits until the other targets of the batch have their final results, apart
// from those that wait in the same way. It is given those results, without their objects and changes.
type AfterOthers[D any] func(others []reconcile.Result[D]) Step[D]

// stepScope is what the steps of one target work with.
type stepScope[D any] struct {
	runner *Runner[D]
	waiter wait.Waiter
	ticket *ticket[D]
	result *reconcile.Result[D]
}

func (r *Runner[D]) followUp(ctx context.Context, waiter wait.Waiter, ticket *ticket[D], result *reconcile.Result[D]) {
	if r.FollowUp == nil {
		return
	}
	step := r.FollowUp(result)
	if r.DryRun != reconcile.NoDryRun {
		return
	}
	for step != nil {
		step = step.take(ctx, stepScope[D]{runner: r, waiter: waiter, ticket: ticket, result: result})
	}
}

func (w Wait[D]) take(ctx context.Context, f stepScope[D]) Step[D] {
	return w.Then(f.waiter.Until(ctx, w.Condition))
}

func (read Read[D]) take(ctx context.Context, f stepScope[D]) Step[D] {
	return read(ctx, f.runner.newReader())
}

func (then AfterOthers[D]) take(_ context.Context, f stepScope[D]) Step[D] {
	return then(f.ticket.await())
}

func (a Apply[D]) take(ctx context.Context, f stepScope[D]) Step[D] {
	r := f.runner
	r.slots <- struct{}{}
	live, err := r.Client.Refresh(ctx, a.Object)
	if err != nil {
		live = a.Object
	}
	outcome := r.reconcile(ctx, r.newReader(), cluster.Target{Object: live, Err: err}, a.Plan)
	<-r.slots
	f.result.Add(outcome.Findings...)
	for _, applied := range outcome.Applied {
		f.result.Record(applied)
	}
	return a.Then(outcome)
}
