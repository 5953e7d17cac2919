package plugin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/verb/watch"
)

// execute runs a verb, once or for as long as --watch lasts, prints its results, and returns the command's error.
func execute[D any](ctx context.Context, s *session, newVerb fleet.NewVerb[D], view render.View[D]) error {
	if s.watch.enabled {
		loop := watch.Loop[D]{Runner: run.New(s.Options, newVerb(fleet.Member{Options: s.Options}))}
		return keepWatching(ctx, s, loop, view)
	}
	outcome, err := runOnce(ctx, s, newVerb, view)
	// A search for what the cluster does not have finds nothing. Only naming such an object is an error.
	if missing, isMissing := errors.AsType[run.MissingAddOnError](err); isMissing && s.selection.Searches() {
		s.printer.Notice("This cluster does not have %s.", missing.Name)
		return cmp.Or(render.Results(s.printer, view, nil), unmet(s, view, nil))
	}
	if err != nil {
		return err
	}
	return conclude(ctx, s, view, outcome)
}

// runOnce runs a verb in every context, and prints what is found about the selection, but no result.
func runOnce[D any](
	ctx context.Context, s *session, newVerb fleet.NewVerb[D], view render.View[D],
) (fleet.Outcome[D], error) {
	if s.spansContexts() {
		outcome, err := fleet.Run(ctx, s.groups[0], newVerb, confirmer(s, view))
		s.printer.General(outcome.Findings)
		return outcome, err
	}
	verb := newVerb(fleet.Member{Options: s.Options})
	selected, err := verb.Select(ctx, s.Client)
	if err != nil {
		return fleet.Outcome[D]{}, err
	}
	return runOn(ctx, s, verb, view, selected)
}

// lookAhead reads the targets for a command whose verb depends on them. Of several contexts it gives only Found.
func lookAhead[D any](ctx context.Context, s *session, newVerb fleet.NewVerb[D]) (selected run.Selected, _ error) {
	if !s.spansContexts() {
		return newVerb(fleet.Member{Options: s.Options}).Select(ctx, s.Client)
	}
	selectorOf := func(i int) run.Selector { return newVerb(s.groups[0][i]).Selector }
	for i, site := range fleet.Select(ctx, s.groups[0], selectorOf) {
		selected.Found = append(selected.Found, site.Selected.Found...)
		s.groups[0][i].Err = site.Err // A silent cluster is not waited for twice.
	}
	return selected, nil
}

// executeAfterLook is execute, but uses what lookAhead has read where it can.
func executeAfterLook[D any](
	ctx context.Context, s *session, newVerb fleet.NewVerb[D], view render.View[D], selected run.Selected,
) error {
	if s.spansContexts() || s.watch.enabled {
		return execute(ctx, s, newVerb, view)
	}
	return executeOn(ctx, s, newVerb(fleet.Member{Options: s.Options}), view, selected)
}

// executeOn is execute for targets that have been read.
func executeOn[D any](
	ctx context.Context, s *session, verb run.Verb[D], view render.View[D], selected run.Selected,
) error {
	outcome, err := runOn(ctx, s, verb, view, selected)
	if err != nil {
		return err
	}
	return conclude(ctx, s, view, outcome)
}

func runOn[D any](
	ctx context.Context, s *session, verb run.Verb[D], view render.View[D], selected run.Selected,
) (fleet.Outcome[D], error) {
	s.introduce(selected)
	return fleet.RunSelected(ctx, run.New(s.Options, verb), selected, confirmer(s, view))
}

// introduce tells of a selection, before anything is done with it.
func (s *session) introduce(selected run.Selected) {
	s.printer.Namespaces = s.printer.Namespaces || cluster.SpanNamespaces(slices.Values(selected.Found))
	s.printer.General(selected.Findings)
}

// conclude prints the results, and returns the command's error.
func conclude[D any](ctx context.Context, s *session, view render.View[D], outcome fleet.Outcome[D]) error {
	s.printer.Namespaces = s.printer.Namespaces || fleet.SpanNamespaces(outcome.Results)
	status := statusOf(ctx, outcome.Results, outcome.Findings, s.exitCode && view.Unmet == nil)
	if !errors.Is(status, exitFailed) && view.IsEmpty(outcome.Results) {
		s.sayNothingFound(outcome.Findings, outcome.Found, view.Empty)
	}
	err := render.Results(s.printer, view, withCommandsFor(s.context, outcome.Results), outcome.Findings...)
	status = cmp.Or(status, unmet(s, view, outcome.Results))
	if errors.Is(err, syscall.EPIPE) {
		return cmp.Or(status, err) // What became of the targets matters more than that nobody read it.
	}
	return cmp.Or(err, status)
}

// withCommandsFor keeps a suggested command from reaching another cluster than the one that --context has named.
func withCommandsFor[D any](context string, results []reconcile.Result[D]) []reconcile.Result[D] {
	results = slices.Clone(results)
	for i := range results {
		results[i].Findings = reconcile.WithCommandsFor(context, results[i].Findings)
	}
	return results
}

// unmet is the command's error for a view that says itself what --exit-code asks about.
func unmet[D any](s *session, view render.View[D], results []reconcile.Result[D]) error {
	if s.exitCode && view.Unmet != nil && view.Unmet(results) {
		return exitPending
	}
	return nil
}

// sayNothingFound prefers the verb's own words, if it has any.
func (s *session) sayNothingFound(general []reconcile.Finding, found int, own func(found int) string) {
	switch {
	case namespaceMissing(general) && !s.spansContexts():
	case own != nil && own(found) != "":
		s.printer.Notice("%s", own(found))
	case s.selection.AllNamespaces || s.selection.HasFiles() || s.spansContexts():
		s.printer.Notice("No resources found")
	default:
		s.printer.Notice("No resources found in %s namespace.", s.Client.Namespace)
	}
}

func namespaceMissing(findings []reconcile.Finding) bool {
	return slices.ContainsFunc(findings, run.IsNoSuchNamespace)
}
