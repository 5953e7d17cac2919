package expose

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// describe fills in a result's ports. It runs after the writes, which allocate node ports and addresses.
func describe(ctx context.Context, reads cluster.Reader, result *Result) {
	if result.Data.Ports == nil && len(result.Objects) > 0 && result.Data.target.Exists() {
		readPorts(ctx, reads, result)
	}
	for i, port := range result.Data.Ports {
		if port.Type == string(NodePort) && port.NodePort != 0 {
			if host := nodeAddress(ctx, reads); host != "" {
				result.Data.Ports[i].Address = net.JoinHostPort(host, fmt.Sprint(port.NodePort))
			}
		}
	}
}

type nodeAddressKey struct{}

// nodeAddress is that of a ready node, and an external one if there is any. Most users may not list nodes.
func nodeAddress(ctx context.Context, reads cluster.Reader) string {
	found, _ := cluster.Derive(reads, nodeAddressKey{}, func() (string, error) {
		nodes, err := cluster.ListAs[corev1.Node](ctx, reads, cluster.Query{Resource: cluster.Nodes.Resource})
		byType := map[corev1.NodeAddressType]string{}
		for _, node := range nodes {
			ready := slices.ContainsFunc(node.Status.Conditions, func(condition corev1.NodeCondition) bool {
				return condition.Type == corev1.NodeReady && condition.Status == corev1.ConditionTrue
			})
			for _, address := range node.Status.Addresses {
				if ready {
					byType[address.Type] = cmp.Or(byType[address.Type], address.Address)
				}
			}
		}
		return cmp.Or(byType[corev1.NodeExternalIP], byType[corev1.NodeInternalIP]), err
	})
	return found
}

func readPorts(ctx context.Context, reads cluster.Reader, result *Result) {
	result.Data.Ports = portsOf(result.Objects)
	// EndpointSlices take over their Service's labels.
	if endpoints, err := reads.List(ctx, labelled(cluster.EndpointSlices, result.Data.target)); err == nil {
		countEndpoints(result.Data.Ports, endpoints)
	} else if ctx.Err() == nil {
		ref := cluster.EndpointSlices.Ref(result.Target.Namespace, "")
		result.Add(reconcile.NotChecked(ref, "for ready endpoints", err))
	}
}

func countEndpoints(ports []Port, endpointSlices []cluster.Object) {
	ready := workload.ReadyEndpoints(endpointSlices)
	for i, port := range ports {
		count := ready[port.Service]
		ports[i].Endpoints = &count
	}
}

// portsOf lists the ports that objects expose, Services first. We made the objects, so they decode.
func portsOf(objects []cluster.Object) (ports []Port) {
	objects = slices.SortedFunc(slices.Values(objects), func(a, b cluster.Object) int {
		return cmp.Or(
			strings.Compare(b.GetKind(), a.GetKind()),
			cmp.Compare(len(a.GetName()), len(b.GetName())),
			strings.Compare(a.GetName(), b.GetName()),
		)
	})
	for _, object := range objects {
		switch {
		case object.Is(cluster.Services):
			ports = append(ports, servicePorts(object)...)
		case object.Is(ingresses):
			ports = append(ports, ingressPorts(object)...)
		case object.Is(httpRoutes):
			ports = append(ports, routePorts(object)...)
		}
	}
	for i, port := range ports {
		behind := slices.IndexFunc(ports, func(p Port) bool {
			return p.Service == port.Service && p.Port == port.Port && p.Protocol == port.Protocol
		})
		ports[i].Name = ports[behind].Name
	}
	return ports
}

func servicePorts(object cluster.Object) (ports []Port) {
	service, _ := cluster.Decode[corev1.Service](object)
	base := Port{
		Type:    string(service.Spec.Type),
		Object:  object.Ref(),
		Service: service.Name,
		Address: service.Name + "." + service.Namespace + ".svc",
	}
	if service.Spec.ClusterIP == corev1.ClusterIPNone {
		base.Type = string(Headless)
	}
	for _, declared := range service.Spec.Ports {
		port := base
		port.Name = declared.Name
		port.Port = declared.Port
		port.Protocol = string(declared.Protocol)
		port.NodePort = declared.NodePort
		switch balancers := service.Status.LoadBalancer.Ingress; {
		case service.Spec.Type == corev1.ServiceTypeClusterIP:
			port.Address = fmt.Sprint(base.Address, ":", port.Port)
		case len(balancers) > 0:
			port.Address = net.JoinHostPort(cmp.Or(balancers[0].Hostname, balancers[0].IP), fmt.Sprint(port.Port))
		default:
			port.Address = ""
		}
		ports = append(ports, port)
	}
	if len(ports) == 0 {
		return []Port{base}
	}
	return ports
}

func ingressPorts(object cluster.Object) (ports []Port) {
	spec, _ := cluster.Decode[networkingv1.IngressSpec](object, "spec")
	for _, rule := range spec.Rules {
		if rule.HTTP != nil && len(rule.HTTP.Paths) > 0 && rule.HTTP.Paths[0].Backend.Service != nil {
			backend := rule.HTTP.Paths[0].Backend.Service
			ports = append(ports, hostPort(object, rule.Host, len(spec.TLS) > 0, backend.Name, backend.Port.Number))
		}
	}
	return ports
}

func routePorts(object cluster.Object) []Port {
	spec, _ := cluster.Decode[routeSpec](object, "spec")
	if len(spec.Hostnames) == 0 || len(spec.Rules) == 0 || len(spec.Rules[0].BackendRefs) == 0 {
		return nil
	}
	backend := spec.Rules[0].BackendRefs[0]
	secure := object.GetAnnotations()[schemeAnnotation] == "https"
	return []Port{hostPort(object, spec.Hostnames[0], secure, backend.Name, backend.Port)}
}

func hostPort(object cluster.Object, host string, secure bool, service string, number int32) Port {
	scheme := "http://"
	if secure {
		scheme = "https://"
	}
	return Port{
		Port:     number,
		Protocol: string(corev1.ProtocolTCP),
		Type:     object.GetKind(),
		Object:   object.Ref(),
		Service:  service,
		Address:  scheme + host,
	}
}

// relevant reports whether a described result is about a Job that is, was or should be exposed.
func relevant(result Result) bool {
	return len(result.Data.Ports) > 0 || result.Outcome != reconcile.Skipped && result.Outcome != reconcile.Unchanged
}
