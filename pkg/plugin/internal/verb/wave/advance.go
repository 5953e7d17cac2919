package wave

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

func (r *waveRun) announceStart(resumed bool) {
	switch pending := countPending(r.items); {
	case resumed && pending == 0:
		r.Announce("Run %s has nothing left to change, and is only judged.", r.Shipping.Run.ID)
	case resumed:
		r.Announce("Run %s goes on, with %s left to change.", r.Shipping.Run.ID, render.Count(pending, "workload"))
	case len(r.Shipping.OnTrial) > 0:
		r.Announce("Run %s is to change %s.", r.Shipping.Run.ID, render.Count(pending, "workload"))
	}
}

// advance takes the steps in order, until the last is through or something halts the run.
func (r *waveRun) advance(ctx context.Context) {
	var behind, latest []*item
	for i, steps := range r.steps {
		if len(latest) > 0 && len(steps) > 0 && r.goesOn(ctx) {
			r.Announce("%s: checking that the waves before it are still healthy", r.title(i+1))
			r.recheck(ctx, slices.Concat(behind, latest))
		}
		for _, s := range steps {
			if !r.goesOn(ctx) {
				return
			}
			r.take(ctx, s, steps[len(steps)-1].batch)
			behind, latest = append(behind, latest...), s.items
		}
	}
	if r.goesOn(ctx) && len(behind) > 0 {
		r.Announce("Checking that all before the last batch is still healthy")
		r.recheck(ctx, behind)
	}
}

func (r *waveRun) title(wave int) string {
	var contexts []string
	for _, member := range r.Waves[wave-1] {
		contexts = append(contexts, member.Context)
	}
	return strings.TrimSuffix(fmt.Sprintf("Wave %d of %d (%s)", wave, len(r.Waves), reconcile.Some(contexts)), " ()")
}

func (r *waveRun) take(ctx context.Context, s step, batches int) {
	title := r.title(s.items[0].wave)
	if s.batch == 0 {
		r.Announce("%s: checking %s with nothing to write", title, render.Count(len(s.items), "workload"))
		r.recheck(ctx, s.items)
		return
	}
	r.Announce("%s: batch %d of %d, %s", title, s.batch, batches, render.Count(countPending(s.items), "workload"))
	r.work(ctx, s.items, func(site *fleet.Site[rollout.Data], items []*item) run.Verb[rollout.Data] {
		return r.withBrake(rollout.Replay(previewsOf(items), r.shippingIn(ctx, site)))
	})
	r.requireFinished(s.items)
}

func (r *waveRun) recheck(ctx context.Context, items []*item) {
	r.work(ctx, items, func(site *fleet.Site[rollout.Data], items []*item) run.Verb[rollout.Data] {
		options := r.shippingIn(ctx, site)
		// Later waves may have the image too, and a retreat takes those back first.
		options.Rollback = options.Rollback && !r.Atomic
		return rollout.Recheck(previewsOf(items), options)
	})
	r.requireFinished(items)
}

func (r *waveRun) shippingIn(ctx context.Context, site *fleet.Site[rollout.Data]) rollout.Options {
	options := r.Shipping
	options.OnFailure = func(ref cluster.Ref) {
		if r.goesOn(ctx) {
			r.halt(failed, "%s has failed%s", ref, inContext(site.Context))
		}
	}
	return options
}

// withBrake keeps the rest of a large batch from being written once something has failed.
func (r *waveRun) withBrake(verb run.Verb[rollout.Data]) run.Verb[rollout.Data] {
	newPlanner := verb.Planner
	verb.Planner = func(selected iter.Seq[cluster.Target]) reconcile.Planner[rollout.Data] {
		plan := newPlanner(selected)
		return func(ctx context.Context, reads cluster.Reader, target cluster.Object) rollout.Plan {
			if r.halted() {
				return rollout.Plan{Declined: reconcile.Skipped}
			}
			return plan(ctx, reads, target)
		}
	}
	return verb
}

// requireFinished holds the run at a rollout that is neither a failure nor a proof, if a wave is to follow it.
func (r *waveRun) requireFinished(items []*item) {
	for _, it := range items {
		if it.result == nil || it.result.Data.Rollout != workload.Passive || !r.gatesNextWave(it) {
			continue
		}
		ref, data := it.preview.Target, it.result.Data
		if data.HalfWay() || it.preview.Data.CanShowFailure() {
			it.result.Fail(reconcile.Error(code.RolloutInProgress, ref,
				"it does not run the image on all its pods, so no wave can follow it").
				WithHint("finish its rollout, and run the command again"))
			r.halt(held, "%s has not finished%s", ref, inContext(it.site.Context))
		}
	}
}
