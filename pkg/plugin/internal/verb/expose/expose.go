// Package expose keeps Services, Ingresses and HTTPRoutes for the ports of a Job or Pod.
package expose

import (
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// Our labels and annotations stay readable in every release.
const (
	// SpecAnnotation, on a Job or Pod, holds a spec.
	SpecAnnotation = "kubectl-deploy/expose"

	ownPrefix = "expose.kubectl-deploy/"
	// ownerLabel holds the UID of the Job or Pod: on what was made for it, and on an exposed Pod itself.
	ownerLabel = ownPrefix + "owner-uid"
	// ExposedPods is the selector of the Pods that have been exposed.
	ExposedPods = ownerLabel
	// keysAnnotation lists the annotations that came from a spec, so that they can be taken away again.
	keysAnnotation = ownPrefix + "annotations"
	// schemeAnnotation says "https" on an HTTPRoute whose spec asked for TLS, which the route itself cannot show.
	schemeAnnotation = ownPrefix + "scheme"
	// overriddenAnnotation says "true" on a Service that flags have made otherwise than SpecAnnotation alone would.
	overriddenAnnotation = ownPrefix + "overridden"
)

var (
	ingresses      = cluster.NewType("networking.k8s.io/v1", "Ingress", "ingresses")
	ingressClasses = cluster.NewType("networking.k8s.io/v1", "IngressClass", "ingressclasses")
	httpRoutes     = cluster.NewType("gateway.networking.k8s.io/v1", "HTTPRoute", "httproutes")
	albParameters  = cluster.NewType("elbv2.k8s.aws/v1beta1", "IngressClassParams", "ingressclassparams")
	gateways       = cluster.NewType("gateway.networking.k8s.io/v1", "Gateway", "gateways")

	// Generated are the kinds that the verb makes.
	Generated = []cluster.Type{cluster.Services, ingresses, httpRoutes}
)

// Options is what the user asked for.
type Options struct {
	// Spec comes from the flags and --spec. What it leaves open comes from the annotation.
	Spec Spec
	// Settings apply to every ingress entry, wherever it came from.
	Settings IngressSettings
	// Off holds the switches that a flag has turned off, whatever a spec says.
	Off    struct{ TLS, PublishNotReady, PerIndex bool }
	Delete bool
	// Searched says that the targets were found by --all or -l, so one without ports is no mistake.
	Searched bool
	// OnlyAnnotated leaves a running Job as it is, unless it or Spec says what to expose.
	OnlyAnnotated bool
	// Inspect leaves what flags have made as it is, as those flags are not known.
	Inspect bool
	// Wait waits until every Service has a ready endpoint, and every route is accepted.
	Wait bool
}

// Plan is the engine's, with this verb's data.
type Plan = reconcile.Plan[Data]

// Result is the engine's, with this verb's data.
type Result = reconcile.Result[Data]

// Data is what is known of one Job or Pod.
type Data struct {
	Details
	target cluster.Object
	// gatewayReports says that a controller has taken up the Gateway, and so will judge the routes.
	gatewayReports bool
}

// Details is the verb's part of a report.
type Details struct {
	Ports []Port `json:"ports,omitempty"`
	// Wait is how --wait ended.
	Wait workload.State `json:"wait,omitempty"`
}

// Port is one way to reach one port.
type Port struct {
	Name     string `json:"name,omitempty"`
	Port     int32  `json:"port,omitempty"`
	Protocol string `json:"protocol,omitempty"`
	// Type is a ServiceType, Ingress or HTTPRoute.
	Type   string      `json:"type"`
	Object cluster.Ref `json:"object"`
	// Service is the one that the traffic goes through.
	Service  string `json:"service"`
	Address  string `json:"address,omitempty"`
	NodePort int32  `json:"nodePort,omitempty"`
	// Endpoints counts the ready ones. It is left out if they could not be read.
	Endpoints *int `json:"endpoints,omitempty"`
}
