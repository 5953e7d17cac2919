package rollout

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/wait"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/check"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/freeze"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/record"
)

// Cluster is what a run needs of one cluster, once its workloads are selected.
type Cluster interface {
	reconcile.Writer
	NewReader(*cluster.Scope) cluster.Reader
	// Reread returns the targets as they are now, in their order.
	Reread(context.Context, []cluster.Target) []cluster.Target
	// Watch returns a Source that lasts until ctx ends.
	Watch(context.Context, *cluster.Scope) wait.Source
}

// Site is one context of a run, with the workloads that were selected in it.
type Site struct {
	// Context is empty for the only context of a run that was given none by name.
	Context string
	// Wave counts from 1.
	Wave    int
	Cluster Cluster
	// Measurer runs the checks. A run without any needs none.
	Measurer check.Measurer
	Source   Source
	// Freezes is nil for a run that no freeze stops.
	Freezes *freeze.Finder
	Targets []cluster.Target
	// Selected yields every workload of the selection. Under --watch, the Targets are only some of them.
	Selected iter.Seq[cluster.Target]
	// Shared says that some of its workloads were left to another context that reaches them too.
	Shared bool
	// Slots, if set, bounds the writes of several plans together.
	Slots chan struct{}
	// Err says why nothing can be done in it.
	Err error
}

// Selection is what a verb has found in all contexts.
type Selection struct {
	Sites []Site
	// Findings are about a context as a whole.
	Findings []reconcile.Finding
	// Found are the objects before the verb narrowed them.
	Found []cluster.Target
}

// Select reads the workloads of each wave's members. Verbs remember what they have read, so each member gets its own.
func Select(ctx context.Context, waves [][]fleet.Member, newVerb func(fleet.Member) Verb) (selection Selection) {
	members := slices.Concat(waves...)
	for wave, own := range waves {
		for _, member := range own {
			site := Site{Context: member.Context, Wave: wave + 1, Cluster: Live(member)}
			selection.Sites = append(selection.Sites, site)
		}
	}
	selectorOf := func(i int) run.Selector {
		verb := newVerb(members[i])
		selection.Sites[i].Source = verb.Source
		return verb.Selector
	}
	for i, found := range fleet.Select(ctx, members, selectorOf) {
		s := &selection.Sites[i]
		s.Shared, s.Err = found.Shared, found.Err
		if s.Err == nil {
			s.Targets = withoutForbiddenAddOns(found)
		}
		s.Selected = slices.Values(s.Targets)
		selection.Findings = append(selection.Findings, reconcile.InContext(s.Context, found.Selected.Findings)...)
		selection.Found = append(selection.Found, found.Selected.Found...)
	}
	return selection
}

func withoutForbiddenAddOns(found *fleet.Site) []cluster.Target {
	targets, forbidden := run.WithoutForbiddenAddOns(found.Selector.Phases[0].Selection, found.Selected.Targets())
	if len(forbidden) > 0 {
		found.Selected.Findings = append(found.Selected.Findings, reconcile.Warning(code.NotChecked, cluster.Ref{},
			"you may not list %s, so any of those are left as they are", cluster.KindNames(forbidden)))
	}
	return targets
}

// Live returns the cluster of a member.
func Live(member fleet.Member) Cluster { return liveCluster{Client: member.Client, member: member} }

type liveCluster struct {
	*cluster.Client
	member fleet.Member
}

func (c liveCluster) Watch(ctx context.Context, scope *cluster.Scope) wait.Source {
	return c.NewCache(ctx, wait.CacheOptions(scope))
}

func (c liveCluster) Reread(ctx context.Context, targets []cluster.Target) []cluster.Target {
	live := slices.Clone(targets)
	silent := c.member.Read(ctx, func(ctx context.Context) error {
		live = c.GetEach(ctx, targets)
		return nil
	})
	for i := range live {
		live[i].Err = cmp.Or(silent, live[i].Err)
	}
	return live
}

// site is a Site in use.
type site struct {
	Site
	options Options
	// referrers maps each object that holds a selected Argo Rollout's template to that Rollout.
	referrers map[cluster.Ref]cluster.Ref
	// run is what the writes here record.
	run record.Run
	// reads is the Reader that the plan was made with.
	reads cluster.Reader
}

func newSite(given Site, options Options) *site {
	s := &site{Site: given, options: options, run: options.Run, referrers: templateReferrers(given.Selected)}
	s.run.SpansNamespaces, s.run.OtherKinds = cluster.SpanNamespaces(given.Selected), otherKinds(given.Selected)
	s.Slots = cmp.Or(s.Slots, make(chan struct{}, options.Concurrency))
	return s
}

// workloadPlanner is a reconcile.Planner for a target whose template has been read.
type workloadPlanner func(context.Context, cluster.Reader, workload.Workload) reconcile.Plan[Data]

// apply has the engine plan and write for one workload.
func (s *site) apply(
	ctx context.Context, reads cluster.Reader, target cluster.Target, dryRun reconcile.DryRun, plan workloadPlanner,
) Result {
	if target.Err != nil && ctx.Err() == nil {
		result := Result{Target: target.Ref()}
		result.Fail(reconcile.Failure(target.Ref(), target.Err))
		return result
	}
	s.Slots <- struct{}{}
	defer func() { <-s.Slots }()
	return reconcile.Reconcile(ctx, s.engine(dryRun), reads, target.Object,
		func(ctx context.Context, reads cluster.Reader, target cluster.Object) reconcile.Plan[Data] {
			w, failure := ReadWorkload(ctx, reads, target)
			if failure != nil {
				return reconcile.Plan[Data]{}.Fail(*failure)
			}
			return plan(ctx, reads, w)
		})
}

// applyToLive is apply for a workload that may have changed since it was read.
func (s *site) applyToLive(ctx context.Context, stale cluster.Object, plan workloadPlanner) Result {
	live, err := s.Cluster.Refresh(ctx, stale)
	if err != nil {
		live = stale
	}
	return s.apply(ctx, s.newReader(), cluster.Target{Object: live, Err: err}, reconcile.NoDryRun, plan)
}

func (s *site) newReader() cluster.Reader { return s.Cluster.NewReader(nil) }

func (s *site) engine(dryRun reconcile.DryRun) reconcile.Engine {
	engine := reconcile.Engine{Writer: s.Cluster, NewReader: s.newReader, DryRun: dryRun}
	engine.FieldManager = s.options.FieldManager
	return engine
}
