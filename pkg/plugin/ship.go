package plugin

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render/moves"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/freeze"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/watch"
)

// shipment is one call of a verb that writes images.
type shipment struct {
	*session
	options rollout.Options
	newVerb func(fleet.Member) rollout.Verb
	view    render.View[rollout.Data]
	// goesBack is for undo, which no freeze stops.
	goesBack bool
	// confirmation, if set, has the user agree to the plan.
	confirmation func(rollout.Plan) run.Confirmation
}

// ship selects, makes one plan for all contexts, executes it, prints the results, and returns the command's error.
func (s shipment) ship(ctx context.Context) error {
	var freezes []*freeze.Finder
	for _, member := range slices.Concat(s.waves()...) {
		freezes = append(freezes, s.findFreezes(ctx, member))
	}
	selection := rollout.Select(ctx, s.waves(), s.newVerb)
	if err := selection.Sites[0].Err; ctx.Err() != nil || err != nil && !s.spansContexts() {
		return cmp.Or(ctx.Err(), err)
	}
	if !s.spansContexts() && cluster.SpanNamespaces(slices.Values(selection.Found)) {
		s.printer.Namespaces = true
	}
	var targets []cluster.Target
	for i, member := range slices.Concat(s.waves()...) {
		selection.Sites[i].Measurer, selection.Sites[i].Freezes = s.measurerOf(member, s.options.Checks), freezes[i]
		targets = append(targets, selection.Sites[i].Targets...)
	}
	prepared := rollout.Prepare(ctx, selection.Sites, s.options)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	general := slices.Concat(selection.Findings, s.options.Checks.Unused(targets), prepared.Plan.Findings)
	s.printer.General(general)
	if s.options.Staged {
		s.view = moves.InWaves(s.view, len(prepared.Plan.Waves))
	}
	if s.confirmation != nil && s.DryRun == reconcile.NoDryRun && prepared.Plan.Stop == nil {
		preview := rollout.Report{KeepObjects: s.KeepObjects}
		prepared.Preview(ctx, preview.Observe)
		confirmation := s.confirmation(prepared.Plan)
		if err := confirmer(s.session, s.view).Ask(ctx, confirmation, preview.Results()); err != nil {
			return err
		}
	}
	report := rollout.Report{KeepObjects: s.KeepObjects}
	observers := []rollout.Observer{report.Observe}
	if s.DryRun == reconcile.NoDryRun {
		observers = append(observers, moves.Progress(s.progress))
	}
	prepared.Execute(ctx, observers...)
	outcome := fleet.Outcome[rollout.Data]{Results: report.Results(), Findings: general, Found: len(selection.Found)}
	status := conclude(ctx, s.session, s.view, outcome)
	publish(s.session, s.view, outcome, status, judgedShipment)
	return status
}

// findFreezes starts to read the freeze of a member's namespace, so that the plan need not wait for that.
func (s shipment) findFreezes(ctx context.Context, member fleet.Member) *freeze.Finder {
	if s.goesBack || member.Err != nil {
		return nil
	}
	finder := &freeze.Finder{Reads: member.Client.NewReader(nil), AllNamespaces: s.selection.AllNamespaces}
	go finder.Status(ctx, member.Client.Namespace, time.Time{})
	return finder
}

// keepShipping is ship for --watch. The workloads that need something at the same time get a plan of their own.
// forget drops what registries have said.
func (s shipment) keepShipping(ctx context.Context, forget func()) error {
	member := s.waves()[0][0]
	verb := s.newVerb(member)
	preview := verb.Preview(s.options)
	preview.Forget = forget
	slots, measurer := make(chan struct{}, s.Concurrency), s.measurerOf(member, s.options.Checks)
	apply := func(ctx context.Context, batch run.Batch[rollout.Data]) {
		site := rollout.Site{Wave: 1, Cluster: rollout.Live(member), Source: verb.Source, Slots: slots}
		site.Targets, site.Selected, site.Measurer = batch.Targets, batch.Selected, measurer
		site.Freezes = s.findFreezes(ctx, member)
		report := rollout.Report{KeepObjects: s.KeepObjects}
		report.OnFinished = func(step int, result rollout.Result) { batch.Done(batch.Targets[step], result) }
		rollout.Prepare(ctx, []rollout.Site{site}, s.options).Execute(ctx, report.Observe, moves.Progress(s.progress))
	}
	loop := watch.Loop[rollout.Data]{Runner: run.New(s.Options, preview), Apply: apply}
	return keepWatching(ctx, s.session, loop, s.view)
}
