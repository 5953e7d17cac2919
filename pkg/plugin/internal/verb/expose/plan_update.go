package expose

import (
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// update returns the changes that make live, which is ours, what wanted is.
func update(live, wanted cluster.Object) ([]reconcile.Change, error) {
	if live.GetDeletionTimestamp() != nil || live.Is(cluster.Services) && isHeadless(live) != isHeadless(wanted) {
		return []reconcile.Change{
			{Action: reconcile.Delete, Object: live},
			{Action: reconcile.Create, Object: wanted},
		}, nil
	}
	change, err := reconcile.Edit(live, func(edited cluster.Object) error {
		updateAnnotations(edited, wanted)
		switch {
		case live.Is(cluster.Services):
			return updateSpec(edited, wanted, updateService)
		case live.Is(ingresses):
			return updateSpec(edited, wanted, updateIngress)
		default:
			return updateSpec(edited, wanted, updateRoute)
		}
	})
	if err != nil || change.Empty() {
		return nil, err
	}
	return []reconcile.Change{change}, nil
}

// isHeadless is the one thing about a Service of ours that cannot be patched.
func isHeadless(service cluster.Object) bool {
	spec, _ := cluster.Decode[corev1.ServiceSpec](service, "spec")
	return spec.ClusterIP == corev1.ClusterIPNone
}

// updateAnnotations takes away only those that an earlier spec put there.
func updateAnnotations(edited, wanted cluster.Object) {
	for _, key := range append(strings.Split(edited.GetAnnotations()[keysAnnotation], ","), keysAnnotation) {
		edited.RemoveAnnotation(key)
	}
	for key, value := range wanted.GetAnnotations() {
		edited.Annotate(key, value)
	}
}

// setField writes one field of a spec if it differs.
type setField func(name string, have, want any)

func updateSpec[T any](edited, wanted cluster.Object, compare func(have, want T, set setField)) error {
	have, haveErr := cluster.Decode[T](edited, "spec")
	want, wantErr := cluster.Decode[T](wanted, "spec")
	compare(have, want, func(name string, have, want any) {
		if !equality.Semantic.DeepEqual(have, want) {
			edited.Set(want, "spec", name)
		}
	})
	return errors.Join(haveErr, wantErr)
}

func updateService(have, want corev1.ServiceSpec, set setField) {
	for i, port := range want.Ports {
		same := slices.IndexFunc(have.Ports, func(old corev1.ServicePort) bool {
			return old.Port == port.Port && old.Protocol == port.Protocol
		})
		if same < 0 {
			continue
		}
		want.Ports[i].AppProtocol = have.Ports[same].AppProtocol
		if want.Type != corev1.ServiceTypeClusterIP {
			want.Ports[i].NodePort = have.Ports[same].NodePort
		}
	}
	set("type", have.Type, want.Type)
	set("ports", have.Ports, want.Ports)
	set("selector", have.Selector, want.Selector)
	set("publishNotReadyAddresses", have.PublishNotReadyAddresses, want.PublishNotReadyAddresses)
}

func updateIngress(have, want networkingv1.IngressSpec, set setField) {
	set("rules", have.Rules, want.Rules)
	set("tls", have.TLS, want.TLS)
	// With no class asked for, the one that is there may be the cluster's default, which only a create fills in.
	if want.IngressClassName != nil {
		set("ingressClassName", have.IngressClassName, want.IngressClassName)
	}
}

func updateRoute(have, want routeSpec, set setField) {
	set("parentRefs", have.ParentRefs, want.ParentRefs)
	set("hostnames", have.Hostnames, want.Hostnames)
	set("rules", have.Rules, want.Rules)
}
