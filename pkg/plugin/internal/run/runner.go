package run

import (
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/wait"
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

// Confirm shows the user a preview and asks a question. It returns an error unless the answer is yes.
type Confirm[D any] func(ctx context.Context, preview []reconcile.Result[D], question, refusal string) error

// Run works through the selected targets, and returns a result for each, in their order.
// An error means that nothing was written. confirm is needed only for a verb with a Confirmation.
func (r *Runner[D]) Run(ctx context.Context, selected Selected, confirm Confirm[D]) ([]reconcile.Result[D], error) {
	if r.DryRun != reconcile.NoDryRun || r.Confirmation == nil && r.Backup == nil {
		return r.runPhases(ctx, selected.Phases), nil
	}
	results := r.Previewing().runPhases(ctx, selected.Phases)
	pending := pendingOf(selected.Phases, results)
	if len(pending.positions) == 0 || ctx.Err() != nil {
		return results, nil
	}
	if err := r.beforeWriting(ctx, results, pending.objects, confirm); err != nil {
		return nil, err
	}
	for i, result := range r.runPhases(ctx, pending.phases) {
		results[pending.positions[i]] = result
	}
	return results, nil
}

func (r *Runner[D]) beforeWriting(
	ctx context.Context, preview []reconcile.Result[D], changing []cluster.Object, confirm Confirm[D],
) error {
	if len(changing) == 0 {
		return nil
	}
	if c := r.Confirmation; c != nil {
		if err := confirm(ctx, preview, c.Question(len(changing)), c.Refusal); err != nil {
			return err
		}
	}
	if r.Backup != nil {
		return r.Backup(changing)
	}
	return nil
}

// pendingTargets are the targets that a preview would change or wait for. Only they are run after it.
type pendingTargets struct {
	phases [][]cluster.Target
	// objects are those that would change.
	objects []cluster.Object
	// positions says where each target stands among the preview's results.
	positions []int
}

func pendingOf[D any](phases [][]cluster.Target, preview []reconcile.Result[D]) pendingTargets {
	pending := pendingTargets{phases: make([][]cluster.Target, len(phases))}
	position := 0
	for phase, targets := range phases {
		for _, target := range targets {
			changes := len(preview[position].Applied) > 0
			if changes {
				pending.objects = append(pending.objects, target.Object)
			}
			if changes || preview[position].Unfinished {
				pending.phases[phase] = append(pending.phases[phase], target)
				pending.positions = append(pending.positions, position)
			}
			position++
		}
	}
	return pending
}

// runPhases has each phase read afresh, so that it sees what the ones before have done.
func (r *Runner[D]) runPhases(ctx context.Context, phases [][]cluster.Target) []reconcile.Result[D] {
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
