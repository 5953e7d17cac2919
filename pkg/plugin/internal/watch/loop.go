// Package watch runs a verb's plans continuously, on informers and a rate-limited work queue.
//
// A cache only decides whether there is something to do. A target whose cached plan has changes
// is planned again from live reads, so that nothing is ever written from a cache that lags.
package watch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
)

const (
	// gathering lets the targets that one event wakes share their reads.
	gathering    = 25 * time.Millisecond
	firstBackOff = time.Second
	maxBackOff   = 5 * time.Minute
	jitter       = 0.1
	// startPause separates the attempts to start watching a kind.
	startPause = 5 * time.Second
)

// Verb is what the loop needs of a verb.
type Verb[D any] struct {
	// Steps returns the steps for one batch. all is every target that is watched.
	Steps func(batch []cluster.Target, all func() []cluster.Target) reconcile.Steps[D]
	// Narrow, if set, returns those of the targets that the verb is to look at.
	Narrow func(ctx context.Context, reads *cluster.Reader, targets []cluster.Target) []cluster.Target
	// Finish, if set, completes a result, and reports whether it is worth showing.
	Finish func(ctx context.Context, reads *cluster.Reader, result *reconcile.Result[D]) bool
	// Refresh, if set, is called before every target is queued: at the start, and at each interval.
	Refresh func()
	// Unsettled, if set, picks the results that have nothing to write but something to wait for.
	Unsettled func(result reconcile.Result[D]) bool
	// Trim, if set, drops from a cached object what no plan reads.
	Trim func(cluster.Object)
	// IgnoresStatus says that no plan depends on its target's status, which can change all the time.
	IgnoresStatus bool
}

// Sink hears what becomes of targets. It is called from many goroutines.
type Sink[D any] interface {
	Show(result reconcile.Result[D])
	Warn(finding reconcile.Finding)
	Forget(target cluster.Ref)
}

// Loop keeps the objects of Queries reconciled.
type Loop[D any] struct {
	Verb[D]
	Client        *cluster.Client
	Engine        *reconcile.Engine
	Queries       []cluster.Query
	AllNamespaces bool
	// Interval is how often everything is planned again, for the inputs that no watch covers.
	Interval time.Duration
	Sink     Sink[D]
	Metrics  *Metrics
	// Notice is told of trouble that is no one target's.
	Notice func(format string, args ...any)

	// proven is set once a run has started, after which no failure is put down to the command line.
	proven bool
}

// key names a target in the queue.
type key struct {
	resource schema.GroupVersionResource
	ref      cluster.Ref
}

func keyOf(object cluster.Object) key { return key{object.Resource, object.Ref()} }

// run is one term of a Loop.
type run[D any] struct {
	*Loop[D]
	cache        *cluster.Cache
	queue        workqueue.TypedRateLimitingInterface[key]
	dependencies dependencies
	pace         pace
	sight        sight
	// pending holds the targets whose cached plan has changes. They stay claimed in queue meanwhile.
	pending workqueue.TypedInterface[cluster.Target]
	batches sync.WaitGroup
}

// Run works until ctx ends, and lets the writes under way finish. It fails only if its first run can watch nothing.
func (l *Loop[D]) Run(ctx context.Context) error {
	r := &run[D]{
		Loop: l, pending: workqueue.NewTyped[cluster.Target](),
		queue: workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[key](firstBackOff, maxBackOff)),
		sight: sight{notice: l.Notice, gauge: l.Metrics.brokenWatches, broken: sets.New[string]()},
	}
	defer l.Metrics.brokenWatches.Set(0)
	defer r.batches.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() {
		r.queue.ShutDown()
		r.pending.ShutDown()
	})
	r.cache = l.Client.NewCache(ctx, cluster.CacheOptions{AllNamespaces: l.AllNamespaces, Trim: l.Trim, OnChange: r.wake, OnWatch: r.sight.report})
	if err := r.start(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	l.Metrics.active.Set(1)
	defer l.Metrics.active.Set(0)
	r.batches.Go(func() { inBatches(ctx, r.queue, &r.batches, r.planFromCache) })
	r.batches.Go(func() { inBatches(ctx, r.pending, &r.batches, r.applyLive) })
	for cluster.Sleep(ctx, wait.Jitter(l.Interval, jitter)) {
		r.refresh()
		for _, target := range r.targets() {
			r.queue.Add(keyOf(target.Object))
		}
	}
	return nil
}

