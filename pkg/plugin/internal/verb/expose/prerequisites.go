package expose

import (
	"cmp"
	"context"
	"maps"
	"slices"

	networkingv1 "k8s.io/api/networking/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	legacyClassAnnotation = "kubernetes.io/ingress.class"
	albController         = "ingress.k8s.aws/alb"
	albTargetType         = "alb.ingress.kubernetes.io/target-type"
)

// prerequisites is what has been found out about all that the wanted objects need.
type prerequisites struct {
	findings       []reconcile.Finding
	gatewayReports bool
}

type prerequisiteCheck struct {
	prerequisites
	layout
	reads cluster.Reader
}

// checkPrerequisites warns of what the names and hosts need and the cluster lacks.
func checkPrerequisites(
	ctx context.Context, reads cluster.Reader, desired desiredState, options Options,
) prerequisites {
	if len(desired.objects) == 0 {
		return prerequisites{}
	}
	c := &prerequisiteCheck{layout: desired.layout, reads: reads}
	c.checkSubdomain(ctx)
	if c.spec.Gateway != "" && len(c.groups) > 0 {
		c.checkGateway(ctx, options.Wait)
		return c.prerequisites
	}
	for _, group := range c.groups {
		c.checkIngress(ctx, group)
	}
	return c.prerequisites
}

func (c *prerequisiteCheck) add(findings ...reconcile.Finding) {
	c.prerequisites.findings = append(c.prerequisites.findings, findings...)
}

// need returns an object if it can be read, and otherwise says what follows from its absence.
func (c *prerequisiteCheck) need(ctx context.Context, kind cluster.Type, absent reconcile.Finding) cluster.Object {
	object, err := c.reads.GetAlone(ctx, kind.Resource, absent.Object.Namespace, absent.Object.Name)
	if apierrors.IsNotFound(err) {
		c.add(absent)
	} else if err != nil {
		c.add(reconcile.NotChecked(absent.Object, "that it exists", err))
	}
	return object
}

// checkSubdomain knows that a pod gets a DNS name only from a headless Service that is named as its subdomain.
func (c *prerequisiteCheck) checkSubdomain(ctx context.Context) {
	asked := slices.ContainsFunc(c.services, func(s *service) bool { return s.kind == Headless && s.role != "ingress" })
	made := slices.ContainsFunc(c.services, func(s *service) bool { return c.nameOf(s, everyIndex) == c.subdomain })
	if c.subdomain == "" || !asked || made && !c.spec.PerIndex {
		return
	}
	c.need(ctx, cluster.Services, reconcile.Warning(code.SubdomainUnserved,
		cluster.Services.Ref(c.GetNamespace(), c.subdomain),
		"it does not exist, so the pods of %s get no DNS names under their subdomain", c.Ref()).
		WithHint("name it with this spec, in a file for --spec: services: [{type: Headless, name: %s}]", c.subdomain))
}

func (c *prerequisiteCheck) checkIngress(ctx context.Context, group *hostGroup) {
	var class cluster.Object
	switch {
	case c.spec.IngressClass != "":
		class = c.need(ctx, ingressClasses, reconcile.Warning(code.NoSuchIngressClass,
			ingressClasses.Ref("", c.spec.IngressClass), "it does not exist, so nothing may serve the Ingress"))
	case group.Annotations[legacyClassAnnotation] == "":
		class = c.defaultClass(ctx)
	}
	if group.TLS {
		c.need(ctx, cluster.Secrets, reconcile.Warning(code.NoSuchSecret,
			cluster.Secrets.Ref(c.GetNamespace(), group.CertName),
			"it does not exist, so the hosts will not have their certificate"))
	}
	for _, port := range slices.Sorted(maps.Keys(group.backends)) {
		backend := group.backends[port]
		if backend.kind != NodePort && backend.kind != LoadBalancer && c.targetsInstances(ctx, group, class) {
			c.add(reconcile.Warning(code.NeedsNodePort, c.Ref(),
				"an AWS load balancer in instance mode needs a node port, and the Service is %s", backend.kind).
				WithHint("pass --annotation %s=ip, or --type NodePort", albTargetType))
		}
	}
}

func (c *prerequisiteCheck) defaultClass(ctx context.Context) cluster.Object {
	classes, err := c.reads.List(ctx, cluster.Query{Resource: ingressClasses.Resource})
	if err != nil {
		c.add(reconcile.NotChecked(ingressClasses.Ref("", ""), "for a default", err))
		return cluster.Object{}
	}
	for _, class := range classes {
		if class.GetAnnotations()[networkingv1.AnnotationIsDefaultIngressClass] == "true" {
			return class
		}
	}
	c.add(reconcile.Warning(code.NoSuchIngressClass, ingressClasses.Ref("", ""),
		"the cluster has no default, so nothing may serve the Ingress").
		WithHint("pass --ingress-class"))
	return cluster.Object{}
}

// targetsInstances takes the AWS Load Balancer Controller's default to hold, as its own flags cannot be seen.
func (c *prerequisiteCheck) targetsInstances(ctx context.Context, group *hostGroup, class cluster.Object) bool {
	var spec networkingv1.IngressClassSpec
	if class.Exists() {
		spec, _ = cluster.Decode[networkingv1.IngressClassSpec](class, "spec")
	}
	if spec.Controller != albController && group.Annotations[legacyClassAnnotation] != "alb" {
		return false
	}
	ofClass := ""
	if spec.Parameters != nil && spec.Parameters.Kind == albParameters.Kind {
		if parameters, err := c.reads.GetAlone(ctx, albParameters.Resource, "", spec.Parameters.Name); err == nil {
			ofClass, _ = cluster.Decode[string](parameters, "spec", "targetType")
		}
	}
	return cmp.Or(ofClass, group.Annotations[albTargetType]) != "ip"
}
