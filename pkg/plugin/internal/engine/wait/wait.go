// Package wait follows live objects by watch, until a verb's judge says that the outcome is known.
package wait

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/workload"
)

const (
	// tick lets a judge that minds the clock look again when nothing changes.
	tick = 250 * time.Millisecond
	// readTimeout bounds the reads that confirm what a watch has shown.
	readTimeout = 15 * time.Second
)

// CacheOptions returns the options of a Waiter's Source.
func CacheOptions(scope *cluster.Scope) cluster.CacheOptions {
	return cluster.CacheOptions{Scope: scope, FirstListWait: 3 * time.Second, MaxRelistPause: time.Second}
}

// Source keeps objects current. A cluster.Cache is one.
type Source interface {
	List(ctx context.Context, query cluster.Query) ([]cluster.Object, error)
	Subscribe(query cluster.Query, onChange func(before, after cluster.Object)) (cancel func())
	// Restart has everything listed anew.
	Restart()
}

// Reporter shows what each target is waiting for. The last Update of a wait says how it has ended.
type Reporter interface {
	Update(target cluster.Ref, progress workload.Progress, elapsed time.Duration)
	Done(target cluster.Ref)
}

// Waiter waits for targets in one cluster, each for at most Timeout.
type Waiter struct {
	Source Source
	// NewReader returns a Reader that asks the server.
	NewReader func(*cluster.Scope) cluster.Reader
	Timeout   time.Duration
	Reporter  Reporter

	fresh freshReads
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
	// Advanced, if set, returns when the object last got further. The Timeout then counts from that.
	Advanced func() time.Time
	// Confirm has the server asked before any pass counts.
	Confirm bool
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
	progress := workload.Pending.Because("cannot read %s: %s", what, cluster.Explain(err))
	if apierrors.IsForbidden(err) {
		progress = workload.Unknown.Because("cannot read %s: permission denied", what)
	}
	progress.Unobserved, progress.Obstacle = true, "CannotRead"
	return progress
}

var notShownYet = workload.Progress{
	State:      workload.Pending,
	Message:    "the cluster has not shown the change yet",
	Unobserved: true,
}

// Until returns the first progress that is not pending. A watch can stall, or this process be suspended, while
// the rollout goes on. So it reads from the server before it returns a failure, a timeout or the end of a soak.
func (w *Waiter) Until(ctx context.Context, condition Condition) workload.Progress {
	defer w.Reporter.Done(condition.Object.Ref())
	if condition.Started.IsZero() {
		condition.Started = time.Now()
	}
	end := w.until(ctx, condition)
	w.report(condition, end.State.Because("%s", endWords[end.State]))
	return end
}

var endWords = map[workload.State]string{
	workload.Done:        "passed",
	workload.Passive:     "not waiting further",
	workload.Blocked:     "held up by a broken pod",
	workload.Failed:      "failed",
	workload.TimedOut:    "timed out",
	workload.Superseded:  "superseded",
	workload.Interrupted: "interrupted",
	workload.Unknown:     "no verdict",
}

func (w *Waiter) report(condition Condition, progress workload.Progress) {
	progress.Message = condition.Label + progress.Message
	w.Reporter.Update(condition.Object.Ref(), progress, time.Since(condition.Started))
}

func (w *Waiter) until(ctx context.Context, condition Condition) workload.Progress {
	deadline, allowed := condition.Started.Add(w.Timeout), w.Timeout
	for {
		last, waited := w.follow(ctx, condition, deadline)
		doubtfulPass := last.State.AtRest() && (condition.Confirm || waited && condition.Soak > 0)
		if (doubtfulPass || last.State == workload.Pending || last.State == workload.Failed) && ctx.Err() == nil {
			last = w.ReadAgain(ctx, condition, last)
		}
		if condition.Advanced != nil && condition.Advanced().Add(w.Timeout).After(deadline) {
			deadline = condition.Advanced().Add(w.Timeout)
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
		w.Source.Restart()
	}
}

// ReadAgain judges what the server says now. If it is interrupted, what the watch showed is still unconfirmed.
func (w *Waiter) ReadAgain(ctx context.Context, condition Condition, watched workload.Progress) workload.Progress {
	reading, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	progress := judge(reading, condition, ListOrGet(w.FreshReader(ctx, condition)), true)
	if ctx.Err() != nil {
		return workload.Pending.Because("%s", watched.Message)
	}
	if progress.State != watched.State {
		w.Source.Restart() // The next wait would meet the same stall.
	}
	return progress
}

func outOfTime(last workload.Progress, allowed time.Duration) workload.Progress {
	switch {
	case last.Unobserved:
		// Not having seen a rollout finish is no reason to roll it back.
		last.State, last.Message = workload.Unknown, fmt.Sprintf("gave up after %s: %s", allowed, last.Message)
		return last
	case last.Pausing:
		return workload.Passive.Because("after %s, %s", allowed, last.Message)
	default:
		return workload.TimedOut.Because("timed out after %s: %s", allowed, last.Message)
	}
}

// follow returns the first progress that is not pending, or else the last one before the deadline.
// waited says that the rollout was seen unfinished before that.
func (w *Waiter) follow(
	ctx context.Context, condition Condition, deadline time.Time,
) (last workload.Progress, waited bool) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	changed := w.changesOf(ctx, condition)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	last = notShownYet
	for ctx.Err() == nil {
		progress := judge(ctx, condition, w.Source.List, false)
		if ctx.Err() != nil {
			break // A read that was cut short says nothing about the object.
		}
		last = progress
		if last.State != workload.Pending {
			break
		}
		waited = waited || !last.Unobserved
		w.report(condition, last)
		select {
		case <-ctx.Done():
		case <-changed:
		case <-ticker.C:
		}
	}
	return last, waited
}

// Watch judges at each change, with no timeout and no report of progress, until wanted picks the state.
// It returns false if ctx ends first.
func (w *Waiter) Watch(ctx context.Context, condition Condition, wanted func(workload.State) bool) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	changed := w.changesOf(ctx, condition)
	for ctx.Err() == nil {
		if wanted(judge(ctx, condition, w.Source.List, false).State) {
			return ctx.Err() == nil
		}
		select {
		case <-ctx.Done():
		case <-changed:
		}
	}
	return false
}

// changesOf signals each change to a condition's objects, until ctx ends.
func (w *Waiter) changesOf(ctx context.Context, condition Condition) <-chan struct{} {
	changed := make(chan struct{}, 1)
	for _, query := range append([]cluster.Query{condition.Object.Query()}, condition.Related...) {
		context.AfterFunc(ctx, w.Source.Subscribe(query, func(_, _ cluster.Object) {
			select {
			case changed <- struct{}{}:
			default:
			}
		}))
	}
	return changed
}

func judge(ctx context.Context, condition Condition, list Lister, relisted bool) workload.Progress {
	written := condition.Object
	live, err := list(ctx, written.Query())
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
		List:     func(query cluster.Query) ([]cluster.Object, error) { return list(ctx, query) },
		Relisted: relisted,
	})
}
