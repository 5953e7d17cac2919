package wave

import (
	"context"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// siteVerb returns the verb for those of a step's items that are in one context.
type siteVerb func(site *fleet.Site[rollout.Data], items []*item) run.Verb[rollout.Data]

// work adds to the items' results what a verb does to them.
func (r *waveRun) work(ctx context.Context, items []*item, verbFor siteVerb) {
	r.each(ctx, items, verbFor, (*item).add)
}

// each runs a verb on items as they are now, in all their contexts at once.
func (r *waveRun) each(ctx context.Context, items []*item, verbFor siteVerb, done func(*item, rollout.Result)) {
	concurrent.Each(r.sites, concurrent.Unlimited, func(_ int, site *fleet.Site[rollout.Data]) {
		own := slices.DeleteFunc(slices.Clone(items), func(it *item) bool { return it.site != site })
		if len(own) == 0 {
			return
		}
		results := run.New(site.Options, verbFor(site, own)).RunBatch(ctx, run.Batch[rollout.Data]{
			Targets:   reread(ctx, site, own),
			Selected:  slices.Values(site.Selected.Targets()),
			NewReader: site.Client.NewReader,
		})
		for i, result := range results {
			done(own[i], result)
		}
	})
}

func reread(ctx context.Context, site *fleet.Site[rollout.Data], items []*item) []cluster.Target {
	targets := make([]cluster.Target, len(items))
	for i, it := range items {
		targets[i] = it.target
	}
	live := slices.Clone(targets)
	err := site.Read(ctx, func(ctx context.Context) error {
		live = site.Client.GetEach(ctx, targets)
		return nil
	})
	switch {
	case ctx.Err() != nil:
		return targets // The runner starts nothing now, and a read that was cut short is no failure of theirs.
	case err != nil:
		for i := range live {
			live[i].Err = err
		}
	}
	return live
}

func (i *item) add(result rollout.Result) {
	switch {
	case i.result != nil && result.Outcome == reconcile.Skipped && len(result.Data.Containers) == 0:
		// The interrupt came before it could be looked at again.
	case i.result != nil:
		i.result = new(rollout.Amend(*i.result, result))
	// Without containers it was never planned for, as the run had been halted or interrupted.
	case result.Outcome != reconcile.Skipped || len(result.Data.Containers) > 0 || len(result.Findings) > 0:
		i.result = &result
	}
}

func previewsOf(items []*item) []rollout.Result {
	previews := make([]rollout.Result, len(items))
	for i, it := range items {
		previews[i] = it.preview
	}
	return previews
}
