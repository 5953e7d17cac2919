package wave

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// retreat takes back all that the run has written, in this call or an earlier one, the last step first.
func (r *waveRun) retreat(ctx context.Context) {
	why := reconcile.Error(code.FailedElsewhere, cluster.Ref{}, "the run is taken back, as %s", r.cause())
	for wave := len(r.Waves); wave > 0; wave-- {
		for _, items := range toTakeBack(r.inWave(wave)) {
			r.Announce("%s: rolling back %s", r.title(wave), render.Count(len(items), "workload"))
			for _, it := range items {
				if it.result == nil {
					it.result = new(r.resultOf(it))
					it.result.Findings = slices.DeleteFunc(it.result.Findings, func(f reconcile.Finding) bool {
						return f.Code == code.NotReached // An earlier call has reached it.
					})
				}
			}
			known := r.knownResults()
			everywhere := slices.Concat(slices.Collect(maps.Values(known))...)
			r.work(ctx, items, func(site *fleet.Site[rollout.Data], _ []*item) run.Verb[rollout.Data] {
				retreat := rollout.Retreat{Why: why, Here: known[site.Context], Everywhere: everywhere}
				return rollout.TakeBack(retreat, r.Shipping)
			})
		}
	}
}

// toTakeBack returns the items that may still have a write of the run, by batch, the last first.
func toTakeBack(items []*item) (batches [][]*item) {
	byBatch := map[int][]*item{}
	for _, it := range items {
		if it.mayHaveWrite() {
			byBatch[it.batch] = append(byBatch[it.batch], it)
		}
	}
	for _, batch := range slices.Backward(slices.Sorted(maps.Keys(byBatch))) {
		batches = append(batches, byBatch[batch])
	}
	return batches
}

func (i *item) mayHaveWrite() bool {
	if i.result == nil {
		return i.recorded
	}
	written := len(i.result.Applied) > 0 && i.result.Data.CanRollBack() || reconcile.InDoubt(i.result.Findings)
	return (i.recorded || written) && !i.result.Data.RolledBack
}

// knownResults returns what is known of each workload, by context.
func (r *waveRun) knownResults() map[string][]rollout.Result {
	known := map[string][]rollout.Result{}
	for _, it := range r.items {
		known[it.site.Context] = append(known[it.site.Context], *cmp.Or(it.result, &it.preview))
	}
	return known
}

// settleOpenWrites is for a run that is refused, as after a rejection. An earlier call may have been cut short
// elsewhere, and still owe the rollback of the same image there.
func (r *waveRun) settleOpenWrites(ctx context.Context) {
	var rejected []string
	for _, it := range r.items {
		for _, c := range it.preview.Data.Containers {
			if c.State == rollout.Rejected {
				rejected = append(rejected, c.Latest)
			}
		}
	}
	open := slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool {
		data := it.preview.Data
		return it.pending() || !data.AwaitsVerdict() || !data.CanRollBack() || !data.HasAnyOf(rejected)
	})
	if len(open) > 0 {
		r.Announce("Checking %s that an earlier call gave a rejected image", render.Count(len(open), "workload"))
		r.work(ctx, open, func(_ *fleet.Site[rollout.Data], items []*item) run.Verb[rollout.Data] {
			return rollout.Recheck(previewsOf(items), r.Shipping)
		})
	}
}
