// Package run takes any verb from its selection to its results. It never prints.
package run

import (
	"context"
	"iter"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Verb says what to select, how to plan for it, and what is to follow. Only Phases and Planner are required.
type Verb[D any] struct {
	Selector

	// Planner returns the planning step for one batch of targets. selected yields every target
	// of the run; where one comes twice, the later is the newer.
	Planner func(selected iter.Seq[cluster.Target]) reconcile.Planner[D]
	// Related says which label queries a target's plan and wait will make, so that many targets can share a request.
	Related func(target cluster.Object) []cluster.Query

	// Confirmation has the changes previewed, and made only if the user agrees.
	Confirmation *Confirmation
	// Backup is given the targets that a preview would change, before any is. An error stops the run.
	Backup func(targets []cluster.Object) error

	// FollowUp is given each result once its changes are made or previewed. It may amend the result, and
	// returns what to do next, or nil. The step is not taken in a dry run.
	FollowUp func(result *reconcile.Result[D]) Step[D]
	// Describe completes each final result from what the cluster holds after the writes.
	Describe func(ctx context.Context, reads cluster.Reader, result *reconcile.Result[D])

	// Forget drops what the verb remembers of the world outside the cluster.
	Forget func()
	// IgnoresStatus says that no plan depends on its target's status, which can change all the time.
	IgnoresStatus bool
}

// Always returns a Verb's Planner for a verb that plans for each target without regard to the others.
func Always[D any](planner reconcile.Planner[D]) func(iter.Seq[cluster.Target]) reconcile.Planner[D] {
	return func(iter.Seq[cluster.Target]) reconcile.Planner[D] { return planner }
}

// Selector is the part of a Verb that finds its targets.
type Selector struct {
	// AddOn, if set, is what the cluster must have for there to be any.
	AddOn *AddOn
	// Phases are worked through in order: one starts when the one before has ended.
	Phases []Phase
	// Check may refuse the run, before anything is planned.
	Check func(targets []cluster.Target) error
	// Remark may tell of what the selection leaves out.
	Remark func(ctx context.Context, client *cluster.Client) []reconcile.Finding
	// Prefetch may start reads that plans in the namespace will need, while the targets are still being read.
	Prefetch func(ctx context.Context, reads cluster.Reader, namespace string)
}

// AddOn is an extension of Kubernetes, and a type by which to tell that a cluster has it.
type AddOn struct {
	Name string
	Type cluster.Type
}

// Phase is a set of targets that are worked on side by side.
type Phase struct {
	cluster.Selection
	// Narrow, if set, returns those of the found targets that the verb is to look at.
	// earlier are the targets of the phases before.
	Narrow func(ctx context.Context, reads cluster.Reader, found, earlier []cluster.Target) []cluster.Target
}
