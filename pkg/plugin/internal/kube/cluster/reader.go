package cluster

import (
	"context"
	"io"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// Reader is all that a planner can do with a cluster. It reads the objects around a run's targets,
// and may answer from what it has read for another target.
type Reader interface {
	// Get returns one object.
	Get(ctx context.Context, resource Resource, namespace, name string) (Object, error)
	// GetAlone returns one object without ever listing its kind. Use it for Secrets.
	GetAlone(ctx context.Context, resource Resource, namespace, name string) (Object, error)
	// List returns the objects that query describes, by namespace and name.
	List(ctx context.Context, query Query) ([]Object, error)
	// Refresh, GetScale, Log and OpenLog always ask the server.
	Refresh(ctx context.Context, object Object) (Object, error)
	GetScale(ctx context.Context, object Object) (Object, error)
	Log(ctx context.Context, request LogRequest) (string, error)
	OpenLog(ctx context.Context, pod Ref, container string, follow bool) (io.ReadCloser, error)

	Serves(ctx context.Context, t Type) (bool, error)
	HasSubresource(ctx context.Context, resource Resource, subresource string) (bool, error)
	User(ctx context.Context) string

	// Created is a moment after the targets were read, and before anything around them was.
	Created() time.Time
	// SpansNamespaces reports whether the targets are not all in one namespace. The cluster's scope counts as one.
	SpansNamespaces() bool

	// base serves ListAs and Derive, as methods cannot have type parameters.
	base() *reader
}

type reader struct {
	client  *Client
	scope   *Scope
	created time.Time
	// cache, if set, answers for the kinds that are worth holding.
	cache   *Cache
	objects concurrent.Memo[QueryKey, Object]
	lists   concurrent.Memo[requestKey, *index]
	derived concurrent.Memo[any, any]
}

// NewReader returns a Reader that has read nothing yet, and sends each request at most once.
func (c *Client) NewReader(scope *Scope) Reader {
	return &reader{client: c, scope: scope, created: time.Now()}
}

// NewReader returns a Reader that reads through the Cache.
func (c *Cache) NewReader(scope *Scope) Reader {
	return &reader{client: c.client, scope: scope, created: time.Now(), cache: c}
}

func (r *reader) Get(ctx context.Context, resource Resource, namespace, name string) (Object, error) {
	query := Query{Resource: resource, Namespace: namespace, Name: name}
	requests := r.scope.requests(query)
	// The last request would be a list of one, and a role may allow only a get.
	found, answered, err := r.list(ctx, query, requests[:len(requests)-1])
	switch {
	case !answered:
		return r.GetAlone(ctx, resource, namespace, name)
	case err != nil:
		return Object{}, err
	case len(found) == 0 || name == "":
		return Object{}, apierrors.NewNotFound(resource.GroupResource(), name)
	default:
		return found[0], nil
	}
}

func (r *reader) GetAlone(ctx context.Context, resource Resource, namespace, name string) (Object, error) {
	return r.objects.Do(Query{Resource: resource, Namespace: namespace, Name: name}.Key(), func() (Object, error) {
		return r.client.Get(ctx, resource, namespace, name)
	})
}

func (r *reader) List(ctx context.Context, query Query) ([]Object, error) {
	objects, _, err := r.list(ctx, query, r.scope.requests(query))
	return objects, err
}

// list answers query from the cache, or else from the first of the requests that is not forbidden.
func (r *reader) list(ctx context.Context, query Query, requests []listRequest) (_ []Object, answered bool, err error) {
	if objects, cached, err := r.fromCache(ctx, query); cached {
		return objects, true, err
	}
	for _, request := range requests {
		var listed *index
		listed, err = r.lists.Do(request.key(), func() (*index, error) {
			objects, _, err := r.client.list(ctx, request)
			return newIndex(objects), err
		})
		if !apierrors.IsForbidden(err) {
			return listed.matching(query), true, err
		}
	}
	return nil, false, err
}

func (r *reader) fromCache(ctx context.Context, query Query) (_ []Object, cached bool, _ error) {
	if r.cache == nil || isNumerous(query.Resource) {
		return nil, false, nil
	}
	objects, err := r.cache.listFromWhole(ctx, query)
	return objects, !apierrors.IsForbidden(err), err
}

func (r *reader) Refresh(ctx context.Context, object Object) (Object, error) {
	return r.client.Refresh(ctx, object)
}

func (r *reader) GetScale(ctx context.Context, object Object) (Object, error) {
	return r.client.GetScale(ctx, object)
}

func (r *reader) Log(ctx context.Context, request LogRequest) (string, error) {
	return r.client.Log(ctx, request)
}

func (r *reader) OpenLog(ctx context.Context, pod Ref, container string, follow bool) (io.ReadCloser, error) {
	return r.client.OpenLog(ctx, pod, container, follow)
}

func (r *reader) Serves(ctx context.Context, t Type) (bool, error) { return r.client.Serves(ctx, t) }

func (r *reader) HasSubresource(ctx context.Context, resource Resource, subresource string) (bool, error) {
	return r.client.HasSubresource(ctx, resource, subresource)
}

func (r *reader) User(ctx context.Context) string { return r.client.User(ctx) }

func (r *reader) Created() time.Time    { return r.created }
func (r *reader) SpansNamespaces() bool { return r.scope != nil && r.scope.namespaces > 1 }
func (r *reader) base() *reader         { return r }

// ListAs is List for large sets: it keeps each object only as a T, one page at a time, and remembers nothing.
func ListAs[T any](ctx context.Context, reads Reader, query Query) ([]T, error) {
	objects, cached, err := reads.base().fromCache(ctx, query)
	switch {
	case !cached:
		request := listRequest{Query: query}
		return collect(ctx, reads.base().client, request, func(found *page[T]) []T { return found.Items })
	case err != nil:
		return nil, err
	default:
		return DecodeAll[T](objects)
	}
}

// Derive computes a value once per Reader and key, for work that many targets would otherwise repeat.
// The key's type must be the caller's own, so that keys of different callers cannot meet.
func Derive[T any](reads Reader, key any, compute func() (T, error)) (T, error) {
	value, err := reads.base().derived.Do(key, func() (any, error) { return compute() })
	derived, _ := value.(T)
	return derived, err
}
