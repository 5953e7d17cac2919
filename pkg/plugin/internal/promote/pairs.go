package promote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/ship"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// pairs matches the selected workloads with their namesakes.
type pairs struct {
	Options
	selection cluster.Selection
	// namesakes are keyed by target.
	namesakes map[cluster.Ref]namesake
	// ownSources counts the targets that are their own namesakes.
	ownSources int
}

// narrow looks at the source before anything is planned. It adds a stub for each workload that only the source has.
func (p *pairs) narrow(ctx context.Context, reads cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	var missing []cluster.Target
	var listing sync.WaitGroup
	listing.Go(func() { missing = p.missing(ctx, reads, found) })
	workloads := ship.Keep(ctx, reads, found, func(workload.Workload) bool { return true })
	readable := slices.DeleteFunc(slices.Clone(workloads), func(t cluster.Target) bool { return t.Err != nil })
	namesakes := p.From.lookAt(ctx, readable)
	p.namesakes = map[cluster.Ref]namesake{}
	for i, n := range namesakes {
		if n.podless() {
			n = n.vouchedFor(namesakes)
		}
		// With -A, the source's own namespace is among the targets.
		if n.workload.Exists() && n.workload.GetUID() == readable[i].GetUID() {
			p.ownSources++
			continue
		}
		p.namesakes[readable[i].Ref()] = n
	}
	listing.Wait()
	if p.Named {
		return found
	}
	return append(workloads, missing...)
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
			stubs = append(stubs, cluster.Target{Object: stub})
		}
	}
	return stubs
}

func (p *pairs) planMissing(ref cluster.Ref) ship.Plan {
	plan := ship.Plan{Shown: []cluster.Object{}, Data: ship.Data{Skipped: "only in the source"}}
	return plan.Skip(reconcile.Note(code.NoNamesake, ref,
		"it exists only in %s, and promote creates nothing", p.From.describe(ref.Namespace)))
}

// check refuses a run that could promote nothing, which a mistyped namespace would otherwise turn into a success.
func (p *pairs) check(targets []cluster.Target) error {
	if err := p.Containers.Check(targets); err != nil {
		return err
	}
	for _, n := range p.namesakes {
		if n.exists() {
			return nil
		}
	}
	if err := ship.Unread(targets); err != nil {
		return err
	}
	if p.ownSources > 0 {
		return errors.New("the source and the target are the same")
	}
	return run.NothingToDo("no selected workload has a namesake in %s", p.From.describe(p.Namespace))
}
