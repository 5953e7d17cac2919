package cluster

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/concurrent"
)

// Cache keeps objects current by watching them. Each informer starts when its objects are first asked for.
type Cache struct {
	ctx       context.Context
	client    *Client
	options   CacheOptions
	informers atomic.Pointer[informerSet]
	subscribers
}

// informerSet holds the informers from one start of a Cache to the next.
type informerSet struct {
	concurrent.Memo[requestKey, *informer]
	ctx     context.Context
	stop    context.CancelFunc
	started time.Time
}

func newInformerSet(ctx context.Context) *informerSet {
	set := &informerSet{started: time.Now()}
	set.ctx, set.stop = context.WithCancel(ctx)
	return set
}

// CacheOptions says what a Cache holds, and how it deals with a watch that breaks.
type CacheOptions struct {
	// Scope lets queries share an informer.
	Scope *Scope
	// AllNamespaces has one informer serve a Reader in every namespace.
	AllNamespaces bool
	// FirstListWait is how long after its start an informer's first list is still waited for.
	FirstListWait time.Duration
	// MaxRelistPause bounds the growing pause between lists while no watch works.
	// For a role that may not watch, it is the polling interval.
	MaxRelistPause time.Duration
	// OnWatch, if set, hears how each attempt to keep listed objects current has gone. The Cache
	// then answers from the last state that it saw. Without it, a failed list is the error of each read.
	OnWatch func(watched Query, err error)
}

// ErrNotListed is the error of a read whose first list has not come yet.
var ErrNotListed = errors.New("the cluster has not answered yet")

// NewCache returns a Cache whose informers end with ctx.
func (c *Client) NewCache(ctx context.Context, options CacheOptions) *Cache {
	cache := &Cache{ctx: ctx, client: c, options: options}
	cache.informers.Store(newInformerSet(ctx))
	return cache
}

// Restart has everything listed and watched anew, for a watch that has stalled. It calls every subscriber
// with no object. Callers that notice the same stall within a second share one restart.
func (c *Cache) Restart() {
	stalled := c.informers.Load()
	if time.Since(stalled.started) < time.Second {
		return
	}
	next := newInformerSet(c.ctx)
	if !c.informers.CompareAndSwap(stalled, next) {
		next.stop()
		return
	}
	stalled.stop()
	c.wakeAll()
}

// List returns the objects that query describes, by namespace and name.
func (c *Cache) List(ctx context.Context, query Query) ([]Object, error) {
	return c.list(ctx, query, c.options.Scope.requests(query))
}

// Find returns one of the objects that query describes, by name.
func (c *Cache) Find(ctx context.Context, query Query, namespace, name string) (Object, bool) {
	one := Query{Resource: query.Resource, Namespace: namespace, Name: name}
	found, _ := c.list(ctx, one, c.options.Scope.requests(query))
	if len(found) == 0 || !query.Matches(found[0]) {
		return Object{}, false
	}
	return found[0], true
}

// listFromWhole answers from an informer for a whole namespace, which goes on serving as targets come and go.
func (c *Cache) listFromWhole(ctx context.Context, query Query) ([]Object, error) {
	var requests []listRequest
	if c.options.AllNamespaces {
		requests = append(requests, listRequest{Query: query.within("")})
	}
	return c.list(ctx, query, append(requests, listRequest{Query: query.within(query.Namespace)}))
}

// list answers query from the first of the requests that is not forbidden.
func (c *Cache) list(ctx context.Context, query Query, requests []listRequest) (objects []Object, err error) {
	set := c.informers.Load()
	for _, request := range requests {
		source, _ := set.Do(request.key(), func() (*informer, error) { return c.startInformer(set.ctx, request), nil })
		objects, err = source.matching(ctx, query)
		if !apierrors.IsForbidden(err) {
			break
		}
	}
	if c.informers.Load() != set {
		return c.list(ctx, query, requests) // A restart has ended the informer that answered.
	}
	return objects, err
}
