package wave

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

func (r *waveRun) outcome() fleet.Outcome[rollout.Data] {
	outcome := fleet.Outcome[rollout.Data]{Results: r.results(r.Shipping.DryRun), Findings: r.findings}
	for _, site := range r.sites {
		outcome.Found += len(site.Selected.Found)
	}
	return outcome
}

// results are in the order of the waves, and in each context in the order of the batches.
func (r *waveRun) results(previewed bool) (results []rollout.Result) {
	for _, site := range r.sites {
		if site.Err != nil {
			results = append(results, fleet.Failure[rollout.Data](site.Context, site.Err))
		}
		items := slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return it.site != site })
		slices.SortStableFunc(items, func(a, b *item) int { return a.batch - b.batch })
		for _, it := range items {
			result := r.resultOf(it)
			result.Previewed = previewed
			result.Data.Wave, result.Data.Batch = it.wave, it.batch
			if it.recorded {
				result.Data.Run = r.Shipping.Run.ID
			}
			results = append(results, result.InContext(site.Context))
		}
	}
	return results
}

func (r *waveRun) resultOf(it *item) rollout.Result {
	switch {
	case it.result != nil:
		return *it.result
	case r.halted() && it.preview.Outcome != reconcile.Failed && (it.takesPart() || it.withheld()):
		return rollout.NotReached(it.preview,
			reconcile.Note(code.NotReached, cluster.Ref{}, "not reached, as %s", r.cause()))
	default:
		return it.preview
	}
}

// withheld picks an item that the verb itself has kept back, for another's failure.
func (i *item) withheld() bool {
	return slices.ContainsFunc(i.preview.Findings, func(f reconcile.Finding) bool { return f.Code == code.Withheld })
}
