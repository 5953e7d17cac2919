// Package wave ships images to groups of clusters, one after another, and stops at the first failure.
// It never prints.
package wave

import (
	"cmp"
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Options is what the user asked for.
type Options struct {
	Waves [][]fleet.Member
	Batch Size
	// Atomic takes back all that the run has changed if any of it fails.
	Atomic bool
	// GoesBack says that the verb restores earlier images, which no wave has to try first.
	GoesBack bool
	// Shipping is that of the verb, and must have it wait.
	Shipping rollout.Options
	// Selection is the verb's. It tells one run from another.
	Selection cluster.Selection
	// Tell is given the findings about the run as a whole, before anything is written.
	Tell func([]reconcile.Finding)
	// Announce tells the user how far the run has got.
	Announce func(format string, args ...any)
}

// waveRun is one call in waves.
type waveRun struct {
	Options
	sites []*fleet.Site[rollout.Data]
	items []*item
	// steps holds those of each wave.
	steps    [][]step
	findings []reconcile.Finding
	brake
}

// Run previews a verb everywhere, and then ships what it found. An error means that nothing was written.
func Run(
	ctx context.Context, options Options, newVerb fleet.NewVerb[rollout.Data], confirm run.Confirm[rollout.Data],
) (fleet.Outcome[rollout.Data], error) {
	r := &waveRun{Options: options}
	r.preview(ctx, newVerb)
	if only := r.sites[0]; ctx.Err() != nil || only.Context == "" && only.Err != nil {
		return fleet.Outcome[rollout.Data]{}, cmp.Or(ctx.Err(), only.Err)
	}
	resumed := r.resume()
	for wave := range r.Waves {
		r.steps = append(r.steps, schedule(r.inWave(wave+1), r.Shipping.OnTrial, r.Batch))
	}
	r.preflight()
	r.findings = append(fleet.Findings(r.sites), r.findings...)
	r.Tell(r.findings)
	if r.Shipping.DryRun {
		return r.outcome(), nil
	}
	r.storeSightings(ctx)
	if !r.halted() {
		if err := r.agree(ctx, confirm); err != nil {
			return fleet.Outcome[rollout.Data]{}, err
		}
		r.announceStart(resumed)
		r.advance(ctx)
	}
	switch {
	case ctx.Err() != nil:
	case r.haltedAs(failed) && r.Atomic:
		r.retreat(ctx)
	case r.haltedAs(refused) && r.Shipping.Rollback:
		r.settleOpenWrites(ctx)
	}
	return r.outcome(), nil
}

func (r *waveRun) inWave(wave int) []*item {
	return slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return it.wave != wave })
}

func countPending(items []*item) (count int) {
	for _, it := range items {
		if it.pending() {
			count++
		}
	}
	return count
}

func (r *waveRun) agree(ctx context.Context, confirm run.Confirm[rollout.Data]) error {
	c, pending := r.sites[0].Runner.Confirmation, countPending(r.items)
	if c == nil || pending == 0 {
		return nil
	}
	return confirm(ctx, r.results(true), c.Question(pending), c.Refusal)
}
