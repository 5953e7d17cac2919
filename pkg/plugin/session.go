package plugin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/render"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/run"
)

// session is one call of a verb, with the common flags resolved.
type session struct {
	run.Options
	selection cluster.Selection
	printer   *render.Printer
	exitCode  bool
	watch     watchFlags
}

// execute runs a verb, once or for as long as --watch lasts, prints its results, and returns the command's error.
func execute[D any](ctx context.Context, s *session, verb run.Verb[D], view render.View[D]) error {
	if s.watch.enabled && s.selection.Lists() {
		return keepWatching(ctx, s, verb, view, nil)
	}
	selected, err := verb.Select(ctx, s.Client)
	// A search for what the cluster does not have finds nothing. Only naming such an object is an error.
	if missing, isMissing := errors.AsType[run.MissingAddOnError](err); isMissing && s.selection.Searches() {
		s.printer.Notice("This cluster does not have %s.", missing.Name)
		return render.Results(s.printer, view, nil)
	}
	if err != nil {
		return err
	}
	return executeOn(ctx, s, verb, view, selected)
}

// executeOn is execute for targets that have been read.
func executeOn[D any](
	ctx context.Context, s *session, verb run.Verb[D], view render.View[D], selected run.Selected,
) error {
	s.printer.Namespaces = s.printer.Namespaces || cluster.SpanNamespaces(slices.Values(selected.Found))
	s.printer.General(selected.Findings)
	if s.watch.enabled {
		return keepWatching(ctx, s, verb, view, selected.Found)
	}
	results, err := run.New(s.Options, verb).Run(ctx, selected, confirmer(s, view))
	if err != nil {
		return err
	}
	if len(results) == 0 {
		s.sayNothingFound(selected, view.Empty)
	}
	err = render.Results(s.printer, view, results, selected.Findings...)
	status := statusOf(ctx, results, selected.Findings, s.exitCode)
	if errors.Is(err, syscall.EPIPE) {
		return cmp.Or(status, err) // What became of the targets matters more than that nobody read it.
	}
	return cmp.Or(err, status)
}

// sayNothingFound prefers the verb's own words, if it has any.
func (s *session) sayNothingFound(selected run.Selected, own func(found int) string) {
	switch {
	case namespaceMissing(selected.Findings):
	case own != nil && own(len(selected.Found)) != "":
		s.printer.Notice("%s", own(len(selected.Found)))
	case s.selection.AllNamespaces || s.selection.HasFiles():
		s.printer.Notice("No resources found")
	default:
		s.printer.Notice("No resources found in %s namespace.", s.Client.Namespace)
	}
}

func namespaceMissing(findings []reconcile.Finding) bool {
	return slices.ContainsFunc(findings, run.IsNoSuchNamespace)
}
