package expose

import (
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

func newPlanner(options Options) reconcile.Planner[Data] {
	return func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
		s, err := readPodSource(target)
		if err != nil {
			return Plan{}.Fail(reconcile.Error(code.NotAJob, target.Ref(), "%s", err))
		}
		o := observation{desiredState: desiredStateOf(s, options)}
		existing := make([][]cluster.Object, len(Generated))
		findings := make([][]reconcile.Finding, len(Generated))
		var reading sync.WaitGroup
		for i, kind := range Generated {
			reading.Go(func() { existing[i], findings[i] = readExisting(ctx, reads, o.desiredState, kind, options) })
		}
		o.prerequisites = checkPrerequisites(ctx, reads, o.desiredState, options)
		reading.Wait()
		o.existing = slices.Concat(existing...)
		o.readFindings = append(slices.Concat(findings...), o.prerequisites.findings...)
		return plan(o, options)
	}
}

// labelled returns the query for the objects that carry a target's label.
func labelled(kind cluster.Type, target cluster.Object) cluster.Query {
	return cluster.Query{
		Resource:  kind.Resource,
		Namespace: target.GetNamespace(),
		Labels:    labels.SelectorFromSet(labels.Set{ownerLabel: string(target.GetUID())}),
	}
}

func readExisting(
	ctx context.Context, reads cluster.Reader, desired desiredState, kind cluster.Type, options Options,
) (existing []cluster.Object, findings []reconcile.Finding) {
	wanted := slices.DeleteFunc(slices.Clone(desired.objects), func(object cluster.Object) bool {
		return !object.Is(kind)
	})
	served := true
	var err error
	if kind == httpRoutes {
		served, err = reads.Serves(ctx, kind)
	}
	if served {
		existing, err = reads.List(ctx, labelled(kind, desired.Object))
	}
	switch {
	case err == nil && !served && len(wanted) > 0:
		return nil, []reconcile.Finding{
			reconcile.Error(code.NoGatewayAPI, desired.Ref(), "this cluster does not serve HTTPRoutes").
				WithHint("install Gateway API, or use an Ingress"),
		}
	case apierrors.IsForbidden(err) && (kind != cluster.Services || !desired.remove || options.Inspect):
		// A user who may not list a kind is unlikely to have made any, and the wanted names are still checked.
		notChecked := reconcile.NotChecked(kind.Ref(desired.GetNamespace(), ""), "for any that are left over", err)
		if options.Delete {
			notChecked = notChecked.As(reconcile.SeverityWarning).
				WithHint("any that someone else made for it stay, with no Service behind them")
		}
		findings = append(findings, notChecked)
	case err != nil:
		return nil, []reconcile.Finding{reconcile.Failure(desired.Ref(), err)}
	}
	for _, object := range wanted {
		if slices.ContainsFunc(existing, sameAs(object)) {
			continue
		}
		if live, err := reads.Get(ctx, kind.Resource, desired.GetNamespace(), object.GetName()); err == nil {
			existing = append(existing, live)
		} else if !apierrors.IsNotFound(err) {
			return nil, []reconcile.Finding{reconcile.Failure(object.Ref(), err)}
		}
	}
	return existing, findings
}
