package cluster

import (
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	toolscache "k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

const (
	firstRelistPause = time.Second
	// forbiddenPause separates the lists that a role does not allow. Roles are granted while a watch runs.
	forbiddenPause = time.Minute
)

// informer is one list and watch. client-go's own would hold every object that the server sends,
// keep its failures to itself, and have nothing to offer a role that may only get.
type informer struct {
	cache   *Cache
	request listRequest
	// started closes once the first list has come, has failed or is overdue.
	started chan struct{}

	mu sync.Mutex
	// index is nil until a list has succeeded.
	index *index
	// listErr is that of the latest list.
	listErr error
}

func (c *Cache) startInformer(ctx context.Context, request listRequest) *informer {
	i := &informer{cache: c, request: request, started: make(chan struct{}), listErr: ErrNotListed}
	go i.run(ctx)
	return i
}

func (i *informer) matching(ctx context.Context, query Query) ([]Object, error) {
	select {
	case <-i.started:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.index == nil || i.listErr != nil && i.cache.options.OnWatch == nil {
		return nil, i.listErr
	}
	return i.index.matching(query), nil
}

func (i *informer) run(ctx context.Context) {
	markStarted := sync.OnceFunc(func() { close(i.started) })
	overdue := time.AfterFunc(i.cache.options.FirstListWait, markStarted)
	defer overdue.Stop()
	pause := firstRelistPause
	for {
		objects, version, err := i.list(ctx)
		everListed := i.replace(objects, err)
		markStarted()
		if err != nil && everListed {
			i.report(ctx, err)
		}
		if err == nil && i.watch(ctx, version) {
			pause = firstRelistPause
		}
		if apierrors.IsForbidden(err) && !everListed {
			pause = forbiddenPause
		}
		if !Sleep(ctx, pause) {
			return
		}
		pause = min(2*pause, i.cache.options.MaxRelistPause)
	}
}

// list falls back on a get for one named object. There is then no version to watch from.
func (i *informer) list(ctx context.Context) (_ []Object, version string, _ error) {
	client, request := i.cache.client, i.request
	objects, version, listErr := client.list(ctx, request)
	if request.Name == "" || !apierrors.IsForbidden(listErr) {
		return objects, version, listErr
	}
	object, err := client.Get(ctx, request.Resource, request.Namespace, request.Name)
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, "", err
	}
	i.report(ctx, listErr)
	if err != nil {
		return nil, "", nil
	}
	return []Object{object}, "", nil
}

// watch applies the changes since version, across dropped connections, until only a new list can help.
// It reports whether the server ever accepted the watch.
func (i *informer) watch(ctx context.Context, version string) (accepted bool) {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	endpoint := i.cache.client.streaming.Resource(i.request.Resource).Namespace(i.request.Namespace)
	open := func(watching context.Context, from metav1.ListOptions) (watch.Interface, error) {
		options := i.request.listOptions()
		options.ResourceVersion = from.ResourceVersion
		options.AllowWatchBookmarks = true
		stream, err := endpoint.Watch(watching, options)
		i.report(watching, err)
		if err != nil {
			stop() // Retrying only the watch would leave the objects out of date without a word.
		}
		accepted = accepted || err == nil
		return stream, err
	}
	watcher, err := watchtools.NewRetryWatcherWithContext(watching, version,
		&toolscache.ListWatch{WatchFuncWithContext: open})
	if err != nil {
		return false
	}
	for event := range watcher.ResultChan() {
		content, isObject := event.Object.(*unstructured.Unstructured)
		if event.Type == watch.Error || !isObject {
			break
		}
		i.apply(i.cache.client.newObject(i.request.Resource, content), event.Type == watch.Deleted)
	}
	watcher.Stop()
	<-watcher.Done()
	return accepted
}

func (i *informer) report(ctx context.Context, err error) {
	if onWatch := i.cache.options.OnWatch; onWatch != nil && ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
		onWatch(i.request.Query, err)
	}
}

// replace takes over the outcome of a list, and publishes how it differs from the state before.
func (i *informer) replace(objects []Object, err error) (everListed bool) {
	i.mu.Lock()
	before := i.index
	i.listErr = err
	if err == nil {
		i.index = newIndex(objects)
	}
	i.mu.Unlock()
	if err != nil || before == nil {
		return err == nil || before != nil
	}
	for _, object := range objects {
		old := before.remove(keyOf(object))
		if !old.Exists() || old.GetResourceVersion() != object.GetResourceVersion() {
			i.cache.publish(old, object)
		}
	}
	for _, deleted := range before.objects {
		i.cache.publish(deleted, Object{})
	}
	return true
}

func (i *informer) apply(object Object, deleted bool) {
	var before, after Object
	i.mu.Lock()
	if deleted || !i.request.keeps(object) {
		before = i.index.remove(keyOf(object))
	} else {
		before, after = i.index.put(object), object
	}
	i.mu.Unlock()
	i.cache.publish(before, after)
}
