package run

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// Options are the settings that mean the same for every verb.
type Options struct {
	Client *cluster.Client
	DryRun reconcile.DryRun
	// FieldManager, if set, keeps the fields that are written.
	FieldManager string
	// Concurrency is how many targets are planned and written at once. Waits do not count against it.
	Concurrency int
	// Timeout bounds each wait, and Progress hears how they are going.
	Timeout  time.Duration
	Progress wait.Reporter
	// KeepObjects leaves in each result the objects as they are afterwards.
	KeepObjects bool
}

// Runner runs one verb.
type Runner[D any] struct {
	Options
	Verb[D]
	slots chan struct{}
}

// New returns a Runner for verb.
func New[D any](options Options, verb Verb[D]) *Runner[D] {
	return &Runner[D]{Options: options, Verb: verb, slots: make(chan struct{}, options.Concurrency)}
}

// Previewing returns a Runner like r that sends no write. It has a concurrency of its own.
func (r *Runner[D]) Previewing() *Runner[D] {
	options := r.Options
	options.DryRun = reconcile.ClientDryRun
	return New(options, r.Verb)
}

// PreviewsFirst reports whether the verb needs a preview before it writes, to ask the user or to make a backup.
func (r *Runner[D]) PreviewsFirst() bool {
	return r.DryRun == reconcile.NoDryRun && (r.Confirmation != nil || r.Backup != nil)
}

// Run works through the targets, and returns a result for each, in their order.
// Each phase reads afresh, so that it sees what the ones before have done.
func (r *Runner[D]) Run(ctx context.Context, phases [][]cluster.Target) []reconcile.Result[D] {
	var results []reconcile.Result[D]
	selected := slices.Values(slices.Concat(phases...))
	for _, targets := range phases {
		deleted := previewedDeletes(results)
		results = append(results, r.RunBatch(ctx, Batch[D]{
			Targets:  targets,
			Selected: selected,
			NewReader: func(scope *cluster.Scope) cluster.Reader {
				return hide(r.Client.NewReader(scope), deleted)
			},
		})...)
	}
	return results
}
