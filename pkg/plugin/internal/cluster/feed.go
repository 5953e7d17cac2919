package cluster

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/once"
)

// relistPause separates the end of a watch from the next list.
// For a role that may not watch, it is the polling interval.
const relistPause = time.Second

// slowList is how long a follower waits for a first list before it goes on without.
const slowList = 3 * time.Second

// Feeds keeps sets of objects current by watching them. Many targets share one watch per resource.
type Feeds struct {
	ctx    context.Context
	stop   context.CancelFunc
	client *Client
	breadth
	feeds once.Map[scope, *feed]
}

// NewFeeds returns Feeds suited to the number of targets.
func (c *Client) NewFeeds(targets []Target) *Feeds {
	ctx, stop := context.WithCancel(context.Background())
	return &Feeds{ctx: ctx, stop: stop, client: c, breadth: breadthOf(targets)}
}

// Close ends every watch.
func (f *Feeds) Close() { f.stop() }

// Follow returns a live view of the objects that query describes, and signals wake when it changes.
// The error is a refusal to let the user see them.
func (f *Feeds) Follow(ctx context.Context, query Query, wake chan<- struct{}) (*View, error) {
	var refusal error
	for _, wider := range f.widenings(query) {
		shared, _ := f.feeds.Do(wider.scope(), func() (*feed, error) {
			started := &feed{client: f.client, query: wider, settled: make(chan struct{}), views: map[*View]bool{}, err: errNotListed}
			go started.run(f.ctx)
			return started, nil
		})
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-shared.settled:
		case <-time.After(slowList):
		}
		if refusal = shared.failure(); !apierrors.IsForbidden(refusal) {
			return shared.open(query, wake), nil
		}
	}
	return nil, refusal
}

// View is the current state of a followed query.
type View struct {
	feed    *feed
	query   Query
	wake    chan<- struct{}
	objects map[objectKey]Object
}

var errNotListed = errors.New("the cluster has not answered yet")

// Objects returns the objects as last seen, by name. With an error they are not known to be current.
func (v *View) Objects() ([]Object, error) {
	v.feed.mu.Lock()
	defer v.feed.mu.Unlock()
	return slices.SortedFunc(maps.Values(v.objects), func(a, b Object) int { return strings.Compare(a.GetName(), b.GetName()) }), v.feed.err
}

// Close stops the view from being updated.
func (v *View) Close() {
	v.feed.mu.Lock()
	defer v.feed.mu.Unlock()
	delete(v.feed.views, v)
}

func (v *View) reset() {
	v.objects = maps.Clone(v.feed.objects)
	maps.DeleteFunc(v.objects, func(_ objectKey, object Object) bool { return !v.query.Matches(object) })
	v.signal()
}

func (v *View) signal() {
	select {
	case v.wake <- struct{}{}:
	default:
	}
}

// feed is one list and watch.
type feed struct {
	client *Client
	query  Query
	// settled closes once the first list has come, or has failed.
	settled chan struct{}

	mu sync.Mutex
	// err is that of the latest list.
	err     error
	objects map[objectKey]Object
	views   map[*View]bool
}

func (f *feed) open(query Query, wake chan<- struct{}) *View {
	f.mu.Lock()
	defer f.mu.Unlock()
	view := &View{feed: f, query: query, wake: wake}
	view.reset()
	f.views[view] = true
	return view
}

func (f *feed) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

func (f *feed) run(ctx context.Context) {
	settle := sync.OnceFunc(func() { close(f.settled) })
	for {
		objects, version, err := f.list(ctx)
		f.replace(objects, err)
		if settle(); err == nil {
			f.watch(ctx, version)
		}
		if apierrors.IsForbidden(err) || !Sleep(ctx, relistPause) {
			return
		}
	}
}

func (f *feed) list(ctx context.Context) ([]Object, string, error) {
	objects, version, err := f.client.listAt(ctx, f.query)
	if f.query.Name == "" || !apierrors.IsForbidden(err) {
		return objects, version, err
	}
	object, err := f.client.Get(ctx, f.query.Resource, f.query.Namespace, f.query.Name)
	if apierrors.IsNotFound(err) {
		return nil, "", nil
	}
	return []Object{object}, "", err
}

// watch applies changes since version, across dropped connections, until only a new list can help.
func (f *feed) watch(ctx context.Context, version string) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	source := &cache.ListWatch{WatchFuncWithContext: func(ctx context.Context, from metav1.ListOptions) (watch.Interface, error) {
		options := f.query.listOptions()
		options.ResourceVersion, options.AllowWatchBookmarks = from.ResourceVersion, true
		stream, err := f.client.streaming.Resource(f.query.Resource).Namespace(f.query.Namespace).Watch(ctx, options)
		if err != nil {
			giveUp() // Retrying only the watch would leave the view standing still, with nobody the wiser.
		}
		return stream, err
	}}
	watcher, err := watchtools.NewRetryWatcherWithContext(ctx, version, source)
	if err != nil {
		return // There is no version to watch from, as listing is forbidden.
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		object, isObject := event.Object.(*unstructured.Unstructured)
		if event.Type == watch.Error || !isObject {
			return
		}
		f.apply(f.client.adopt(f.query.Resource, object), event.Type == watch.Deleted)
	}
}

func (f *feed) replace(objects []Object, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.err = err; err != nil {
		return
	}
	f.objects = make(map[objectKey]Object, len(objects))
	for _, object := range objects {
		f.objects[keyOf(object)] = object
	}
	for view := range f.views {
		view.reset()
	}
}

func (f *feed) apply(object Object, deleted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	key := keyOf(object)
	if deleted {
		delete(f.objects, key)
	} else {
		f.objects[key] = object
	}
	for view := range f.views {
		if !deleted && view.query.Matches(object) {
			view.objects[key] = object
			view.signal()
		} else if _, held := view.objects[key]; held {
			delete(view.objects, key)
			view.signal()
		}
	}
}