func (r *run[D]) refresh() {
	if r.Client.ForgetDiscovery(); r.Refresh != nil {
		r.Refresh()
	}
}

// start queues what each query finds. A kind that cannot be listed is tried again, and holds up no other.
func (r *run[D]) start(ctx context.Context) error {
	r.refresh()
	failures := make([]error, len(r.Queries))
	for i, query := range r.Queries {
		failures[i] = r.queueMatches(query)
	}
	if !r.proven && !slices.Contains(failures, nil) {
		return cmp.Or(failures...)
	}
	if !r.proven && cmp.Or(failures...) == nil && len(r.targets()) == 0 {
		r.Notice("Nothing is selected yet; watching.")
	}
	r.proven = true
	for i, query := range r.Queries {
		if failures[i] != nil {
			r.batches.Go(func() { r.keepTrying(ctx, query, failures[i]) })
		}
	}
	return nil
}

func (r *run[D]) keepTrying(ctx context.Context, query cluster.Query, err error) {
	for ; err != nil && ctx.Err() == nil; err = r.queueMatches(query) {
		r.sight.report(query, err)
		cluster.Sleep(ctx, startPause)
	}
	if err == nil {
		r.sight.report(query, nil)
	}
}

func (r *run[D]) queueMatches(query cluster.Query) error {
	objects, err := r.cache.List(query)
	for _, object := range objects {
		r.queue.Add(keyOf(object))
	}
	if err == nil && len(objects) == 0 && query.Name != "" {
		r.Notice("warning: %s %q does not exist yet", query.Resource.GroupResource(), query.Name)
	}
	return err
}

// inBatches hands each batch to a goroutine of its own, so that a slow target holds up no other.
func inBatches[T comparable](ctx context.Context, queue workqueue.TypedInterface[T], running *sync.WaitGroup, work func(context.Context, []T)) {
	for first, closed := queue.Get(); !closed && cluster.Sleep(ctx, gathering); first, closed = queue.Get() {
		batch := []T{first}
		for range queue.Len() {
			next, _ := queue.Get()
			batch = append(batch, next)
		}
		running.Go(func() { work(ctx, batch) })
	}
}

func (r *run[D]) targets() (targets []cluster.Target) {
	for _, query := range r.Queries {
		objects, _ := r.cache.List(query) // keepTrying sees to a failure.
		for _, object := range objects {
			targets = append(targets, cluster.Target{Object: object})
		}
	}
	return targets
}

func (r *run[D]) selects(object cluster.Object) bool {
	return object.Exists() && slices.ContainsFunc(r.Queries, func(q cluster.Query) bool { return q.Resource == object.Resource && q.Matches(object) })
}

func (r *run[D]) wake(before, after cluster.Object) {
	statusOnly := before.Exists() && after.Exists() && before.GetUID() == after.GetUID() && before.GetGeneration() == after.GetGeneration() &&
		maps.Equal(before.GetLabels(), after.GetLabels()) && maps.Equal(before.GetAnnotations(), after.GetAnnotations())
	for _, object := range []cluster.Object{before, after} {
		if r.selects(object) && (!statusOnly || !r.IgnoresStatus) {
			r.queue.Add(keyOf(object))
		}
		for _, dependent := range r.dependencies.on(object) {
			r.queue.Add(dependent)
		}
	}
}

