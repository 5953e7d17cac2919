package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

// shelf is the catalog of the cluster, or of one namespace, with every instance that could hold a part of it.
type shelf struct {
	classes map[string]entry
	// plans are keyed by their class's object name.
	plans     map[string][]entry
	instances []instance
	// mentions lists the instances that use a word anywhere, so that no plan has to scan them all.
	mentions map[string][]int
}

func newShelf(s scope, classes, plans []entry, instances []instance) *shelf {
	found := &shelf{classes: map[string]entry{}, plans: map[string][]entry{}, instances: instances, mentions: map[string][]int{}}
	for _, class := range classes {
		found.classes[class.Metadata.Name] = class
	}
	for _, plan := range plans {
		found.plans[plan.className()] = append(found.plans[plan.className()], plan)
	}
	for i := range instances {
		for _, word := range instances[i].claimOn(s).words() {
			if known := found.mentions[word]; word != "" && (len(known) == 0 || known[len(known)-1] != i) {
				found.mentions[word] = append(known, i)
			}
		}
	}
	return found
}

type (
	shelfKey     string
	instancesKey string
)

// readShelf lists instances with no selector: no one selector works on every version
// of Service Catalog, and one that does not work returns nothing rather than an error.
func readShelf(ctx context.Context, reads *cluster.Reader, namespace string) (*shelf, error) {
	return cluster.Derive(reads, shelfKey(namespace), func() (*shelf, error) {
		s := scopeOf(namespace)
		var classes, plans []entry
		var classesErr, plansErr error
		var reading sync.WaitGroup
		reading.Go(func() { classes, classesErr = readEntries(ctx, reads, s.classes, namespace) })
		reading.Go(func() { plans, plansErr = readEntries(ctx, reads, s.plans, namespace) })
		instances, err := readInstances(ctx, reads, namespace)
		reading.Wait()
		return newShelf(s, classes, plans, instances), cmp.Or(err, classesErr, plansErr)
	})
}

func readEntries(ctx context.Context, reads *cluster.Reader, kind cluster.Type, namespace string) ([]entry, error) {
	objects, err := reads.List(ctx, cluster.Query{Resource: kind.Resource, Namespace: namespace})
	if err != nil {
		return nil, err
	}
	return cluster.DecodeAll[entry](objects)
}

// readInstances takes a namespace's instances from the list of all, if the run needs that anyway and may have it.
func readInstances(ctx context.Context, reads *cluster.Reader, namespace string) ([]instance, error) {
	list := func(namespace string) ([]instance, error) {
		return cluster.Derive(reads, instancesKey(namespace), func() ([]instance, error) {
			return cluster.ListAs[instance](ctx, reads, cluster.Query{Resource: Instances.Resource, Namespace: namespace})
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

// Planner returns the engine's planning step. Only targets that are still exactly as given here are deleted.
// leaving are plans that a preview takes to be gone, so that it can show their classes going too.
func Planner(targets []cluster.Target, leaving sets.Set[cluster.Ref]) reconcile.Planner[Details] {
	versions := map[cluster.Ref]string{}
	for _, target := range targets {
		versions[target.Ref()] = target.GetResourceVersion()
	}
	return func(ctx context.Context, reads *cluster.Reader, target cluster.Object) Plan {
		subject, err := cluster.Decode[entry](target)
		if err != nil {
			return Plan{}.Fail(reconcile.Failure(target.Ref(), err))
		}
		if !IsPlan(target) && !slices.ContainsFunc(ClassTypesOf(PlanTypes), target.Is) {
			return Plan{}.Fail(reconcile.Error(code.NotAPlan, target.Ref(), "it is neither a plan nor a class"))
		}
		version, shown := versions[target.Ref()]
		o := observation{Object: target, entry: subject, leaving: leaving, changed: shown && version != target.GetResourceVersion()}
		if subject.Status.Withdrawn && !o.changed {
			o.shelf, o.err = readShelf(ctx, reads, target.GetNamespace())
		}
		return plan(o)
	}
}

// Filter narrows a selection of plans or classes.
type Filter struct {
	// Class is an object name or an external name.
	Broker, Class string
	// KeepActive keeps those that are still offered, as the user named them.
	KeepActive bool
}

// Apply returns the targets that pass, and those that could not be read.
func (f Filter) Apply(ctx context.Context, reads *cluster.Reader, targets []cluster.Target) []cluster.Target {
	var passed []cluster.Target
	for _, target := range targets {
		e, err := cluster.Decode[entry](target.Object)
		if target.Err != nil || err != nil {
			passed = append(passed, target)
			continue
		}
		if !e.Status.Withdrawn && !f.KeepActive || f.Broker != "" && f.Broker != e.broker() {
			continue
		}
		if f.Class != "" && f.Class != e.className() {
			stub := ClassOf(target.Object)
			class, err := cluster.As[entry](reads.Get(ctx, stub.Resource, stub.GetNamespace(), stub.GetName()))
			if target.Err = err; apierrors.IsNotFound(err) || err == nil && class.Spec.ExternalName != f.Class {
				continue
			}
		}
		passed = append(passed, target)
	}
	return passed
}

// ClassOf names a plan's class.
func ClassOf(plan cluster.Object) cluster.Object {
	e, _ := cluster.Decode[entry](plan) // Without a class the name is empty, and names nothing.
	return scopeOf(plan.GetNamespace()).classes.Stub(plan.GetNamespace(), e.className())
}

// ClassTypesOf returns the kinds of class that go with kinds of plan.
func ClassTypesOf(plans []cluster.Type) (classes []cluster.Type) {
	for _, s := range []scope{clusterScope, namespaceScope} {
		if slices.Contains(plans, s.plans) {
			classes = append(classes, s.classes)
		}
	}
	return classes
}

// IsPlan reports whether object is a plan of either scope.
func IsPlan(object cluster.Object) bool { return slices.ContainsFunc(PlanTypes, object.Is) }
