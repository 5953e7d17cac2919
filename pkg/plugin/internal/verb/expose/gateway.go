package expose

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// gateway is the part of a Gateway that says which routes it serves.
type gateway struct {
	Spec struct {
		Listeners []listener `json:"listeners"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status"`
}

type listener struct {
	Name          string `json:"name"`
	Hostname      string `json:"hostname"`
	Protocol      string `json:"protocol"`
	Port          int32  `json:"port"`
	AllowedRoutes struct {
		Namespaces struct {
			From     string                `json:"from"`
			Selector *metav1.LabelSelector `json:"selector"`
		} `json:"namespaces"`
		Kinds []metav1.GroupKind `json:"kinds"`
	} `json:"allowedRoutes"`
}

// applicant is a route, as a listener judges it.
type applicant struct {
	host, protocol string
	sameNamespace  bool
	// namespaceLabels is nil if they could not be read.
	namespaceLabels labels.Set
}

// checkGateway makes its warnings errors for a run that waits, as that is to end in a route that serves.
func (c *prerequisiteCheck) checkGateway(ctx context.Context, waits bool) {
	severity := reconcile.SeverityWarning
	if waits {
		severity = reconcile.SeverityError
	}
	ref := gateways.Ref(splitGateway(c.spec.Gateway, c.GetNamespace()))
	object := c.need(ctx, gateways,
		reconcile.Error(code.NoSuchGateway, ref, "it does not exist, so nothing will serve the routes").As(severity))
	if !object.Exists() {
		return
	}
	g, _ := cluster.Decode[gateway](object) // Gateway API's own schema guarantees that it decodes.
	// Until a controller takes it up, the schema gives it conditions with this reason and no generation.
	c.gatewayReports = slices.ContainsFunc(g.Status.Conditions, func(condition metav1.Condition) bool {
		return condition.Reason != "Pending" || condition.ObservedGeneration > 0
	})
	programmed := meta.FindStatusCondition(g.Status.Conditions, "Programmed")
	if programmed != nil && programmed.Status == metav1.ConditionFalse {
		c.add(reconcile.Warning(code.GatewayNotProgrammed, ref,
			"its controller says that it does not serve: %s", explain(programmed)).
			WithCommand("kubectl describe %s", ref.Args()))
	}
	route := applicant{sameNamespace: ref.Namespace == c.GetNamespace(), namespaceLabels: c.namespaceLabels(ctx, g)}
	for _, group := range c.groups {
		route.protocol = "HTTP"
		if group.TLS {
			route.protocol = "HTTPS"
		}
		for _, h := range c.hosts(group) {
			route.host = h.name
			if refusals := g.refusals(route); refusals != "" {
				c.add(reconcile.Error(code.RouteNotAdmitted, ref,
					"no listener will serve %s://%s: %s", strings.ToLower(route.protocol), h.name, refusals).
					As(severity).
					WithHint("change --domain or --tls, or have a listener admit the route"))
				break
			}
			if l, unusual := g.unusualListener(route); unusual {
				c.add(reconcile.Warning(code.ListenerPort, ref,
					"listener %s has port %d, so add that to the URL unless a load balancer maps it", l.Name, l.Port))
			}
		}
	}
}

func (c *prerequisiteCheck) namespaceLabels(ctx context.Context, g gateway) labels.Set {
	selects := func(l listener) bool { return l.AllowedRoutes.Namespaces.From == "Selector" }
	if !slices.ContainsFunc(g.Spec.Listeners, selects) {
		return nil
	}
	namespace, err := c.reads.GetAlone(ctx, cluster.Namespaces.Resource, "", c.GetNamespace())
	if err != nil {
		c.add(reconcile.NotChecked(cluster.Namespaces.Ref("", c.GetNamespace()), "that a listener selects it", err))
		return nil
	}
	return labels.Merge(namespace.GetLabels(), nil)
}

// unusualListener returns one that admits the route, unless one on the port that a URL implies does too.
func (g gateway) unusualListener(route applicant) (found listener, unusual bool) {
	implied := map[string]int32{"HTTP": 80, "HTTPS": 443}[route.protocol]
	for _, l := range g.Spec.Listeners {
		if len(l.refusals(route)) > 0 {
			continue
		}
		if l.Port == implied {
			return listener{}, false
		}
		found, unusual = l, true
	}
	return found, unusual
}

// refusals is empty if any listener admits the route.
func (g gateway) refusals(route applicant) string {
	var all []string
	for _, l := range g.Spec.Listeners {
		reasons := l.refusals(route)
		if len(reasons) == 0 {
			return ""
		}
		all = append(all, "listener "+l.Name+" "+strings.Join(reasons, " and "))
	}
	return reconcile.Some(all)
}

func (l listener) refusals(route applicant) (reasons []string) {
	switch allowed := l.AllowedRoutes.Namespaces; cmp.Or(allowed.From, "Same") {
	case "Same":
		if !route.sameNamespace {
			reasons = append(reasons, "allows only its own namespace")
		}
	case "Selector":
		selector, err := metav1.LabelSelectorAsSelector(allowed.Selector)
		if route.namespaceLabels != nil && (err != nil || !selector.Matches(route.namespaceLabels)) {
			reasons = append(reasons, "does not select this namespace")
		}
	}
	suffix, wildcard := strings.CutPrefix(l.Hostname, "*")
	if l.Hostname != "" && l.Hostname != route.host && (!wildcard || !strings.HasSuffix(route.host, suffix)) {
		reasons = append(reasons, "has the hostname "+l.Hostname)
	}
	if l.Protocol != route.protocol {
		reasons = append(reasons, "has the protocol "+l.Protocol)
	}
	isRoute := func(kind metav1.GroupKind) bool { return kind.Kind == httpRoutes.Kind }
	if kinds := l.AllowedRoutes.Kinds; len(kinds) > 0 && !slices.ContainsFunc(kinds, isRoute) {
		reasons = append(reasons, "takes no HTTPRoutes")
	}
	return reasons
}
