package expose

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// everyIndex stands for all of a target's pods together.
const everyIndex = -1

func (l layout) indexList() []int {
	if !l.spec.PerIndex {
		return []int{everyIndex}
	}
	indexes := make([]int, l.indexes)
	for i := range indexes {
		indexes[i] = i
	}
	return indexes
}

func indexSuffix(index int) string {
	if index == everyIndex {
		return ""
	}
	return "-" + strconv.Itoa(index)
}

// objects returns what should exist, Services first.
func (l layout) objects(overridden bool) (objects []cluster.Object) {
	var serviceAnnotations map[string]string
	if overridden {
		serviceAnnotations = map[string]string{overriddenAnnotation: "true"}
	}
	for _, s := range l.services {
		for _, index := range l.indexList() {
			spec := l.serviceSpec(s, index)
			objects = append(objects, l.object(cluster.Services, l.nameOf(s, index), serviceAnnotations, spec))
		}
	}
	for i, group := range l.groups {
		if l.spec.Gateway == "" {
			name := objectName(l.GetName(), fmt.Sprint("-ingress-", i))
			objects = append(objects, l.object(ingresses, name, group.Annotations, l.ingressSpec(group)))
			continue
		}
		// Host names apply to a whole route, so each needs a route of its own.
		for _, h := range l.hosts(group) {
			annotations := group.Annotations
			if group.TLS {
				annotations = labels.Merge(annotations, labels.Set{schemeAnnotation: "https"})
			}
			objects = append(objects, l.object(httpRoutes, h.label, annotations, l.routeSpec(h)))
		}
	}
	return objects
}

func (l layout) nameOf(s *service, index int) string {
	if s.name != "" {
		return serviceName(s.name, indexSuffix(index))
	}
	return serviceName(l.GetName(), indexSuffix(index)+"-"+s.role)
}

func (l layout) object(kind cluster.Type, name string, annotations map[string]string, spec any) cluster.Object {
	object := kind.Stub(l.GetNamespace(), name)
	object.SetLabels(map[string]string{
		ownerLabel:                     string(l.GetUID()),
		"app.kubernetes.io/managed-by": cluster.FieldManager,
	})
	// blockOwnerDeletion is left unset, as some clusters ask for further rights to set it.
	object.SetOwnerReferences([]metav1.OwnerReference{{
		APIVersion: l.GetAPIVersion(),
		Kind:       l.GetKind(),
		Name:       l.GetName(),
		UID:        l.GetUID(),
		Controller: ptr.To(true),
	}})
	if len(annotations) > 0 {
		keys := strings.Join(slices.Sorted(maps.Keys(annotations)), ",")
		object.SetAnnotations(labels.Merge(annotations, labels.Set{keysAnnotation: keys}))
	}
	object.Set(spec, "spec")
	return object
}

func (l layout) serviceSpec(s *service, index int) corev1.ServiceSpec {
	spec := corev1.ServiceSpec{
		Type:                     corev1.ServiceType(s.kind),
		Selector:                 l.selector,
		PublishNotReadyAddresses: l.spec.PublishNotReady,
	}
	if s.kind == Headless {
		spec.Type = corev1.ServiceTypeClusterIP
		spec.ClusterIP = corev1.ClusterIPNone
	}
	if index != everyIndex {
		spec.Selector = labels.Merge(l.selector, labels.Set{batchv1.JobCompletionIndexAnnotation: strconv.Itoa(index)})
	}
	for _, position := range s.ports.sorted() {
		// Targets go by number: named ports of native sidecars did not work before Kubernetes 1.33.
		port := l.ports[position]
		spec.Ports = append(spec.Ports, corev1.ServicePort{
			Name:       port.serviceName,
			Protocol:   port.protocol,
			Port:       port.number,
			TargetPort: intstr.FromInt32(port.number),
		})
	}
	return spec
}

// host is one name, and where its requests go.
// Port and target share one DNS label, so that a wildcard certificate per namespace fits.
type host struct {
	label, name, service string
	port                 int32
}

func (l layout) hosts(group *hostGroup) (hosts []host) {
	for _, position := range slices.Sorted(maps.Keys(group.backends)) {
		for _, index := range l.indexList() {
			port := l.ports[position]
			label := dnsLabel(fmt.Sprintf("%s-%d-%s", port.container, port.number, l.GetName()), indexSuffix(index))
			hosts = append(hosts, host{
				label:   label,
				name:    strings.Join([]string{label, l.GetNamespace(), l.spec.Domain}, "."),
				service: l.nameOf(group.backends[position], index),
				port:    port.number,
			})
		}
	}
	return hosts
}

func (l layout) ingressSpec(group *hostGroup) (spec networkingv1.IngressSpec) {
	if l.spec.IngressClass != "" {
		spec.IngressClassName = &l.spec.IngressClass
	}
	var names []string
	for _, h := range l.hosts(group) {
		backend := networkingv1.IngressBackend{
			Service: &networkingv1.IngressServiceBackend{
				Name: h.service,
				Port: networkingv1.ServiceBackendPort{Number: h.port},
			},
		}
		paths := []networkingv1.HTTPIngressPath{
			{Path: "/", PathType: ptr.To(networkingv1.PathTypePrefix), Backend: backend},
		}
		spec.Rules = append(spec.Rules, networkingv1.IngressRule{
			Host:             h.name,
			IngressRuleValue: networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{Paths: paths}},
		})
		names = append(names, h.name)
	}
	if group.TLS {
		spec.TLS = []networkingv1.IngressTLS{{Hosts: names, SecretName: group.CertName}}
	}
	return spec
}

// routeSpec is the part of an HTTPRoute that we set. What the server defaults is not compared.
type routeSpec struct {
	ParentRefs []routeRef  `json:"parentRefs"`
	Hostnames  []string    `json:"hostnames"`
	Rules      []routeRule `json:"rules"`
}

type routeRule struct {
	BackendRefs []routeRef `json:"backendRefs"`
}

type routeRef struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Port      int32  `json:"port,omitempty"`
}

func (l layout) routeSpec(h host) routeSpec {
	namespace, name := splitGateway(l.spec.Gateway, "")
	return routeSpec{
		ParentRefs: []routeRef{{Namespace: namespace, Name: name}},
		Hostnames:  []string{h.name},
		Rules:      []routeRule{{BackendRefs: []routeRef{{Name: h.service, Port: h.port}}}},
	}
}
