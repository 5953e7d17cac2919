package expose

import (
	"context"
	"slices"
	"sync"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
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
		missing := checkPrerequisites(ctx, reads, o.desiredState)
		reading.Wait()
		o.existing = slices.Concat(existing...)
		o.readFindings = append(slices.Concat(findings...), missing...)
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

// checkPrerequisites warns of what the host names need and the cluster lacks.
func checkPrerequisites(
	ctx context.Context, reads cluster.Reader, desired desiredState,
) (findings []reconcile.Finding) {
	if len(desired.objects) == 0 {
		return nil
	}
	need := func(about code.Code, kind cluster.Type, namespace, name, consequence string) {
		if _, err := reads.GetAlone(ctx, kind.Resource, namespace, name); apierrors.IsNotFound(err) {
			findings = append(findings, reconcile.Warning(about, kind.Ref(namespace, name),
				"it does not exist, so %s", consequence))
		} else if err != nil {
			findings = append(findings, reconcile.NotChecked(kind.Ref(namespace, name), "that it exists", err))
		}
	}
	spec := desired.layout.spec
	for _, group := range desired.layout.groups {
		switch {
		case spec.Gateway != "":
			namespace, name := splitGateway(spec.Gateway, desired.GetNamespace())
			need(code.NoSuchGateway, gateways, namespace, name, "nothing will serve the routes")
			continue
		case spec.IngressClass != "":
			need(code.NoSuchIngressClass, ingressClasses, "", spec.IngressClass, "nothing may serve the Ingress")
		case group.Annotations["kubernetes.io/ingress.class"] == "":
			findings = append(findings, checkDefaultClass(ctx, reads)...)
		}
		if group.TLS {
			need(code.NoSuchSecret, cluster.Secrets, desired.GetNamespace(), group.CertName,
				"the hosts will not have their certificate")
		}
	}
	return findings
}

func checkDefaultClass(ctx context.Context, reads cluster.Reader) []reconcile.Finding {
	classes, err := reads.List(ctx, cluster.Query{Resource: ingressClasses.Resource})
	if err != nil {
		return []reconcile.Finding{reconcile.NotChecked(ingressClasses.Ref("", ""), "for a default", err)}
	}
	isDefault := func(class cluster.Object) bool {
		return class.GetAnnotations()[networkingv1.AnnotationIsDefaultIngressClass] == "true"
	}
	if slices.ContainsFunc(classes, isDefault) {
		return nil
	}
	return []reconcile.Finding{
		reconcile.Warning(code.NoSuchIngressClass, ingressClasses.Ref("", ""),
			"the cluster has no default, so nothing may serve the Ingress").
			WithHint("pass --ingress-class"),
	}
}
