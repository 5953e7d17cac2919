package trigger

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// sink is a destination, and what stands behind it.
type sink struct {
	destination
	// target is what its ref names, or else the Service that its uri does.
	target lookup
	// endpoints counts the ready ones of a core Service.
	endpoints    int
	endpointsErr error
	// podPorts are the TCP ports that one of the pods behind them declares.
	podPorts []int32
	// similar are the objects that a missing target may have been mistaken for.
	similar []cluster.Object
}

func (r *observer) sink(ctx context.Context, to destination, domain string) sink {
	s := sink{destination: to}
	ref, inCluster := to.targetRef(domain)
	if !inCluster {
		return s
	}
	s.target = r.find(ctx, ref)
	switch {
	case s.target.missing():
		kinds := []cluster.Type{typeOf(ref)}
		if ref.Kind == "Service" {
			kinds = []cluster.Type{cluster.Services, cluster.KnativeServices}
		}
		for _, kind := range kinds {
			if ref.Name != "" && (!s.target.notServed || ref.Kind == "Service") {
				s.similar = append(s.similar, r.findSimilar(ctx, kind, ref.Namespace, ref.Name)...)
			}
		}
	case s.isCoreService():
		endpoints, err := r.List(ctx, endpointsOf(ref))
		s.endpoints = workload.ReadyEndpoints(endpoints)[ref.Name]
		s.endpointsErr = err
		s.podPorts = r.podPorts(ctx, ref.Namespace, endpoints)
	}
	return s
}

// targetRef takes a uri whose host is NAME.NAMESPACE.svc, with or without the cluster's domain, for that Service.
func (d destination) targetRef(domain string) (_ cluster.Ref, inCluster bool) {
	if d.Ref != nil {
		return d.Ref.ref(), true
	}
	address, err := url.Parse(d.URI)
	if err != nil {
		return cluster.Ref{}, false
	}
	labels := strings.Split(strings.ToLower(strings.TrimSuffix(address.Hostname(), ".")), ".")
	if len(labels) < 3 || labels[2] != "svc" {
		return cluster.Ref{}, false
	}
	rest := strings.Join(labels[3:], ".")
	return cluster.Services.Ref(labels[1], labels[0]), rest == "" || rest == cmp.Or(domain, "cluster.local")
}

// podPorts returns none for a pod that cannot be read, as they feed only a guess.
func (r *observer) podPorts(ctx context.Context, namespace string, endpointSlices []cluster.Object) (ports []int32) {
	var names []string
	for _, slice := range endpointSlices {
		endpoints, _ := cluster.Decode[[]discoveryv1.Endpoint](slice, "endpoints")
		for _, endpoint := range endpoints {
			if to := endpoint.TargetRef; to != nil && to.Kind == cluster.Pods.Kind && to.Namespace == namespace {
				names = append(names, to.Name)
			}
		}
	}
	if len(names) == 0 {
		return nil
	}
	pod, _ := cluster.As[corev1.Pod](r.GetAlone(ctx, cluster.Pods.Resource, namespace, slices.Min(names)))
	for _, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		for _, port := range container.Ports {
			if cmp.Or(port.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP {
				ports = append(ports, port.ContainerPort)
			}
		}
	}
	return ports
}
