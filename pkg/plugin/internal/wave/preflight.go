package wave

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
)

// preview resolves every image, and has each server check each write. It is the only time that the verb is asked.
func (r *rollout) preview(ctx context.Context, newVerb fleet.NewVerb[ship.Data]) {
	r.sites = fleet.Select(ctx, slices.Concat(r.Waves...), newVerb)
	found := make([][]*item, len(r.sites))
	fleet.Each(r.sites, func(i int, site *fleet.Site[ship.Data]) {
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
	})
	r.items = slices.Concat(found...)
	r.Shipping.OnTrial = imagesOnTrial(r.items)
}

func (r *rollout) waveOf(site *fleet.Site[ship.Data]) int {
	return 1 + slices.IndexFunc(r.Waves, func(members []fleet.Member) bool {
		return slices.ContainsFunc(members, func(m fleet.Member) bool { return m.Context == site.Context })
	})
}

// preflight halts a run that is bound to fail half way, or whose waves would prove nothing.
func (r *rollout) preflight() {
	for _, site := range r.sites {
		if site.Err != nil {
			r.halt(cmp.Or(place(site.Context), "the cluster") + " has failed")
		}
	}
	for _, it := range r.items {
		if refusal, refused := r.refusalOf(it); refused {
			it.preview = ship.Refused(it.preview, refusal)
		}
		if it.preview.Outcome == reconcile.Failed {
			r.haltAt(it.site, it.preview.Target)
		}
	}
	if r.GoesBack || r.halted() {
		return
	}
	for wave := 1; wave < len(r.Waves); wave++ {
		r.requireWork(wave)
	}
	r.warnOfUntriedImages()
}

func (r *rollout) refusalOf(it *item) (reconcile.Finding, bool) {
	data, ref := it.preview.Data, it.preview.Target
	if it.preview.Outcome == reconcile.Failed {
		return reconcile.Finding{}, false
	}
	for _, c := range data.Containers {
		if c.State == ship.Rejected && image.Among(r.Shipping.OnTrial, c.Latest) {
			return reconcile.Error(code.ImageRejected, ref,
				"container %s has had %s before, and it was taken back, so it goes no further", c.Name, c.Latest).
				WithHint("ship a newer image, or pass --force"), true
		}
	}
	paused := reconcile.Error(code.Paused, ref, "it is paused, so its wave could not finish")
	return paused, r.gatesNextWave(it) && data.Paused()
}

// gatesNextWave picks an item whose rollout is to show that a later wave may have the image.
func (r *rollout) gatesNextWave(it *item) bool {
	return it.wave < len(r.Waves) && !r.GoesBack && (it.pending() || it.leads(r.Shipping.OnTrial))
}

// requireWork keeps a mistyped namespace in staging from letting production go first.
func (r *rollout) requireWork(wave int) {
	shared := slices.ContainsFunc(r.sites, func(site *fleet.Site[ship.Data]) bool {
		return site.Shared && r.waveOf(site) == wave
	})
	if shared || slices.ContainsFunc(r.inWave(wave), (*item).takesPart) || len(r.Shipping.OnTrial) == 0 {
		return
	}
	r.findings = append(r.findings, reconcile.Error(code.EmptyWave, cluster.Ref{},
		"wave %d has no workload to try anything on", wave).WithHint("check its namespace, or leave the wave out"))
	r.halt(fmt.Sprintf("wave %d is empty", wave))
}

func (r *rollout) warnOfUntriedImages() {
	var seen []string
	for wave := 1; wave <= len(r.Waves) && !r.halted(); wave++ {
		items := r.inWave(wave)
		for _, name := range imagesOnTrial(items) {
			if wave > 1 && !image.Among(seen, name) {
				r.findings = append(r.findings, reconcile.Warning(code.UntriedImage, cluster.Ref{},
					"wave %d gets %s, which no pod of an earlier wave runs", wave, name))
			}
		}
		for _, it := range items {
			if it.takesPart() && it.preview.Data.CanShowFailure() {
				seen = slices.AppendSeq(seen, maps.Values(it.preview.Data.Destinations()))
			}
		}
	}
}
