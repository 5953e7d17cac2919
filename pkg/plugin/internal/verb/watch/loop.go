// Package watch calls the runner whenever a target needs it, from informers and a rate-limited work queue.
//
// The cache only decides whether there is something to do. A target whose cached plan has changes
// is planned again from live reads, so that nothing is ever written from a cache that lags.
package watch

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	// batchWindow lets the targets that one event wakes share their reads.
	batchWindow  = 25 * time.Millisecond
	firstBackOff = time.Second
	maxBackOff   = 5 * time.Minute
	jitter       = 0.1
	// startPause separates the attempts to start watching a kind.
	startPause     = 5 * time.Second
	firstListWait  = 2 * time.Minute
	maxRelistPause = 15 * time.Second
)

// Sink hears what becomes of targets. It is called from many goroutines.
type Sink[D any] interface {
	Show(result reconcile.Result[D])
	Warn(finding reconcile.Finding)
	Forget(target cluster.Ref)
}

// Loop keeps a verb's targets reconciled. Call Resolve before Run.
type Loop[D any] struct {
	Runner *run.Runner[D]
	// Apply works on the targets whose preview has something to do. Without it, the Runner does.
	Apply func(context.Context, run.Batch[D])
	// Interval is how often everything is planned again, for the inputs that no watch covers.
	Interval time.Duration
	Sink     Sink[D]
	Metrics  *Metrics
	// Notice is told of problems that are no one target's.
	Notice func(format string, args ...any)

	queries  []targetQuery
	excluded cluster.Exclusions
	// hasRun is set once a term has started, after which no failure is put down to the command line.
	hasRun bool
}

// term is one call of Run. With leader election, there is one for each time that the Lease is won.
type term[D any] struct {
	*Loop[D]
	cache        *cluster.Cache
	queue        workqueue.TypedRateLimitingInterface[key]
	dependencies dependencies
	throttle     throttle
	health       watchHealth
	// pending holds the targets whose cached plan has changes. They stay claimed in queue meanwhile.
	pending workqueue.TypedInterface[cluster.Target]
	workers sync.WaitGroup
}

// Run works until ctx ends, and lets the writes under way finish. It fails only if its first term can watch nothing.
func (l *Loop[D]) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	t := l.newTerm(ctx)
	defer l.Metrics.brokenWatches.Set(0)
	defer t.workers.Wait()
	defer stop()
	if err := t.start(ctx); err != nil && ctx.Err() == nil {
		return err
	}
	l.Metrics.active.Set(1)
	defer l.Metrics.active.Set(0)
	t.workers.Go(func() { inBatches(ctx, t.queue, &t.workers, t.planFromCache) })
	t.workers.Go(func() { inBatches(ctx, t.pending, &t.workers, t.applyLive) })
	for cluster.Sleep(ctx, wait.Jitter(l.Interval, jitter)) {
		t.forgetAnswers()
		for _, target := range t.cachedTargets(ctx) {
			t.queue.Add(keyOf(target.Object))
		}
	}
	return nil
}

func (l *Loop[D]) newTerm(ctx context.Context) *term[D] {
	backOff := workqueue.NewTypedItemExponentialFailureRateLimiter[key](firstBackOff, maxBackOff)
	t := &term[D]{
		Loop:    l,
		queue:   workqueue.NewTypedRateLimitingQueue(backOff),
		pending: workqueue.NewTyped[cluster.Target](),
		health:  watchHealth{notice: l.Notice, gauge: l.Metrics.brokenWatches, broken: sets.New[string]()},
	}
	context.AfterFunc(ctx, func() {
		t.queue.ShutDown()
		t.pending.ShutDown()
	})
	var queries []cluster.Query
	for _, query := range l.queries {
		queries = append(queries, query.Query)
	}
	t.cache = l.Runner.Client.NewCache(ctx, cluster.CacheOptions{
		Scope:          cluster.ScopeOf(queries),
		AllNamespaces:  l.Runner.Phases[0].AllNamespaces,
		FirstListWait:  firstListWait,
		MaxRelistPause: maxRelistPause,
		OnWatch:        t.health.report,
	})
	t.dependencies = dependencies{cache: t.cache, wake: t.queue.Add, cancels: map[key]map[cluster.QueryKey]func(){}}
	return t
}

// forgetAnswers has discovery and registries asked again, as no watch covers them.
func (t *term[D]) forgetAnswers() {
	t.Runner.Client.ForgetDiscovery()
	if t.Runner.Forget != nil {
		t.Runner.Forget()
	}
}

// start queues what each query finds. A kind that cannot be listed is tried again, and holds up no other.
func (t *term[D]) start(ctx context.Context) error {
	t.forgetAnswers()
	failures := make([]error, len(t.queries))
	for i, query := range t.queries {
		t.cache.Subscribe(query.Query, t.targetChanged)
		failures[i] = t.queueMatches(ctx, query.Query)
	}
	if !t.hasRun && !slices.Contains(failures, nil) {
		return cmp.Or(failures...)
	}
	if !t.hasRun && cmp.Or(failures...) == nil && len(t.cachedTargets(ctx)) == 0 {
		for _, missing := range run.CheckNamespace(ctx, t.Runner.Client, t.Runner.Phases[0].Selection) {
			t.Sink.Warn(missing)
		}
		t.Notice("Nothing is selected yet; watching.")
	}
	t.hasRun = true
	for i, query := range t.queries {
		if failures[i] != nil {
			t.workers.Go(func() { t.keepTrying(ctx, query.Query, failures[i]) })
		}
	}
	return nil
}

func (t *term[D]) keepTrying(ctx context.Context, query cluster.Query, err error) {
	for err != nil && ctx.Err() == nil {
		t.health.report(query, err)
		cluster.Sleep(ctx, startPause)
		err = t.queueMatches(ctx, query)
	}
	if err == nil {
		t.health.report(query, nil)
	}
}

func (t *term[D]) queueMatches(ctx context.Context, query cluster.Query) error {
	objects, err := t.cache.List(ctx, query)
	for _, object := range objects {
		t.queue.Add(keyOf(object))
	}
	if err == nil && len(objects) == 0 && query.Name != "" {
		t.Notice("warning: %s %q does not exist yet", query.Resource.GroupResource(), query.Name)
	}
	return err
}

// inBatches hands each batch to a goroutine of its own, so that a slow target holds up no other.
func inBatches[T comparable](
	ctx context.Context, queue workqueue.TypedInterface[T], workers *sync.WaitGroup, work func(context.Context, []T),
) {
	for {
		first, closed := queue.Get()
		if closed || !cluster.Sleep(ctx, batchWindow) {
			return
		}
		batch := []T{first}
		for range queue.Len() {
			next, _ := queue.Get()
			batch = append(batch, next)
		}
		workers.Go(func() { work(ctx, batch) })
	}
}
