package scale

import (
	"cmp"
	"context"
	"sync"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

var (
	horizontalAutoscalers = cluster.NewType("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers")
	scaledObjects         = cluster.NewType("keda.sh/v1alpha1", "ScaledObject", "scaledobjects")
	disruptionBudgets     = cluster.NewType("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")
)

// observation is everything that a plan is made from.
type observation struct {
	target cluster.Object
	layout layout
	counts
	// countErr says why the count is not known.
	countErr error
	namespaceObjects
}

// namespaceObjects are the objects in a namespace that bear on its replica counts.
type namespaceObjects struct {
	autoscalers      map[scaleTarget][]autoscaler
	autoscalersErr   error
	scaledObjects    map[scaleTarget][]autoscaler
	scaledObjectsErr error
	budgets          []budget
	budgetsErr       error
}

type scaleTarget struct {
	kind schema.GroupKind
	name string
}

// autoscaler is a HorizontalPodAutoscaler or a KEDA ScaledObject.
type autoscaler struct {
	cluster.Object
	autoscalerSpec
}

type autoscalerSpec struct {
	ScaleTargetRef cluster.Ref `json:"scaleTargetRef"`
	MinReplicas    *int32      `json:"minReplicas"`
	MaxReplicas    int32       `json:"maxReplicas"`
}

type budget struct {
	policyv1.PodDisruptionBudget
	selector labels.Selector
}

func (o observation) key() scaleTarget {
	return scaleTarget{o.target.Ref().GroupKind(), o.target.GetName()}
}

// planner plans for the targets of one run.
type planner struct {
	Options
	// namespaces are read once each, even when a conflict leads to a new plan.
	namespaces concurrent.Memo[string, namespaceObjects]
}

func (p *planner) plan(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
	if target.Is(cluster.CronJobs) && p.parksOrRestores() {
		return planCronJob(target, p.Options)
	}
	found, scalable, err := readLayout(ctx, reads, target)
	if err != nil {
		return Plan{}.Fail(reconcile.Failure(target.Ref(), err))
	}
	if !scalable {
		return Plan{}.Fail(reconcile.Error(code.NotScalable, target.Ref(),
			"a %s cannot be scaled: it has no scale subresource", target.GetKind()))
	}
	namespace := target.GetNamespace()
	o := observation{target: target, layout: found, namespaceObjects: p.readNamespace(ctx, reads, namespace)}
	if p.writesScaledObjects() && namespace != "" {
		o.scaledObjects, o.scaledObjectsErr = readScaledObjects(ctx, reads, namespace)
	}
	o.counts, o.countErr = found.readCounts(ctx, reads, target)
	return plan(o, p.Options)
}

// prefetch reads a namespace's autoscalers and disruption budgets while its targets are still being selected.
func (p *planner) prefetch(ctx context.Context, reads cluster.Reader, namespace string) {
	p.readNamespace(ctx, reads, namespace)
}

// writesScaledObjects reports whether plans change ScaledObjects, which must then be read anew after a conflict.
func (p *planner) writesScaledObjects() bool { return p.parksOrRestores() }

func (p *planner) readNamespace(ctx context.Context, reads cluster.Reader, namespace string) namespaceObjects {
	found, _ := p.namespaces.Do(namespace, func() (s namespaceObjects, _ error) {
		if namespace == "" {
			return s, nil
		}
		var reading sync.WaitGroup
		reading.Go(func() { s.budgets, s.budgetsErr = readBudgets(ctx, reads, namespace) })
		reading.Go(func() {
			s.autoscalers, s.autoscalersErr = readAutoscalers(ctx, reads, horizontalAutoscalers, namespace)
		})
		if !p.writesScaledObjects() {
			s.scaledObjects, s.scaledObjectsErr = readScaledObjects(ctx, reads, namespace)
		}
		reading.Wait()
		return s, nil
	})
	return found
}

type scaledObjectsKey string

func readScaledObjects(
	ctx context.Context, reads cluster.Reader, namespace string,
) (map[scaleTarget][]autoscaler, error) {
	return cluster.Derive(reads, scaledObjectsKey(namespace), func() (map[scaleTarget][]autoscaler, error) {
		if served, err := reads.Serves(ctx, scaledObjects); !served {
			return nil, err
		}
		return readAutoscalers(ctx, reads, scaledObjects, namespace)
	})
}

func readAutoscalers(
	ctx context.Context, reads cluster.Reader, kind cluster.Type, namespace string,
) (map[scaleTarget][]autoscaler, error) {
	objects, err := reads.List(ctx, cluster.Query{Resource: kind.Resource, Namespace: namespace})
	byTarget := map[scaleTarget][]autoscaler{}
	for _, object := range objects {
		spec, _ := cluster.Decode[autoscalerSpec](object, "spec") // One that does not decode targets nothing.
		ref := spec.ScaleTargetRef
		if kind == scaledObjects {
			ref.APIVersion = cmp.Or(ref.APIVersion, "apps/v1")
			ref.Kind = cmp.Or(ref.Kind, "Deployment")
		}
		key := scaleTarget{ref.GroupKind(), ref.Name}
		byTarget[key] = append(byTarget[key], autoscaler{Object: object, autoscalerSpec: spec})
	}
	return byTarget, err
}

func readBudgets(ctx context.Context, reads cluster.Reader, namespace string) ([]budget, error) {
	objects, err := reads.List(ctx, cluster.Query{Resource: disruptionBudgets.Resource, Namespace: namespace})
	if err != nil {
		return nil, err
	}
	decoded, err := cluster.DecodeAll[policyv1.PodDisruptionBudget](objects)
	var budgets []budget
	for _, one := range decoded {
		if selector, err := metav1.LabelSelectorAsSelector(one.Spec.Selector); err == nil {
			budgets = append(budgets, budget{PodDisruptionBudget: one, selector: selector})
		}
	}
	return budgets, err
}
