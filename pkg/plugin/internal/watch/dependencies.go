package watch

import (
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
)

// dependencies knows which targets each object should wake. The zero value is ready to use.
type dependencies struct {
	mu       sync.Mutex
	byTarget map[key][]cluster.Query
	byPlace  map[place]map[key]bool
}

// place is as much of a query as can be looked up. An empty namespace or name stands for any.
type place struct {
	resource        schema.GroupResource
	namespace, name string
}

func placeOf(q cluster.Query) place { return place{q.Resource.GroupResource(), q.Namespace, q.Name} }

// set replaces a target's dependencies, and returns those that it did not have before.
func (d *dependencies) set(target key, queries []cluster.Query) (added []cluster.Query) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byTarget == nil {
		d.byTarget, d.byPlace = map[key][]cluster.Query{}, map[place]map[key]bool{}
	}
	old := d.byTarget[target]
	for _, query := range old {
		if delete(d.byPlace[placeOf(query)], target); len(d.byPlace[placeOf(query)]) == 0 {
			delete(d.byPlace, placeOf(query))
		}
	}
	if d.byTarget[target] = queries; len(queries) == 0 {
		delete(d.byTarget, target)
	}
	for _, query := range queries {
		at := placeOf(query)
		if d.byPlace[at] == nil {
			d.byPlace[at] = map[key]bool{}
		}
		d.byPlace[at][target] = true
		if !slices.ContainsFunc(old, func(q cluster.Query) bool {
			return placeOf(q) == at && fmt.Sprint(q.Labels) == fmt.Sprint(query.Labels)
		}) {
			added = append(added, query)
		}
	}
	return added
}

// on returns the targets that depend on object.
func (d *dependencies) on(object cluster.Object) (targets []key) {
	if !object.Exists() {
		return nil
	}
	resource, namespace, own := object.Resource.GroupResource(), object.GetNamespace(), labels.Set(object.GetLabels())
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, at := range []place{{resource, namespace, object.GetName()}, {resource, namespace, ""}, {resource, "", ""}} {
		for target := range d.byPlace[at] {
			if slices.ContainsFunc(d.byTarget[target], func(q cluster.Query) bool { return placeOf(q) == at && (q.Labels == nil || q.Labels.Matches(own)) }) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}
