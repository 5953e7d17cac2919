// Package autoscaling finds the HorizontalPodAutoscalers and KEDA ScaledObjects that target an object.
package autoscaling

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// The types of autoscalers.
var (
	Horizontal    = cluster.NewType("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
	ScaledObjects = cluster.NewType("keda.sh/v1alpha1", "ScaledObject", "scaledobjects")
)

// Autoscaler is of either type.
type Autoscaler struct {
	cluster.Object
	Spec
}

// Spec is what the two types have in common.
type Spec struct {
	ScaleTargetRef cluster.Ref `json:"scaleTargetRef"`
	MinReplicas    *int32      `json:"minReplicas"`
	MaxReplicas    int32       `json:"maxReplicas"`
}

// Target is an object within a namespace.
type Target struct {
	kind schema.GroupKind
	name string
}

// TargetOf returns the key under which an object's autoscalers are.
func TargetOf(ref cluster.Ref) Target { return Target{ref.GroupKind(), ref.Name} }

// ByTarget holds the autoscalers of one type in one namespace.
type ByTarget map[Target][]Autoscaler

type namespaceKey struct {
	kind      cluster.Type
	namespace string
}

// Read lists a namespace's autoscalers of one type, once for each Reader. A cluster without KEDA has none of its.
func Read(ctx context.Context, reads cluster.Reader, kind cluster.Type, namespace string) (ByTarget, error) {
	return cluster.Derive(reads, namespaceKey{kind, namespace}, func() (ByTarget, error) {
		if kind == ScaledObjects {
			if served, err := reads.Serves(ctx, kind); !served {
				return nil, err
			}
		}
		objects, err := reads.List(ctx, cluster.Query{Resource: kind.Resource, Namespace: namespace})
		byTarget := ByTarget{}
		for _, object := range objects {
			spec, _ := cluster.Decode[Spec](object, "spec") // One that does not decode targets nothing.
			ref := spec.ScaleTargetRef
			if kind == ScaledObjects {
				ref.APIVersion, ref.Kind = cmp.Or(ref.APIVersion, "apps/v1"), cmp.Or(ref.Kind, "Deployment")
			}
			byTarget[TargetOf(ref)] = append(byTarget[TargetOf(ref)], Autoscaler{Object: object, Spec: spec})
		}
		return byTarget, err
	})
}
