package wave

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// preview resolves every image, and has each server check each write. It is the only time that the verb is asked.
func (r *waveRun) preview(ctx context.Context, newVerb fleet.NewVerb[rollout.Data]) {
	r.sites = fleet.Select(ctx, slices.Concat(r.Waves...), newVerb)
	found := make([][]*item, len(r.sites))
	concurrent.Each(r.sites, concurrent.Unlimited, func(i int, site *fleet.Site[rollout.Data]) {
		if site.Err != nil {
			return
		}
		options := site.Options
		options.DryRun = cmp.Or(options.DryRun, reconcile.ServerDryRun)
		previews, err := run.New(options, site.Runner.Verb).Run(ctx, site.Selected, nil)
		site.Err = err
		for j, target := range site.Selected.Targets()[:len(previews)] {
			found[i] = append(found[i], &item{site: site, target: target, wave: r.waveOf(site), preview: previews[j]})
		}
		if r.waveOf(site) < len(r.Waves) {
			checkPodsAreReadable(ctx, site.Client, found[i])
		}
	})
	r.items = slices.Concat(found...)
	r.Shipping.OnTrial = imagesOnTrial(r.items)
}

func (r *waveRun) waveOf(site *fleet.Site[rollout.Data]) int {
	return 1 + slices.IndexFunc(r.Waves, func(members []fleet.Member) bool {
		return slices.ContainsFunc(members, func(m fleet.Member) bool { return m.Context == site.Context })
	})
}

// checkPodsAreReadable asks once in each namespace, as a role covers all pods there or none.
func checkPodsAreReadable(ctx context.Context, client *cluster.Client, items []*item) {
	forbidden := map[string]bool{}
	for _, it := range items {
		w := it.preview.Data.Workload()
		if !it.takesPart() || !it.preview.Data.CanShowFailure() || w.PodSelector() == nil {
			continue
		}
		if _, asked := forbidden[w.GetNamespace()]; !asked {
			_, err := rollout.ReadPods(ctx, client.NewReader(nil), w)
			forbidden[w.GetNamespace()] = apierrors.IsForbidden(err)
		}
		it.podsForbidden = forbidden[w.GetNamespace()]
	}
}

// storeSightings starts the clocks of the images that are held, whether or not the run goes on.
func (r *waveRun) storeSightings(ctx context.Context) {
	seen := slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return !it.preview.Data.HasSightings() })
	r.each(ctx, seen, func(_ *fleet.Site[rollout.Data], items []*item) run.Verb[rollout.Data] {
		return rollout.StoreSightings(previewsOf(items))
	}, func(it *item, stored rollout.Result) {
		it.preview.Applied = stored.Applied
		if failure, failed := reconcile.FirstError(stored.Findings); failed {
			it.preview.Fail(failure)
			r.halt(refused, "%s has failed%s", it.preview.Target, inContext(it.site.Context))
		}
	})
}
