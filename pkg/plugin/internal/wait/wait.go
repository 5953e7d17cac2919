// Package wait follows live objects by watch, until a verb's judge says that the outcome is known.
package wait

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/reconcile"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/workload"
)

// tick lets a judge that minds the clock look again when nothing changes.
const tick = 250 * time.Millisecond

// Reporter shows what each target is waiting for.
type Reporter interface {
	Update(target cluster.Ref, message string)
	Done(target cluster.Ref)
}

// Waiter waits for targets, each for at most Timeout.
type Waiter struct {
	Feeds    *cluster.Feeds
	Timeout  time.Duration
	Reporter Reporter
}

// Subject is one thing to wait for.
type Subject struct {
	// Object is as the write left it. No earlier state of it reaches the judge.
	Object cluster.Object
	// Related are the other objects to follow, at most one query per resource.
	Related []cluster.Query
	Judge   func(Seen) workload.Progress
}

// Seen is the state of a subject at one moment.
type Seen struct {
	Object cluster.Object
	Now    time.Time
	views  map[schema.GroupVersionResource]*cluster.View
}

// ErrHidden means that the user may not see a resource.
var ErrHidden = errors.New("permission denied")

// Related returns the followed objects of a resource, or why they are not known.
func (s Seen) Related(resource schema.GroupVersionResource) ([]cluster.Object, error) {
	view := s.views[resource]
	if view == nil {
		return nil, ErrHidden
	}
	objects, err := view.Objects()
	if err != nil {
		return nil, err
	}
	return objects, nil
}

// Blind is the progress of a wait that needs what it cannot read. Unless that is forbidden, it may yet come.
func Blind(what string, err error) workload.Progress {
	progress := workload.Unseen.Because("cannot read %s: %s", what, cluster.Explain(err))
	if !errors.Is(err, ErrHidden) && !apierrors.IsForbidden(err) {
		progress.State, progress.Blind = workload.Pending, true
	}
	return progress
}

// Until returns the first progress that is not pending.
func (w *Waiter) Until(ctx context.Context, subject Subject) workload.Progress {
	defer w.Reporter.Done(subject.Object.Ref())
	limited, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	last := w.follow(limited, subject)
	switch {
	case last.State != workload.Pending:
		return last
	case ctx.Err() != nil:
		return workload.Interrupted.Because("interrupted while waiting: %s", last.Message)
	case last.Blind:
		// Not having seen a rollout finish is no reason to roll it back.
		return workload.Unseen.Because("gave up after %s: %s", w.Timeout, last.Message)
	default:
		return workload.TimedOut.Because("timed out after %s: %s", w.Timeout, last.Message)
	}
}

var unheard = workload.Progress{State: workload.Pending, Message: "the cluster has not shown the change yet", Blind: true}

func (w *Waiter) follow(ctx context.Context, subject Subject) workload.Progress {
	wake := make(chan struct{}, 1)
	object := subject.Object
	own, err := w.Feeds.Follow(ctx, object.Query(), wake)
	if ctx.Err() != nil {
		return unheard
	}
	if err != nil {
		return Blind("it", err)
	}
	defer own.Close()
	views := map[schema.GroupVersionResource]*cluster.View{}
	for _, query := range subject.Related {
		if view, err := w.Feeds.Follow(ctx, query, wake); err == nil {
			defer view.Close()
			views[query.Resource] = view
		}
	}
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	progress := unheard
	for ctx.Err() == nil {
		if progress = subject.judge(own, views); progress.State != workload.Pending {
			break
		}
		w.Reporter.Update(object.Ref(), progress.Message)
		select {
		case <-ctx.Done():
		case <-wake:
		case <-ticker.C:
		}
	}
	return progress
}

func (s Subject) judge(own *cluster.View, views map[schema.GroupVersionResource]*cluster.View) workload.Progress {
	switch live, err := own.Objects(); {
	case err != nil:
		return Blind("it", err)
	case len(live) == 0 || live[0].GetUID() != s.Object.GetUID():
		return workload.Superseded.Because("it was deleted")
	case live[0].OlderThan(s.Object.GetResourceVersion()):
		return unheard
	default:
		return s.Judge(Seen{Object: live[0], Now: time.Now(), views: views})
	}
}

// Finding returns the finding for a wait that did not end in Done. failure is the code for a Failed one.
func Finding(target cluster.Ref, progress workload.Progress, failure code.Code) reconcile.Finding {
	if progress.State == workload.Passive {
		return reconcile.Note(code.NotWaiting, target, "not waiting further: %s", progress.Message)
	}
	codes := map[workload.State]code.Code{
		workload.Failed: failure, workload.TimedOut: code.WaitTimedOut, workload.Superseded: code.Superseded,
		workload.Interrupted: code.Interrupted, workload.Unseen: code.CannotWait,
	}
	return reconcile.Error(codes[progress.State], target, "%s", progress.Message)
}

// Ending returns what a table's result adds, after the word for the write, for a wait that went wrong.
func Ending(state workload.State) string {
	return map[workload.State]string{
		workload.Failed: ", then failed", workload.TimedOut: ", then timed out", workload.Superseded: ", then superseded",
		workload.Interrupted: ", wait interrupted", workload.Unseen: ", cannot wait",
	}[state]
}
