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
	if s.spansContexts() {
		outcome, err := fleet.Run(ctx, s.groups[0], newVerb, confirmer(s, view))
		if err != nil {
			return err
		}
		s.printer.General(outcome.Findings)
		return conclude(ctx, s, view, outcome)
	}
	verb := newVerb(fleet.Member{Options: s.Options})
	if s.watch.enabled {
		return keepWatching(ctx, s, watch.Loop[D]{Runner: run.New(s.Options, verb)}, view)
	}
	selected, err := verb.Select(ctx, s.Client)
	// A search for what the cluster does not have finds nothing. Only naming such an object is an error.
	if missing, isMissing := errors.AsType[run.MissingAddOnError](err); isMissing && s.selection.Searches() {
		s.printer.Notice("This cluster does not have %s.", missing.Name)
		return cmp.Or(render.Results(s.printer, view, nil), unmet(s, view, nil))
	}
	if err != nil {
		return err
	}
	return executeOn(ctx, s, verb, view, selected)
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
	s.introduce(selected)
	outcome, err := fleet.RunSelected(ctx, run.New(s.Options, verb), selected, confirmer(s, view))
	if err != nil {
		return err
	}
	return conclude(ctx, s, view, outcome)
}

// introduce tells of a selection, before anything is done with it.
func (s *session) introduce(selected run.Selected) {
	s.printer.Namespaces = s.printer.Namespaces || cluster.SpanNamespaces(slices.Values(selected.Found))
	s.printer.General(selected.Findings)
}

// conclude prints the results, and returns the command's error.
func conclude[D any](ctx context.Context, s *session, view render.View[D], outcome fleet.Outcome[D]) error {
	s.printer.Namespaces = s.printer.Namespaces || fleet.SpanNamespaces(outcome.Results)
	if len(outcome.Results) == 0 {
		s.sayNothingFound(outcome.Findings, outcome.Found, view.Empty)
	}
	err := render.Results(s.printer, view, outcome.Results, outcome.Findings...)
	status := statusOf(ctx, outcome.Results, outcome.Findings, s.exitCode && view.Unmet == nil)
	status = cmp.Or(status, unmet(s, view, outcome.Results))
	if errors.Is(err, syscall.EPIPE) {
		return cmp.Or(status, err) // What became of the targets matters more than that nobody read it.
	}
	return cmp.Or(err, status)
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
