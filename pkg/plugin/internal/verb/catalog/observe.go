package catalog

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// index is the catalog of the cluster, or of one namespace, with every instance that could hold a part of it.
type index struct {
	classes map[string]entry
	// plans are keyed by their class's object name.
	plans     map[string][]entry
	instances []instance
	// byIdentifier maps each name and ID to the positions of the instances that refer to it,
	// so that no plan has to scan them all.
	byIdentifier map[string][]int
}

func newIndex(s scope, classes, plans []entry, instances []instance) *index {
	found := &index{
		classes:      map[string]entry{},
		plans:        map[string][]entry{},
		instances:    instances,
		byIdentifier: map[string][]int{},
	}
	for _, class := range classes {
		found.classes[class.Metadata.Name] = class
	}
	for _, plan := range plans {
		found.plans[plan.className()] = append(found.plans[plan.className()], plan)
	}
	for i := range instances {
		for _, id := range instances[i].referencesIn(s).identifiers() {
			known := found.byIdentifier[id]
			if id != "" && (len(known) == 0 || known[len(known)-1] != i) {
				found.byIdentifier[id] = append(known, i)
			}
		}
	}
	return found
}

type (
	indexKey     string
	instancesKey string
)

// readIndex lists instances with no selector: no one selector works on every version
// of Service Catalog, and one that does not work returns nothing rather than an error.
func readIndex(ctx context.Context, reads cluster.Reader, namespace string) (*index, error) {
	return cluster.Derive(reads, indexKey(namespace), func() (*index, error) {
		s := scopeOf(namespace)
		var classes, plans []entry
		var classesErr, plansErr error
		var reading sync.WaitGroup
		reading.Go(func() { classes, classesErr = readEntries(ctx, reads, s.classes, namespace) })
		reading.Go(func() { plans, plansErr = readEntries(ctx, reads, s.plans, namespace) })
		instances, err := readInstances(ctx, reads, namespace)
		reading.Wait()
		return newIndex(s, classes, plans, instances), cmp.Or(err, classesErr, plansErr)
	})
}

func readEntries(ctx context.Context, reads cluster.Reader, kind cluster.Type, namespace string) ([]entry, error) {
	objects, err := reads.List(ctx, cluster.Query{Resource: kind.Resource, Namespace: namespace})
	if err != nil {
		return nil, err
	}
	return cluster.DecodeAll[entry](objects)
}

// readInstances takes a namespace's instances from the list of all, if the run needs that anyway and may have it.
func readInstances(ctx context.Context, reads cluster.Reader, namespace string) ([]instance, error) {
	list := func(namespace string) ([]instance, error) {
		return cluster.Derive(reads, instancesKey(namespace), func() ([]instance, error) {
			query := cluster.Query{Resource: Instances.Resource, Namespace: namespace}
			return cluster.ListAs[instance](ctx, reads, query)
		})
	}
	if namespace == "" || !reads.SpansNamespaces() {
		return list(namespace)
	}
	all, err := list("")
	if err != nil {
		return list(namespace)
	}
	var own []instance
	for i := range all {
		if all[i].Metadata.Namespace == namespace {
			own = append(own, all[i])
		}
	}
	return own, nil
}

// newPlanner deletes only targets that are still exactly as they were selected.
func newPlanner(selected iter.Seq[cluster.Target]) reconcile.Planner[Details] {
	versions := map[cluster.Ref]string{}
	for target := range selected {
		versions[target.Ref()] = target.GetResourceVersion()
	}
	return func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan {
		decoded, err := cluster.Decode[entry](target)
		if err != nil {
			return Plan{}.Fail(reconcile.Failure(target.Ref(), err))
		}
		if !isPlan(target) && !isClass(target) {
			return Plan{}.Fail(reconcile.Error(code.NotAPlan, target.Ref(), "it is neither a plan nor a class"))
		}
		version, shown := versions[target.Ref()]
		o := observation{
			Object:  target,
			entry:   decoded,
			changed: shown && version != target.GetResourceVersion(),
		}
		if decoded.Status.Withdrawn && !o.changed {
			o.index, o.err = readIndex(ctx, reads, target.GetNamespace())
		}
		return plan(o)
	}
}
