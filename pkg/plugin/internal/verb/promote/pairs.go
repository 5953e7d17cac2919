package promote

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// pairs matches the selected workloads with their namesakes.
type pairs struct {
	Options
	selection cluster.Selection
	// namesakes are keyed by target.
	namesakes map[cluster.Ref]namesake
	// paired says that some target may have something to be promoted, and ownSource that one is its own namesake.
	paired, ownSource bool
}

// narrow looks at the source before anything is planned. It adds a stub for each workload that only the source has.
func (p *pairs) narrow(ctx context.Context, reads cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	var missing []cluster.Target
	var listing sync.WaitGroup
	listing.Go(func() { missing = p.missing(ctx, reads, found) })
	var workloads []workload.Workload
	kept := rollout.Keep(ctx, reads, found, func(w workload.Workload) bool {
		workloads = append(workloads, w)
		return true
	})
	ownSources := p.pair(workloads, p.From.lookAt(ctx, workloads))
	listing.Wait()
	if p.Named {
		kept = slices.Clone(found)
	}
	return append(slices.DeleteFunc(kept, func(t cluster.Target) bool { return ownSources.Has(t.Ref()) }), missing...)
}

// pair returns the workloads that are their own namesakes, as those of the source's namespace are with -A.
func (p *pairs) pair(workloads []workload.Workload, namesakes []namesake) sets.Set[cluster.Ref] {
	ownSources := sets.New[cluster.Ref]()
	p.namesakes = map[cluster.Ref]namesake{}
	for i, n := range namesakes {
		w := workloads[i]
		if n.workload.Exists() && n.workload.GetUID() == w.GetUID() {
			ownSources.Insert(w.Ref())
			p.ownSource = true
			continue
		}
		if n.podless() {
			n = n.vouchedFor(namesakes)
		}
		p.namesakes[w.Ref()] = n
		p.paired = p.paired || n.unread != nil || n.sharesContainerWith(w, p.Containers)
	}
	return ownSources
}

func (p *pairs) missing(ctx context.Context, reads cluster.Reader, found []cluster.Target) (stubs []cluster.Target) {
	search := p.selection
	search.Namespace = cmp.Or(p.From.Namespace, p.Namespace)
	if !search.Lists() || search.AllNamespaces && p.From.Namespace != "" {
		return nil
	}
	selected := sets.New[cluster.Ref]()
	for _, target := range found {
		selected.Insert(target.Ref())
	}
	// These are only listed, so what cannot be read is left out.
	theirs, _ := p.From.Client.Select(ctx, search)
	for _, other := range theirs.Targets {
		stub := other.Type().Stub(cmp.Or(p.Namespace, other.GetNamespace()), other.GetName())
		if _, controlled := other.Controller(); other.Err != nil || controlled || selected.Has(stub.Ref()) {
			continue
		}
		if _, err := reads.Get(ctx, stub.Resource, stub.GetNamespace(), stub.GetName()); apierrors.IsNotFound(err) {
			stubs = append(stubs, cluster.Target{Object: stub, Err: p.onlyInSource(stub.Ref())})
		}
	}
	return stubs
}

func (p *pairs) onlyInSource(ref cluster.Ref) error {
	return rollout.PassedOver{Reason: "only in the source", Finding: reconcile.Note(code.NoNamesake, ref,
		"it exists only in %s, and promote creates nothing", p.From.describe(ref.Namespace))}
}

// check refuses a run that could promote nothing, which a mistyped namespace would otherwise turn into a success.
func (p *pairs) check(targets []cluster.Target) error {
	if err := p.Containers.Check(targets); err != nil {
		return err
	}
	if p.paired {
		return nil
	}
	if err := rollout.Unread(targets); err != nil {
		return err
	}
	if p.ownSource {
		return run.NothingToDo("the source and the target are the same")
	}
	what := "workload"
	if slices.ContainsFunc(slices.Collect(maps.Values(p.namesakes)), namesake.exists) {
		what = "container"
	}
	return run.NothingToDo("no selected %s has a namesake in %s", what, p.From.describe(p.Namespace))
}
