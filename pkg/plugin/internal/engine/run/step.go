package run

import (
	"context"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Step is something that a verb asks the runner to do for one target after its writes: a Wait or a Read.
// Each ends by asking the verb for the next step, and nil ends the chain.
type Step[D any] interface {
	take(ctx context.Context, waiter *wait.Waiter) Step[D]
}

// Wait follows a condition until its outcome is known, the time is up or the run is interrupted.
type Wait[D any] struct {
	wait.Condition
	Then func(workload.Progress) Step[D]
}

// Read looks at the cluster as it is now.
type Read[D any] func(ctx context.Context, reads cluster.Reader) Step[D]

func (r *Runner[D]) followUp(ctx context.Context, waiter *wait.Waiter, result *reconcile.Result[D]) {
	if r.FollowUp == nil {
		return
	}
	step := r.FollowUp(result)
	for step != nil && r.DryRun == reconcile.NoDryRun {
		step = step.take(ctx, waiter)
	}
}

func (w Wait[D]) take(ctx context.Context, waiter *wait.Waiter) Step[D] {
	return w.Then(waiter.Until(ctx, w.Condition))
}

func (read Read[D]) take(ctx context.Context, waiter *wait.Waiter) Step[D] {
	return read(ctx, waiter.NewReader(nil))
}
