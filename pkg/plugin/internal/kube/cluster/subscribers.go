package cluster

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
)

// subscribers passes on the changes that a Cache sees. The zero value is ready to use.
type subscribers struct {
	mu         sync.Mutex
	byPath     map[objectPath]sets.Set[*subscription]
	lastChange map[schema.GroupResource]time.Time
}

// objectPath is as much of a query as a map can look up. An empty namespace or name stands for any.
type objectPath struct {
	resource        schema.GroupResource
	namespace, name string
}

type subscription struct {
	labels   labels.Selector
	onChange func(before, after Object)
}

// Subscribe calls onChange, until cancel is called, for each change to an object that query describes and
// that the Cache holds. It starts no informer. One of the objects is absent for a create or a delete.
func (s *subscribers) Subscribe(query Query, onChange func(before, after Object)) (cancel func()) {
	path := objectPath{query.Resource.GroupResource(), query.Namespace, query.Name}
	added := &subscription{labels: query.Labels, onChange: onChange}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byPath == nil {
		s.byPath = map[objectPath]sets.Set[*subscription]{}
	}
	if s.byPath[path] == nil {
		s.byPath[path] = sets.New[*subscription]()
	}
	s.byPath[path].Insert(added)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.byPath[path].Delete(added)
		if s.byPath[path].Len() == 0 {
			delete(s.byPath, path)
		}
	}
}

// ChangedSince reports whether any object of a resource has changed after a moment.
func (s *subscribers) ChangedSince(resource Resource, moment time.Time) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.lastChange[resource.GroupResource()].Before(moment)
}

func (s *subscribers) publish(before, after Object) {
	concerned := sets.New[*subscription]()
	for _, object := range []Object{before, after} {
		if object.Exists() {
			concerned.Insert(s.recordChange(object)...)
		}
	}
	for subscription := range concerned {
		subscription.onChange(before, after)
	}
}

func (s *subscribers) wakeAll() {
	var all []*subscription
	s.mu.Lock()
	for _, subscriptions := range s.byPath {
		all = append(all, subscriptions.UnsortedList()...)
	}
	s.mu.Unlock()
	for _, subscription := range all {
		subscription.onChange(Object{}, Object{})
	}
}

// recordChange notes the time of a change to object, and returns the subscriptions that match it.
func (s *subscribers) recordChange(object Object) (matching []*subscription) {
	resource, namespace := object.Resource.GroupResource(), object.GetNamespace()
	objectLabels := labels.Set(object.GetLabels())
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lastChange == nil {
		s.lastChange = map[schema.GroupResource]time.Time{}
	}
	s.lastChange[resource] = time.Now()
	paths := []objectPath{{resource, namespace, object.GetName()}, {resource, namespace, ""}, {resource, "", ""}}
	for _, path := range paths {
		for subscription := range s.byPath[path] {
			if subscription.labels == nil || subscription.labels.Matches(objectLabels) {
				matching = append(matching, subscription)
			}
		}
	}
	return matching
}
