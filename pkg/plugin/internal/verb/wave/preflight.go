package wave

import (
	"maps"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// preflight halts a run that is bound to fail half way, or whose waves would prove nothing.
func (r *waveRun) preflight() {
	for _, site := range r.sites {
		if site.Err != nil {
			r.halt(refused, "context %s has failed", site.Context)
		}
	}
	for _, it := range r.items {
		if refusal, found := r.refusalOf(it); found {
			it.preview = rollout.Refused(it.preview, refusal)
		}
		if it.preview.Outcome == reconcile.Failed {
			r.halt(refused, "%s has failed%s", it.preview.Target, inContext(it.site.Context))
		}
	}
	if r.GoesBack || r.halted() {
		return
	}
	for wave := 1; wave < len(r.Waves); wave++ {
		r.requireWork(wave)
	}
	for wave := 2; wave <= len(r.Waves) && !r.halted(); wave++ {
		r.requireTried(wave)
	}
}

func (r *waveRun) refusalOf(it *item) (reconcile.Finding, bool) {
	data, ref := it.preview.Data, it.preview.Target
	if it.preview.Outcome == reconcile.Failed {
		return reconcile.Finding{}, false
	}
	for _, c := range data.Containers {
		if c.State == rollout.Rejected && image.Among(r.Shipping.OnTrial, c.Latest) {
			return reconcile.Error(code.ImageRejected, ref,
				"container %s has had %s before, and it was taken back, so it goes no further", c.Name, c.Latest).
				WithHint("ship a newer image, or pass --force"), true
		}
	}
	switch {
	case !r.gatesNextWave(it):
	case it.podsForbidden:
		return reconcile.Error(code.Forbidden, ref, "you may not list its pods, so its wave could prove nothing"), true
	case workload.Paused(data.Workload().Object):
		return reconcile.Error(code.Paused, ref, "it is paused, so its wave could not finish"), true
	}
	return reconcile.Finding{}, false
}

// gatesNextWave picks an item whose rollout is to show that a later wave may have the image.
func (r *waveRun) gatesNextWave(it *item) bool {
	return it.wave < len(r.Waves) && !r.GoesBack && (it.pending() || it.leads(r.Shipping.OnTrial))
}

// requireWork keeps a mistyped namespace in staging from letting production go first.
func (r *waveRun) requireWork(wave int) {
	shared := slices.ContainsFunc(r.sites, func(site *fleet.Site[rollout.Data]) bool {
		return site.Shared && r.waveOf(site) == wave
	})
	if shared || slices.ContainsFunc(r.inWave(wave), (*item).takesPart) || len(r.Shipping.OnTrial) == 0 {
		return
	}
	r.findings = append(r.findings, reconcile.Error(code.EmptyWave, cluster.Ref{},
		"wave %d has no workload to try anything on", wave).WithHint("check its namespace, or leave the wave out"))
	r.halt(refused, "wave %d is empty", wave)
}

// requireTried looks for the images that a wave would be the first to run. That is no mistake if the earlier waves
// have no use for one. It is if they have a workload for it that is scaled to zero, or is left alone.
func (r *waveRun) requireTried(wave int) {
	earlier := slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return it.wave >= wave })
	for _, name := range imagesOnTrial(r.inWave(wave)) {
		if slices.ContainsFunc(earlier, func(it *item) bool { return it.tries(name) }) {
			continue
		}
		finding := reconcile.Warning(code.UntriedImage, cluster.Ref{},
			"wave %d gets %s, which no pod of an earlier wave runs", wave, name)
		if i := slices.IndexFunc(earlier, func(it *item) bool { return it.shouldTry(name) }); i >= 0 {
			finding = finding.As(reconcile.SeverityError).WithHint("let %s run it%s, or leave its wave out",
				earlier[i].preview.Target, inContext(earlier[i].site.Context))
			r.halt(refused, "no earlier wave would try the image of wave %d", wave)
		}
		r.findings = append(r.findings, finding)
	}
}

func (i *item) isToHave(name string) bool {
	return image.Among(slices.Collect(maps.Values(i.preview.Data.Destinations())), name)
}

// runsPods leaves out CronJobs, and what is scaled to zero.
func (i *item) runsPods() bool {
	w := i.preview.Data.Workload()
	return w.Exists() && !w.Is(cluster.CronJobs) && !workload.WantsNoPods(w.Object)
}

func (i *item) tries(name string) bool { return i.takesPart() && i.runsPods() && i.isToHave(name) }

func (i *item) shouldTry(name string) bool {
	wanted, _ := image.Parse(name)
	leftAlone := slices.ContainsFunc(i.preview.Data.Containers, func(c rollout.Container) bool {
		own, err := image.Parse(c.Current)
		return (c.State == rollout.Untracked || c.State == rollout.Held) && err == nil && own.SameRepository(wanted)
	})
	return !i.target.Is(cluster.CronJobs) && (leftAlone || i.isToHave(name))
}
