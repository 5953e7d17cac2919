package cluster

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/once"
)

// few is how many targets, or namespaces, are still served by a request each.
const few = 8

// Reader reads the objects around a run's targets, each at most once.
// For many targets it lists; for few, or where listing is forbidden, it gets.
type Reader struct {
	*Client
	// Created is a moment after the targets were read, and before anything around them was.
	Created time.Time
	breadth
	// cache, if set, answers all but GetAlone.
	cache    *Cache
	objects  once.Map[scope, Object]
	listings once.Map[scope, *listing]
	derived  once.Map[any, any]
}

// breadth says how much is worth reading at once.
type breadth struct{ manyTargets, severalNamespaces, manyNamespaces bool }

func breadthOf(targets []Target) breadth {
	namespaces := sets.New[string]()
	for _, target := range targets {
		namespaces.Insert(target.GetNamespace())
	}
	return breadth{manyTargets: len(targets) > few, severalNamespaces: namespaces.Len() > 1, manyNamespaces: namespaces.Len() > few}
}

// widenings returns the requests that can answer query, widest first. The last is query itself.
func (b breadth) widenings(query Query) []Query {
	var queries []Query
	if b.manyNamespaces && query.Namespace != "" {
		queries = append(queries, Query{Resource: query.Resource, Fields: query.Fields})
	}
	if b.manyTargets && (query.Name != "" || query.Labels != nil) {
		queries = append(queries, Query{Resource: query.Resource, Namespace: query.Namespace, Fields: query.Fields})
	}
	return append(queries, query)
}

// scope is a Query in a form that can key a map.
type scope struct {
	resource                  schema.GroupVersionResource
	namespace, labels, fields string
}

func (q Query) scope() scope {
	options := q.listOptions()
	return scope{resource: q.Resource, namespace: q.Namespace, labels: options.LabelSelector, fields: options.FieldSelector}
}

// NewReader returns an empty Reader suited to the number of targets.
func (c *Client) NewReader(targets []Target) *Reader {
	return &Reader{Client: c, Created: time.Now(), breadth: breadthOf(targets)}
}

// Get returns one object.
func (r *Reader) Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (Object, error) {
	queries := r.widenings(Query{Resource: resource, Namespace: namespace, Name: name})
	if r.cache == nil {
		queries = queries[:len(queries)-1]
	}
	for _, wider := range queries {
		all, err := r.listing(ctx, wider)
		if apierrors.IsForbidden(err) {
			continue
		}
		if err != nil {
			return Object{}, err
		}
		if object, found := all.byName[objectKey{namespace, name}]; found {
			return object, nil
		}
		return Object{}, apierrors.NewNotFound(resource.GroupResource(), name)
	}
	return r.GetAlone(ctx, resource, namespace, name)
}

// GetAlone returns one object without ever listing its kind. Use it for Secrets.
func (r *Reader) GetAlone(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (Object, error) {
	return r.objects.Do(Query{Resource: resource, Namespace: namespace, Name: name}.scope(), func() (Object, error) {
		return r.Client.Get(ctx, resource, namespace, name)
	})
}

// List returns the objects that query describes.
func (r *Reader) List(ctx context.Context, query Query) (objects []Object, err error) {
	for _, wider := range r.widenings(query) {
		var all *listing
		if all, err = r.listing(ctx, wider); err == nil {
			return all.matching(query), nil
		}
		if !apierrors.IsForbidden(err) {
			break
		}
	}
	return nil, err
}

// ListAs is List for large sets: it keeps each object only as a T, one page at a time, and remembers nothing.
func ListAs[T any](ctx context.Context, r *Reader, query Query) ([]T, error) {
	if r.cache != nil {
		objects, err := r.cache.List(query)
		if err != nil {
			return nil, err
		}
		return DecodeAll[T](objects)
	}
	decoded, _, err := collect(ctx, r.Client, query, func(_ metav1.TypeMeta, item T) T { return item })
	return decoded, err
}

// Cached reports whether reads are answered by informers.
func (r *Reader) Cached() bool { return r.cache != nil }

// SpansNamespaces reports whether the targets are not all in one namespace. The cluster's scope counts as one.
func (r *Reader) SpansNamespaces() bool { return r.severalNamespaces }

func (r *Reader) listing(ctx context.Context, query Query) (*listing, error) {
	return r.listings.Do(query.scope(), func() (*listing, error) {
		if r.cache != nil {
			objects, err := r.cache.List(query)
			return newListing(objects), err
		}
		objects, err := r.Client.List(ctx, query)
		return newListing(objects), err
	})
}

// listing indexes a list, so that a thousand targets do not each scan all of it.
type listing struct {
	all         []Object
	byName      map[objectKey]Object
	byNamespace map[string][]Object
	byLabel     map[labelKey][]Object
}

type objectKey struct{ namespace, name string }

func keyOf(object Object) objectKey { return objectKey{object.GetNamespace(), object.GetName()} }

type labelKey struct{ namespace, key, value string }

func newListing(objects []Object) *listing {
	l := &listing{all: objects, byName: map[objectKey]Object{}, byNamespace: map[string][]Object{}, byLabel: map[labelKey][]Object{}}
	for _, object := range objects {
		namespace := object.GetNamespace()
		l.byName[keyOf(object)] = object
		l.byNamespace[namespace] = append(l.byNamespace[namespace], object)
		for key, value := range object.GetLabels() {
			label := labelKey{namespace, key, value}
			l.byLabel[label] = append(l.byLabel[label], object)
		}
	}
	return l
}

func (l *listing) matching(query Query) []Object {
	var matched []Object
	for _, object := range l.candidates(query) {
		if query.Matches(object) {
			matched = append(matched, object)
		}
	}
	return matched
}

func (l *listing) candidates(query Query) []Object {
	if query.Namespace == "" {
		return l.all
	}
	fewest := l.byNamespace[query.Namespace]
	for key, value := range exactLabels(query.Labels) {
		if labelled := l.byLabel[labelKey{query.Namespace, key, value}]; len(labelled) < len(fewest) {
			fewest = labelled
		}
	}
	return fewest
}

func exactLabels(selector labels.Selector) map[string]string {
	if selector == nil {
		return nil
	}
	exact := map[string]string{}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if value, isExact := selector.RequiresExactMatch(requirement.Key()); isExact {
			exact[requirement.Key()] = value
		}
	}
	return exact
}

// Derive computes a value once per Reader and key, for work that many targets would otherwise repeat.
// The key's type must be the caller's own, so that keys of different callers cannot meet.
func Derive[T any](r *Reader, key any, compute func() (T, error)) (T, error) {
	value, err := r.derived.Do(key, func() (any, error) { return compute() })
	derived, _ := value.(T)
	return derived, err
}
