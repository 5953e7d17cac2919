package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// Site is a Member together with a verb's work in it.
type Site[D any] struct {
	Member
	// Runner is nil if the Member had no client.
	Runner   *run.Runner[D]
	Selected run.Selected
	// Idle, if set, says that the cluster has nothing for the verb. Elsewhere there may be something.
	Idle error
	// Shared says that some of its targets were left to another context.
	Shared bool

	// selected is closed once its targets are claimed.
	selected chan struct{}
}

// NewVerb returns the verb for one member. Verbs remember what they have read, so members cannot share one.
type NewVerb[D any] func(Member) run.Verb[D]

func newSites[D any](members []Member, newVerb NewVerb[D]) []*Site[D] {
	sites := make([]*Site[D], len(members))
	for i, member := range members {
		sites[i] = &Site[D]{Member: member, selected: make(chan struct{})}
		if member.Err == nil {
			sites[i].Runner = run.New(member.Options, newVerb(member))
		}
	}
	return sites
}

// Select reads the targets of every member. An object that several reach goes to the first of them.
func Select[D any](ctx context.Context, members []Member, newVerb NewVerb[D]) []*Site[D] {
	sites := newSites(members, newVerb)
	concurrent.Each(sites, concurrent.Unlimited, func(_ int, site *Site[D]) { site.find(ctx) })
	var taken Claims
	for _, site := range sites {
		site.claim(&taken)
	}
	settleIdle(sites)
	return sites
}

func (s *Site[D]) find(ctx context.Context) {
	s.Err = s.Read(ctx, func(ctx context.Context) (err error) {
		s.Selected, err = s.Runner.Select(ctx, s.Client)
		return err
	})
	if s.Err != nil {
		s.Selected = run.Selected{}
	}
	switch {
	case errors.As(s.Err, new(run.NothingToDoError)):
		s.Idle, s.Err = s.Err, nil
	case errors.As(s.Err, new(run.MissingAddOnError)) && s.Runner.Phases[0].Searches():
		s.Selected.Findings = []reconcile.Finding{reconcile.Note(code.NothingToDo, cluster.Ref{}, "%s", s.Err)}
		s.Err = nil
	}
}

// settleIdle lets a context have nothing to do, unless none has anything, as after a typing mistake.
func settleIdle[D any](sites []*Site[D]) {
	someWork := slices.ContainsFunc(sites, func(s *Site[D]) bool { return s.Err == nil && s.Idle == nil })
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

// Findings returns those about the sites' selections.
func Findings[D any](sites []*Site[D]) (findings []reconcile.Finding) {
	for _, site := range sites {
		findings = append(findings, reconcile.InContext(site.Context, site.Selected.Findings)...)
	}
	return findings
}
