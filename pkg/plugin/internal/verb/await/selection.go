package await

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/fleet"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/owner"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/rollout"
)

// Types are the kinds that a search covers when no type is given.
var Types = append(slices.Clone(rollout.Types), cluster.Jobs)

// search is one reading of the selection in one cluster.
type search struct {
	Options
	findings []reconcile.Finding
	// forbidden are the kinds that could not be searched.
	forbidden []cluster.Resource
}

func (o Options) selector() run.Selector {
	s := &search{Options: o}
	return run.Selector{Phases: []run.Phase{{Selection: o.selection(), Narrow: s.narrow}}, Remark: s.remark}
}

func (o Options) selection() cluster.Selection {
	selection := rollout.Workloads(o.Selection)
	selection.DefaultTypes = Types
	selection.Accepts = func(_ context.Context, _ cluster.Reader, object cluster.Object) bool {
		return mayHaveVerdict(object)
	}
	switch o.Owner.Kind {
	case owner.HelmRelease:
		selection.All, selection.Selector = false, strings.Trim(owner.HelmSelector+","+selection.Selector, ",")
	case owner.FluxKustomization, owner.FluxHelmRelease:
		selection.DefaultTypes = append(slices.Clone(Types), owner.FluxHelmReleases)
	}
	return selection
}

// mayHaveVerdict picks the objects in files that are worth reading. The view role may not read some of the rest.
func mayHaveVerdict(manifest cluster.Object) bool {
	return rollout.IsWorkload(manifest) || !manifest.Resource.Empty() && !run.IsBuiltIn(manifest) ||
		slices.ContainsFunc([]cluster.Type{cluster.Jobs, cluster.Pods, cluster.VolumeClaims}, manifest.Is)
}

func (s *search) narrow(ctx context.Context, reads cluster.Reader, found, _ []cluster.Target) []cluster.Target {
	targets, forbidden := run.WithoutForbiddenAddOns(s.Selection, found)
	s.forbidden = append(s.forbidden, forbidden...)
	if s.Owner.Name != "" {
		targets = s.ofOwner(ctx, reads, targets)
	}
	return slices.DeleteFunc(withoutDependents(targets), func(target cluster.Target) bool {
		state := s.arrivalAt(containersOf(ctx, reads, target))
		// A Job's template cannot change, so one that a search finds with another image is left over from before.
		leftOver := target.Is(cluster.Jobs) && !state.complete() && s.Selection.Lists()
		return target.Err == nil && (leftOver || s.OnlyUsers && !state.applies())
	})
}

// withoutDependents drops what another target controls, such as a Deployment's ReplicaSets and a CronJob's Jobs.
func withoutDependents(targets []cluster.Target) []cluster.Target {
	selected := sets.New[types.UID]()
	for _, target := range targets {
		selected.Insert(target.GetUID())
	}
	return slices.DeleteFunc(targets, func(target cluster.Target) bool {
		controller := metav1.GetControllerOfNoCopy(target)
		return controller != nil && selected.Has(controller.UID)
	})
}

// remark says what was searched, as marks cannot reveal an object of another kind or namespace.
func (s *search) remark(ctx context.Context, client *cluster.Client) []reconcile.Finding {
	if len(s.forbidden) > 0 {
		s.findings = append(s.findings, reconcile.Warning(code.NotChecked, cluster.Ref{},
			"you may not list %s, so any of those were not judged", cluster.KindNames(s.forbidden)))
	}
	if s.Owner.Name == "" {
		return s.findings
	}
	queries, _ := client.ListQueries(ctx, s.selection()) // The search itself has met any failure.
	var searched []cluster.Resource
	for _, query := range queries {
		if !slices.Contains(s.forbidden, query.Resource) {
			searched = append(searched, query.Resource)
		}
	}
	return append(s.findings, reconcile.Note(code.Searched, cluster.Ref{}, "searched the %s %s for %s",
		cluster.KindNames(searched), s.where(client), s.Owner))
}

func (o Options) where(client *cluster.Client) string {
	if o.Selection.AllNamespaces {
		return "in all namespaces"
	}
	return "in namespace " + client.Namespace
}

// nothingSelected is an error because a pipeline would otherwise go green on a misspelt name.
func (o Options) nothingSelected(site *fleet.Site) error {
	message := "nothing to wait for"
	if o.Selection.Lists() {
		message += " " + o.where(site.Client)
	} else {
		message += " in the files"
	}
	if o.Selection.Selector != "" {
		message += " matches " + o.Selection.Selector
	}
	switch {
	case o.Owner.Name == "":
		return errors.New(message)
	case o.Selection.AllNamespaces:
		return fmt.Errorf("%s: nothing has the marks of %s", message, o.Owner)
	default:
		return fmt.Errorf("%s: nothing has the marks of %s; -n is where its workloads run, and -A searches everywhere",
			message, o.Owner)
	}
}
