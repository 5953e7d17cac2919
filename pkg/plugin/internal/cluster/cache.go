package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// Cache answers reads from informers, each started when its resource is first asked for.
type Cache struct {
	ctx     context.Context
	client  *Client
	options CacheOptions

	mu      sync.Mutex
	stores  map[scope]func() (cache.Indexer, error)
	changes map[schema.GroupResource]time.Time
}

// CacheOptions says what a Cache holds, and whom it tells.
type CacheOptions struct {
	// AllNamespaces has one informer serve every namespace.
	AllNamespaces bool
	// Trim, if set, may drop parts of an object before it is stored.
	Trim func(Object)
	// OnChange hears of every change after an informer's first list. One of its objects is absent for a create or a delete.
	OnChange func(before, after Object)
	// OnWatch hears how each attempt to keep an informer current has gone.
	OnWatch func(watched Query, err error)
}

// NewCache returns a Cache whose informers end with ctx.
func (c *Client) NewCache(ctx context.Context, options CacheOptions) *Cache {
	return &Cache{
		ctx: ctx, client: c, options: options,
		stores: map[scope]func() (cache.Indexer, error){}, changes: map[schema.GroupResource]time.Time{},
	}
}

// NewReader returns an empty Reader that reads through the Cache.
func (c *Cache) NewReader(targets []Target) *Reader {
	reader := c.client.NewReader(targets)
	reader.cache = c
	return reader
}

// ChangedSince reports whether any object of a resource has changed after a moment.
func (c *Cache) ChangedSince(resource schema.GroupVersionResource, moment time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.changes[resource.GroupResource()].Before(moment)
}

// List returns the cached objects that query describes, by namespace and name.
func (c *Cache) List(query Query) (objects []Object, err error) {
	var store cache.Indexer
	if c.options.AllNamespaces {
		store, err = c.store(query.Resource, "")
	}
	if !c.options.AllNamespaces || apierrors.IsForbidden(err) {
		store, err = c.store(query.Resource, query.Namespace)
	}
	if err != nil {
		return nil, err
	}
	var items []any
	switch {
	case query.Namespace == "":
		items = store.List()
	case query.Name == "":
		items, err = store.ByIndex(cache.NamespaceIndex, query.Namespace)
	default:
		if item, found, _ := store.GetByKey(cache.NewObjectName(query.Namespace, query.Name).String()); found {
			items = []any{item}
		}
	}
	for _, item := range items {
		if object := objectIn(query.Resource, item); query.Matches(object) {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b Object) int {
		return cmp.Or(strings.Compare(a.GetNamespace(), b.GetNamespace()), strings.Compare(a.GetName(), b.GetName()))
	})
	return objects, err
}

func (c *Cache) store(resource schema.GroupVersionResource, namespace string) (cache.Indexer, error) {
	key := scope{resource: resource, namespace: namespace}
	c.mu.Lock()
	start, known := c.stores[key]
	if !known {
		start = sync.OnceValues(func() (cache.Indexer, error) { return c.startInformer(resource, namespace) })
		c.stores[key] = start
	}
	c.mu.Unlock()
	store, err := start()
	if err != nil && !known {
		// Roles are granted and CRDs installed while a watch runs, so a failure is not final.
		pause := relistPause
		if apierrors.IsForbidden(err) {
			pause = time.Minute
		}
		time.AfterFunc(pause, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			delete(c.stores, key)
		})
	}
	return store, err
}

var errNotSynced = errors.New("the first list did not finish in time")

func (c *Cache) startInformer(resource schema.GroupVersionResource, namespace string) (cache.Indexer, error) {
	// An informer would retry a refusal for ever, and never say so.
	if _, err := c.client.dynamic.Resource(resource).Namespace(namespace).List(c.ctx, metav1.ListOptions{Limit: 1}); err != nil {
		return nil, err
	}
	indexers := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	informer := cache.NewSharedIndexInformer(c.source(Query{Resource: resource, Namespace: namespace}), &unstructured.Unstructured{}, 0, indexers)
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerDetailedFuncs{
		AddFunc: func(added any, listed bool) {
			if !listed {
				c.changed(resource, nil, added)
			}
		},
		UpdateFunc: func(before, after any) { c.changed(resource, before, after) },
		DeleteFunc: func(deleted any) { c.changed(resource, deleted, nil) },
	})
	if err := errors.Join(err, informer.SetTransform(c.trim)); err != nil {
		return nil, err
	}
	running, stop := context.WithCancel(c.ctx)
	go informer.RunWithContext(running)
	giveUp := time.AfterFunc(2*defaultRequestTimeout, stop)
	if synced := cache.WaitFor(running, "", informer.HasSyncedChecker()); !giveUp.Stop() || !synced {
		return nil, errNotSynced
	}
	return informer.GetIndexer(), nil
}

// source reports on its own requests, as an informer's error handler never hears of a refused connection.
func (c *Cache) source(query Query) cache.ListerWatcher {
	endpoint := c.client.streaming.Resource(query.Resource).Namespace(query.Namespace)
	// The informer gets round other errors by itself, such as a version that is too old.
	blinding := func(err error) bool {
		return Unanswered(err) && !apierrors.IsTimeout(err) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || apierrors.IsNotFound(err)
	}
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := endpoint.List(ctx, options)
			if blinding(err) && ctx.Err() == nil {
				c.options.OnWatch(query, err)
			}
			return list, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			stream, err := endpoint.Watch(ctx, options)
			if (err == nil || blinding(err)) && ctx.Err() == nil {
				c.options.OnWatch(query, err)
			}
			return stream, err
		},
	}
}

func (c *Cache) trim(item any) (any, error) {
	if object, isObject := item.(*unstructured.Unstructured); isObject {
		if adopted := c.client.adopt(schema.GroupVersionResource{}, object); c.options.Trim != nil {
			c.options.Trim(adopted)
		}
	}
	return item, nil
}

func (c *Cache) changed(resource schema.GroupVersionResource, before, after any) {
	c.mu.Lock()
	c.changes[resource.GroupResource()] = time.Now()
	c.mu.Unlock()
	c.options.OnChange(objectIn(resource, before), objectIn(resource, after))
}

// objectIn unwraps what an informer hands out, which after a missed delete is a tombstone.
func objectIn(resource schema.GroupVersionResource, item any) Object {
	if tombstone, missed := item.(cache.DeletedFinalStateUnknown); missed {
		item = tombstone.Obj
	}
	object, _ := item.(*unstructured.Unstructured)
	return Object{Unstructured: object, Resource: resource}
}
