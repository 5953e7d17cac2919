package wave

import (
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/image"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// item is one workload of a run.
type item struct {
	site   *fleet.Site[rollout.Data]
	target cluster.Target
	// wave and batch count from 1. Only an item that is written has a batch.
	wave, batch int
	preview     rollout.Result
	// result is nil until the item's turn has come.
	result *rollout.Result
	// recorded says that an earlier call of the same run has written to it.
	recorded      bool
	podsForbidden bool
}

func (i *item) pending() bool { return i.preview.Outcome == reconcile.Planned }

// takesPart is false for what the verb passes over.
func (i *item) takesPart() bool { return i.pending() || i.preview.Unfinished }

// leads picks an item that has what the run is spreading already, and so can warn the others.
func (i *item) leads(onTrial []string) bool {
	return !i.pending() && (i.recorded || i.preview.Data.HasAnyOf(onTrial))
}

// step is a set of items that roll, or are judged, at the same time.
type step struct {
	items []*item
	// batch is 0 for the items that lead.
	batch int
}

// schedule orders the items of one wave, and numbers their batches. First come those that lead, then the
// batches that can show a failure, and last those that cannot. The n-th batches of all contexts roll together.
func schedule(items []*item, onTrial []string, size Size) []step {
	var leading, rest []*item
	var withPods, podless []*item
	involved := map[string]int{}
	for _, it := range items {
		switch {
		case !it.takesPart():
			continue
		case it.leads(onTrial):
			leading = append(leading, it)
		case !it.pending():
			rest = append(rest, it)
			continue
		case it.preview.Data.CanShowFailure():
			withPods = append(withPods, it)
		default:
			podless = append(podless, it)
		}
		// Those that lead count too, so that a share is as large when a run goes on as when it began.
		involved[it.site.Context]++
	}
	limit := func(context string) int { return size.of(involved[context]) }
	steps := addBatches([]step{{items: leading}}, withPods, limit)
	// What has nothing to do with the run is judged once, before the wave can end.
	last := &steps[len(steps)-1]
	last.items = append(last.items, rest...)
	steps = addBatches(steps, podless, limit)
	return slices.DeleteFunc(steps, func(s step) bool { return len(s.items) == 0 })
}

func addBatches(steps []step, items []*item, limit func(context string) int) []step {
	first := len(steps)
	placed := map[string]int{}
	for _, it := range items {
		it.batch = first + placed[it.site.Context]/limit(it.site.Context)
		placed[it.site.Context]++
		if it.batch == len(steps) {
			steps = append(steps, step{batch: it.batch})
		}
		steps[it.batch].items = append(steps[it.batch].items, it)
	}
	return steps
}

// imagesOnTrial returns the images that some item is to get, each once.
func imagesOnTrial(items []*item) (images []string) {
	for _, it := range items {
		for _, c := range it.preview.Data.Containers {
			if c.Moves() && !image.Among(images, c.Latest) {
				images = append(images, c.Latest)
			}
		}
	}
	return images
}
