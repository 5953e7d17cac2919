// Package wait follows live objects by watch, until a verb's judge says that the outcome is known.
package wait

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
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
	Update(target cluster.Ref, message string)
	Done(target cluster.Ref)
}

// Waiter waits for targets, each for at most Timeout.
type Waiter struct {
	Source   Source
	Timeout  time.Duration
	Reporter Reporter
}

// Condition is one thing to wait for.
type Condition struct {
	// Object is as the write left it. No earlier state of it reaches the judge.
	Object cluster.Object
	// Related are the other objects to follow, at most one query per resource.
	Related []cluster.Query
	Judge   func(Snapshot) workload.Progress
}

// Snapshot is the state of an object, and of those related to it, at one moment.
type Snapshot struct {
	Object  cluster.Object
	Now     time.Time
	Related map[cluster.Resource]Listed
}

// Listed holds the objects of one query, or why they are not known.
type Listed struct {
	Objects []cluster.Object
	Err     error
}

// CannotRead is the progress of a wait that needs what it cannot read. Unless that is forbidden, it may yet come.
func CannotRead(what string, err error) workload.Progress {
	if apierrors.IsForbidden(err) {
		return workload.Unknown.Because("cannot read %s: permission denied", what)
	}
	progress := workload.Pending.Because("cannot read %s: %s", what, cluster.Explain(err))
	progress.Unknown = true
	return progress
}

var notShownYet = workload.Progress{
	State:   workload.Pending,
	Message: "the cluster has not shown the change yet",
	Unknown: true,
}

// Until returns the first progress that is not pending.
func (w Waiter) Until(ctx context.Context, condition Condition) workload.Progress {
	defer w.Reporter.Done(condition.Object.Ref())
	limited, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	last := w.follow(limited, condition)
	switch {
	case last.State != workload.Pending:
		return last
	case ctx.Err() != nil:
		return workload.Interrupted.Because("interrupted while waiting: %s", last.Message)
	case last.Unknown:
		// Not having seen a rollout finish is no reason to roll it back.
		return workload.Unknown.Because("gave up after %s: %s", w.Timeout, last.Message)
	default:
		return workload.TimedOut.Because("timed out after %s: %s", w.Timeout, last.Message)
	}
}

func (w Waiter) follow(ctx context.Context, condition Condition) workload.Progress {
	changed := make(chan struct{}, 1)
	for _, query := range append([]cluster.Query{condition.Object.Query()}, condition.Related...) {
		defer w.Source.Subscribe(query, func(_, _ cluster.Object) {
			select {
			case changed <- struct{}{}:
			default:
			}
		})()
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	last := notShownYet
	for {
		progress := w.judge(ctx, condition)
		if ctx.Err() != nil {
			return last // A read that was cut short says nothing about the object.
		}
		if progress.State != workload.Pending {
			return progress
		}
		last = progress
		w.Reporter.Update(condition.Object.Ref(), progress.Message)
		select {
		case <-ctx.Done():
		case <-changed:
		case <-ticker.C:
		}
	}
}

func (w Waiter) judge(ctx context.Context, condition Condition) workload.Progress {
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
	related := map[cluster.Resource]Listed{}
	for _, query := range condition.Related {
		objects, err := w.Source.List(ctx, query)
		related[query.Resource] = Listed{Objects: objects, Err: err}
	}
	return condition.Judge(Snapshot{Object: live[0], Now: time.Now(), Related: related})
}
