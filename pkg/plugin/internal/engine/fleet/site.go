package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// Site is a Member together with what a verb has selected in it.
type Site struct {
	Member
	// Selector is empty if the Member had no client.
	Selector run.Selector
	Selected run.Selected
	// Idle, if set, says that the cluster has nothing for the verb. Elsewhere there may be something.
	Idle error
	// Shared says that some of its targets were left to another context.
	Shared bool

	// selected is closed once its targets are claimed.
	selected chan struct{}
}

func newSites(members []Member, selectorOf func(i int) run.Selector) []*Site {
	sites := make([]*Site, len(members))
	for i, member := range members {
		sites[i] = &Site{Member: member, selected: make(chan struct{})}
		if member.Err == nil {
			sites[i].Selector = selectorOf(i)
		}
	}
	return sites
}

// Select reads the targets of every member. An object that several reach goes to the first of them.
// selectorOf is given the index of each member that has a client.
func Select(ctx context.Context, members []Member, selectorOf func(i int) run.Selector) []*Site {
	sites := newSites(members, selectorOf)
	concurrent.Each(sites, concurrent.Unlimited, func(_ int, site *Site) { site.find(ctx) })
	var taken Claims
	for _, site := range sites {
		site.claim(&taken)
	}
	settleIdle(sites)
	return sites
}

// Survey shows visit the objects that a selection finds in each member, side by side.
// It fails unless every member has answered.
func Survey(
	ctx context.Context, members []Member, selection cluster.Selection, visit func(Member, []cluster.Target),
) error {
	selector := run.Selector{Phases: []run.Phase{{Selection: selection}}}
	sites := Select(ctx, members, func(int) run.Selector { return selector })
	for _, site := range sites {
		if site.Err != nil && site.Context != "" {
			return fmt.Errorf("context %s: %s", site.Context, cluster.Explain(site.Err))
		}
		if site.Err != nil {
			return site.Err
		}
	}
	concurrent.Each(sites, concurrent.Unlimited, func(_ int, site *Site) { visit(site.Member, site.Selected.Found) })
	return nil
}

func (s *Site) find(ctx context.Context) {
	s.Err = s.Read(ctx, func(ctx context.Context) (err error) {
		s.Selected, err = s.Selector.Select(ctx, s.Client)
		return err
	})
	if s.Err != nil {
		s.Selected = run.Selected{}
	}
	switch {
	case errors.As(s.Err, new(run.NothingToDoError)):
		s.Idle, s.Err = s.Err, nil
	case errors.As(s.Err, new(run.MissingAddOnError)) && s.Selector.Phases[0].Searches():
		s.Selected.Findings = []reconcile.Finding{reconcile.Note(code.NothingToDo, cluster.Ref{}, "%s", s.Err)}
		s.Err = nil
	}
}

// settleIdle lets a context have nothing to do, unless none has anything, as after a typing mistake.
func settleIdle(sites []*Site) {
	someWork := slices.ContainsFunc(sites, func(s *Site) bool { return s.Err == nil && s.Idle == nil })
	for _, site := range sites {
		switch {
		case site.Idle == nil:
		case someWork:
			site.Selected.Findings = append(site.Selected.Findings,
				reconcile.Warning(code.NothingToDo, cluster.Ref{}, "%s", site.Idle))
		default:
			site.Err = site.Idle
		}
	}
}
