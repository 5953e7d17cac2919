// Package status gathers the verbs' own previews into one read-only page.
package status

import (
	"context"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/images/lookup"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout/freeze"
)

// Survey says what to look at.
type Survey struct {
	// Options must be those of a dry run.
	run.Options
	// Selection gives the namespaces and the selector, or else names workloads.
	Selection cluster.Selection
	Answers   *lookup.Answers
}

// Run returns the items of one context, and what is to be said of its namespaces.
func (s Survey) Run(ctx context.Context) (page fleet.Outcome[Data], err error) {
	freezes := freeze.Finder{Reads: s.Client.NewReader(nil), AllNamespaces: s.Selection.AllNamespaces}
	go freezes.Status(ctx, s.Client.Namespace, time.Time{}) // It is read while the sections are.
	if page.Results, err = s.items(ctx); err != nil {
		return page, err
	}
	if len(page.Results) == 0 {
		page.Findings = run.CheckNamespace(ctx, s.Client, s.Selection)
	}
	namespaces := sets.New(s.Client.Namespace)
	for _, item := range page.Results {
		namespaces.Insert(item.Target.Namespace)
	}
	for _, namespace := range sets.List(namespaces.Delete("")) {
		status := freezes.Status(ctx, namespace, time.Now())
		if status.Stops() {
			page.Findings = append(page.Findings, status.Finding.As(reconcile.SeverityWarning))
		}
	}
	return page, nil
}

// items surveys every section side by side, so that a slow one holds up no other.
func (s Survey) items(ctx context.Context) ([]Item, error) {
	sections := Sections
	if len(s.Selection.Args) > 0 {
		sections = Sections[:1]
	}
	found, failures := make([][]Item, len(sections)), make([]error, len(sections))
	var running sync.WaitGroup
	for i, section := range sections {
		running.Go(func() {
			found[i], failures[i] = section.survey(s, ctx)
			for j := range found[i] {
				found[i][j].Data.Section = section.Name
			}
		})
	}
	running.Wait()
	// Workloads are served everywhere, so a failure there is the cluster's.
	return slices.Concat(found...), failures[0]
}

// preview runs a verb on the objects that could be listed, and returns an item for each kind that could not.
func preview[D any](
	ctx context.Context, s Survey, verb run.Verb[D],
) (_ []reconcile.Result[D], unchecked []Item, _ error) {
	selected, err := verb.Find(ctx, s.Client)
	if err != nil {
		return nil, []Item{unlistedKind(verb.Phases[0].DefaultTypes[0].Ref("", ""), err)}, err
	}
	for i, targets := range selected.Phases {
		selected.Phases[i] = slices.DeleteFunc(targets, func(target cluster.Target) bool {
			switch {
			case target.Err == nil:
			case target.GetName() == "":
				unchecked = append(unchecked, unlistedKind(target.Ref(), target.Err))
			default:
				unread := uncheckedItem(reconcile.Failure(target.Ref(), target.Err))
				unread.Outcome = reconcile.Failed
				unchecked = append(unchecked, unread)
			}
			return target.Err != nil
		})
	}
	return run.New(s.Options, verb).Run(ctx, selected.Phases), unchecked, nil
}

func unlistedKind(kind cluster.Ref, err error) Item {
	if apierrors.IsForbidden(err) {
		return uncheckedItem(reconcile.NotChecked(kind, "them", err))
	}
	// A drift check must not pass because the server had a bad moment.
	return uncheckedItem(reconcile.Failure(kind, err))
}