func (r *run[D]) stepsFor(batch []cluster.Target, started time.Time) reconcile.Steps[D] {
	steps := r.Steps(batch, r.targets)
	plan := steps.Plan
	steps.Plan = func(ctx context.Context, reads *cluster.Reader, target cluster.Object) reconcile.Plan[D] {
		p := plan(ctx, reads, target)
		// A change between reading an object and learning to listen for it would otherwise be missed.
		added := r.dependencies.set(keyOf(target), p.DependsOn)
		if slices.ContainsFunc(added, func(q cluster.Query) bool { return r.cache.ChangedSince(q.Resource, started) }) {
			r.queue.Add(keyOf(target))
		}
		return p
	}
	return steps
}

func (r *run[D]) planFromCache(ctx context.Context, keys []key) {
	started := time.Now()
	var targets []cluster.Target
	for _, k := range keys {
		if found, _ := r.cache.List(cluster.Query{Resource: k.resource, Namespace: k.ref.Namespace, Name: k.ref.Name}); len(found) > 0 && r.selects(found[0]) {
			targets = append(targets, cluster.Target{Object: found[0]})
		}
	}
	reads := r.cache.NewReader(targets)
	if r.Narrow != nil {
		targets = r.Narrow(ctx, reads, targets)
	}
	kept := map[key]bool{}
	for _, target := range targets {
		kept[keyOf(target.Object)] = true
	}
	for _, k := range keys {
		if !kept[k] {
			r.drop(k)
		}
	}
	steps := r.stepsFor(targets, started)
	steps.Done = func(target cluster.Target, result reconcile.Result[D]) {
		k, writes := keyOf(target.Object), len(result.Applied) > 0
		switch delay := r.pace.delay(k, time.Now()); {
		case writes && delay > 0:
			r.queue.AddAfter(k, delay)
			r.Metrics.count(reconcile.Skipped)
			r.Sink.Warn(reconcile.Warning(code.Contested, k.ref, "it keeps needing another write, so its writes are being slowed down").
				WithHint("look for a controller or webhook that undoes them"))
			r.queue.Done(k)
		case writes || r.Unsettled != nil && r.Unsettled(result):
			r.pending.Add(target)
		default:
			r.finish(ctx, reads, target, result)
		}
	}
	// A batch has slots of its own, or one that waits on a silent registry would hold up the next.
	reconcile.RunWith(ctx, r.Engine.Previewing(), reads, targets, steps)
}

func (r *run[D]) applyLive(ctx context.Context, cached []cluster.Target) {
	started := time.Now()
	for _, target := range cached {
		r.pending.Done(target)
	}
	targets, _ := r.Client.Reread(ctx, cached) // It fails only when ctx has ended.
	targets = slices.DeleteFunc(targets, func(target cluster.Target) bool {
		left := apierrors.IsNotFound(target.Err) || target.Err == nil && !r.selects(target.Object)
		if left {
			r.drop(keyOf(target.Object))
		}
		return left
	})
	steps := r.stepsFor(targets, started)
	steps.Done = func(target cluster.Target, result reconcile.Result[D]) {
		if result.Outcome == reconcile.Changed {
			r.pace.wrote(keyOf(target.Object), time.Now())
		}
		r.finish(ctx, r.cache.NewReader(nil), target, result)
	}
	reconcile.Run(ctx, r.Engine, targets, steps)
}

func (r *run[D]) finish(ctx context.Context, reads *cluster.Reader, target cluster.Target, result reconcile.Result[D]) {
	k := keyOf(target.Object)
	defer r.queue.Done(k)
	if ctx.Err() != nil && len(result.Applied) == 0 {
		return
	}
	if r.Metrics.count(result.Outcome); result.Outcome == reconcile.Failed {
		r.Client.ForgetDiscovery() // It remembers failures too.
		r.queue.AddRateLimited(k)
	} else {
		r.queue.Forget(k)
	}
	if r.Finish == nil || r.Finish(ctx, reads, &result) {
		r.Sink.Show(result)
	}
}

// drop forgets a target that is deleted or no longer selected.
func (r *run[D]) drop(k key) {
	r.dependencies.set(k, nil)
	r.pace.forget(k)
	r.Sink.Forget(k.ref)
	r.queue.Forget(k)
	r.queue.Done(k)
}
