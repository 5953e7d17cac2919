// Package wait follows live objects by watch, until a verb's judge says that the outcome is known.
package wait

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

// tick lets a judge that minds the clock look again when nothing changes.
const tick = 250 * time.Millisecond

// Source keeps objects current. A cluster.Cache is one.
type Source interface {
	List(ctx context.Context, query cluster.Query) ([]cluster.Object, error)
	Subscribe(query cluster.Query, onChange func(before, after cluster.Object)) (cancel func())
}

// Reporter shows what each target is waiting for.
type Reporter interface {
	Update(target cluster.Ref, message string, elapsed time.Duration)
	Done(target cluster.Ref)
}

// Waiter waits for targets, each for at most Timeout.
type Waiter struct {
	Source Source
	// NewSource returns a Source that lists everything anew, and lasts until ctx ends.
	NewSource func(ctx context.Context) Source
	// ListNow reads from the server.
	ListNow  func(ctx context.Context, query cluster.Query) ([]cluster.Object, error)
	Timeout  time.Duration
	Reporter Reporter
}

// Condition is one thing to wait for.
type Condition struct {
	// Object is as the write left it. No earlier state of it reaches the judge.
	Object cluster.Object
	// Related are the other objects whose change has the judge look again at once.
	Related []cluster.Query
	Judge   func(Snapshot) workload.Progress
	// Label, if set, starts each line of progress.
	Label string
	// Started, if set, is when the Timeout began.
	Started time.Time
	// Soak is added to the Timeout if the judge is only waiting for pods to stay up when that ends.
	Soak time.Duration
}

// Snapshot is the state of an object at one moment.
type Snapshot struct {
	Object cluster.Object
	Now    time.Time
	// List returns other objects. The first call for a query starts to watch it.
	List func(cluster.Query) ([]cluster.Object, error)
	// Relisted says that this state was read anew, and that the ones before it may have been out of date.
	Relisted bool
}

// CannotRead is the progress of a wait that needs what it cannot read. Unless that is forbidden, it may yet come.
func CannotRead(what string, err error) workload.Progress {
	if apierrors.IsForbidden(err) {
		return workload.Unknown.Because("cannot read %s: permission denied", what)
	}
	progress := workload.Pending.Because("cannot read %s: %s", what, cluster.Explain(err))
	progress.Unobserved = true
	return progress
}

var notShownYet = workload.Progress{
	State:      workload.Pending,
	Message:    "the cluster has not shown the change yet",
	Unobserved: true,
}

// Until returns the first progress that is not pending. It reads everything anew before it returns
// a failure or a timeout, as a watch can stall, or this process be suspended, while the rollout goes on.
func (w Waiter) Until(ctx context.Context, condition Condition) workload.Progress {
	defer w.Reporter.Done(condition.Object.Ref())
	ctx, stopSources := context.WithCancel(ctx)
	defer stopSources()
	if condition.Started.IsZero() {
		condition.Started = time.Now()
	}
	deadline, allowed := condition.Started.Add(w.Timeout), w.Timeout
	for {
		last := w.follow(ctx, condition, deadline)
		if ctx.Err() == nil && (last.State == workload.Pending || last.State == workload.Failed) {
			w.Source = w.NewSource(ctx)
			if again := w.judge(ctx, condition, w.Source.List, true); ctx.Err() == nil {
				last = again
			}
		}
		switch {
		case last.State != workload.Pending:
			return last
		case ctx.Err() != nil:
			return workload.Interrupted.Because("interrupted while waiting: %s", last.Message)
		case time.Now().Before(deadline):
		case last.Soaking && allowed == w.Timeout && condition.Soak > 0:
			allowed += condition.Soak
			deadline = time.Now().Add(condition.Soak)
		default:
			return outOfTime(last, allowed)
		}
	}
}

func outOfTime(last workload.Progress, allowed time.Duration) workload.Progress {
	switch {
	case last.Unobserved:
		// Not having seen a rollout finish is no reason to roll it back.
		return workload.Unknown.Because("gave up after %s: %s", allowed, last.Message)
	case last.Pausing:
		return workload.Passive.Because("after %s, %s", allowed, last.Message)
	default:
		return workload.TimedOut.Because("timed out after %s: %s", allowed, last.Message)
	}
}

// follow returns the first progress that is not pending, or else the last one
// before the deadline, or before the Source was found to be out of date.
func (w Waiter) follow(ctx context.Context, condition Condition, deadline time.Time) workload.Progress {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	changed := make(chan struct{}, 1)
	for _, query := range append([]cluster.Query{condition.Object.Query()}, condition.Related...) {
		unsubscribe := w.Source.Subscribe(query, func(_, _ cluster.Object) {
			select {
			case changed <- struct{}{}:
			default:
			}
		})
		defer unsubscribe()
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	last := notShownYet
	for ctx.Err() == nil {
		progress := w.judge(ctx, condition, w.Source.List, false)
		// A soak ends by the clock, and so also when the watch has stalled.
		if last.Soaking && (progress.State == workload.Done || progress.State == workload.Passive) {
			progress = w.judge(ctx, condition, w.ListNow, true)
			if progress.State == workload.Pending {
				return progress
			}
		}
		if ctx.Err() != nil {
			break // A read that was cut short says nothing about the object.
		}
		if progress.State != workload.Pending {
			return progress
		}
		last = progress
		w.Reporter.Update(condition.Object.Ref(), condition.Label+progress.Message, time.Since(condition.Started))
		select {
		case <-ctx.Done():
		case <-changed:
		case <-ticker.C:
		}
	}
	return last
}

type lister = func(context.Context, cluster.Query) ([]cluster.Object, error)

func (w Waiter) judge(ctx context.Context, condition Condition, listRelated lister, relisted bool) workload.Progress {
	written := condition.Object
	live, err := w.Source.List(ctx, written.Query())
	switch {
	case err != nil:
		return CannotRead("it", err)
	case len(live) == 0 || live[0].GetUID() != written.GetUID():
		return workload.Superseded.Because("it was deleted")
	case live[0].OlderThan(written.GetResourceVersion()):
		return notShownYet
	}
	return condition.Judge(Snapshot{
		Object:   live[0],
		Now:      time.Now(),
		List:     func(query cluster.Query) ([]cluster.Object, error) { return listRelated(ctx, query) },
		Relisted: relisted,
	})
}
