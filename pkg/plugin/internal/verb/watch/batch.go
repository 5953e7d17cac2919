package watch

import (
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/engine/run"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

// planFromCache previews a batch, and passes on the targets that have something to write or to wait for.
func (t *term[D]) planFromCache(ctx context.Context, keys []key) {
	started := time.Now()
	targets, gone := t.lookUp(ctx, keys), sets.New(keys...)
	for _, target := range targets {
		gone.Delete(keyOf(target.Object))
	}
	for k := range gone {
		t.drop(k)
	}
	done := func(target cluster.Target, result reconcile.Result[D]) {
		k, writes := keyOf(target.Object), len(result.Applied) > 0
		t.dependOn(k, result.DependsOn, started)
		switch delay, held := t.throttle.delay(k, time.Now()), t.throttle.heldFor(k, result.Goal, time.Now()); {
		case writes && held > 0:
			t.queue.AddAfter(k, held)
			t.queue.Done(k)
		case writes && delay > 0:
			t.postpone(k, delay)
		case writes || result.Unfinished:
			t.pending.Add(target)
		default:
			t.finish(ctx, k, result)
		}
	}
	// Each preview has a concurrency of its own, or one that waits on a silent registry would hold up the next.
	t.Runner.Previewing().RunBatch(ctx, run.Batch[D]{
		Targets: targets, Selected: t.selected(ctx, targets), NewReader: t.cache.NewReader, Done: done,
	})
}

func (t *term[D]) applyLive(ctx context.Context, cached []cluster.Target) {
	started := time.Now()
	for _, target := range cached {
		t.pending.Done(target)
	}
	client := t.Runner.Client
	targets, _ := client.Reread(ctx, cached) // It fails only when ctx has ended.
	targets = slices.DeleteFunc(targets, func(target cluster.Target) bool {
		gone := apierrors.IsNotFound(target.Err) || target.Err == nil && !t.selects(target.Object)
		if gone {
			t.drop(keyOf(target.Object))
		}
		return gone
	})
	done := func(target cluster.Target, result reconcile.Result[D]) {
		k := keyOf(target.Object)
		t.dependOn(k, result.DependsOn, started)
		if result.WillRepeat {
			t.throttle.hold(k, result.Goal, time.Now(), t.Interval)
		} else if result.Outcome == reconcile.Changed {
			t.throttle.wrote(k, time.Now())
		}
		t.finish(ctx, k, result)
	}
	batch := run.Batch[D]{Targets: targets, Selected: t.selected(ctx, targets), NewReader: client.NewReader, Done: done}
	if t.Apply != nil {
		t.Apply(ctx, batch)
	} else {
		t.Runner.RunBatch(ctx, batch)
	}
}

// dependOn also queues the target again if a new dependency may have changed between its plan and now.
func (t *term[D]) dependOn(k key, queries []cluster.Query, planned time.Time) {
	for _, added := range t.dependencies.set(k, queries) {
		if t.cache.ChangedSince(added.Resource, planned) {
			t.queue.Add(k)
		}
	}
}

func (t *term[D]) postpone(k key, delay time.Duration) {
	t.queue.AddAfter(k, delay)
	t.Metrics.count(reconcile.Skipped)
	const message = "it keeps needing another write, so its writes are being slowed down"
	t.Sink.Warn(reconcile.Warning(code.Contested, k.ref, message).
		WithHint("look for a controller or webhook that undoes them"))
	t.queue.Done(k)
}

func (t *term[D]) finish(ctx context.Context, k key, result reconcile.Result[D]) {
	defer t.queue.Done(k)
	if ctx.Err() != nil && len(result.Applied) == 0 {
		return
	}
	t.Metrics.count(result.Outcome)
	if result.Outcome == reconcile.Failed {
		t.Runner.Client.ForgetDiscovery() // It remembers failures too.
		t.queue.AddRateLimited(k)
	} else {
		t.queue.Forget(k)
	}
	if !result.RetryAt.IsZero() {
		t.queue.AddAfter(k, time.Until(result.RetryAt))
	}
	t.Sink.Show(result)
}

// drop forgets a target that is deleted or no longer selected.
func (t *term[D]) drop(k key) {
	t.dependencies.set(k, nil)
	t.throttle.forget(k)
	t.Sink.Forget(k.ref)
	t.queue.Forget(k)
	t.queue.Done(k)
}
