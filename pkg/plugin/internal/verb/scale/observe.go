package scale

import (
	"context"
	"sync"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/autoscaling"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

var disruptionBudgets = cluster.NewType("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets")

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
	autoscalers      autoscaling.ByTarget
	autoscalersErr   error
	scaledObjects    autoscaling.ByTarget
	scaledObjectsErr error
	budgets          []budget
	budgetsErr       error
}

type budget struct {
	policyv1.PodDisruptionBudget
	selector labels.Selector
}

func (o observation) key() autoscaling.Target { return autoscaling.TargetOf(o.target.Ref()) }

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
		o.scaledObjects, o.scaledObjectsErr = autoscaling.Read(ctx, reads, autoscaling.ScaledObjects, namespace)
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
			s.autoscalers, s.autoscalersErr = autoscaling.Read(ctx, reads, autoscaling.Horizontal, namespace)
		})
		if !p.writesScaledObjects() {
			s.scaledObjects, s.scaledObjectsErr = autoscaling.Read(ctx, reads, autoscaling.ScaledObjects, namespace)
		}
		reading.Wait()
		return s, nil
	})
	return found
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
