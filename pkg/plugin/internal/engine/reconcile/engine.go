package reconcile

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/kube/cluster"
)

const (
	// maxPlans is high enough for dozens of racing writers to each get a turn.
	maxPlans       = 40
	maxReplanPause = 250 * time.Millisecond
	// interruptGrace is how long a half-done plan may go on after an interrupt.
	interruptGrace = 5 * time.Second
)

// DryRun says how far a run goes.
type DryRun int

const (
	// NoDryRun writes.
	NoDryRun DryRun = iota
	// ClientDryRun sends no write.
	ClientDryRun
	// ServerDryRun has the server check each write and store nothing.
	ServerDryRun
)

// Writer is what the engine needs of a cluster: single writes, and the reads that tell what became of one.
type Writer interface {
	Create(ctx context.Context, object cluster.Object, options cluster.WriteOptions) (cluster.Object, error)
	Patch(
		ctx context.Context, object cluster.Object, subresource string, patch []byte, options cluster.WriteOptions,
	) (cluster.Object, error)
	Delete(ctx context.Context, object cluster.Object, guard metav1.Preconditions, options cluster.WriteOptions) error
	Disown(ctx context.Context, object cluster.Object) (cluster.Object, error)

	Refresh(ctx context.Context, object cluster.Object) (cluster.Object, error)
	GetScale(ctx context.Context, object cluster.Object) (cluster.Object, error)
}

// Planner observes a target through reads and plans for it. After a conflict it is
// called again, with the target as it then is and a Reader that remembers nothing.
type Planner[D any] func(ctx context.Context, reads cluster.Reader, target cluster.Object) Plan[D]

// Engine applies plans.
type Engine struct {
	Writer Writer
	// NewReader returns the Reader for a plan that follows a conflict.
	NewReader func() cluster.Reader
	DryRun    DryRun
	// FieldManager, if set, owns what is written and keeps it, even where that makes an applier conflict.
	FieldManager string
}

// Reconcile plans and applies for one target, until a plan goes through, fails, or has met too many conflicts.
// Once ctx ends it starts no plan, but gives one that is half applied a few seconds to finish.
func Reconcile[D any](
	ctx context.Context, e Engine, reads cluster.Reader, target cluster.Object, planner Planner[D],
) Result[D] {
	result := Result[D]{Target: target.Ref(), Previewed: e.DryRun != NoDryRun}
	var reworded []Rewording
	var conflicted Change
	finishing, stop := withGrace(ctx)
	defer stop()
	for attempt := 1; ; attempt++ {
		if len(result.Applied) > 0 {
			ctx = finishing
		}
		var plan Plan[D]
		if ctx.Err() == nil {
			plan = planner(ctx, reads, target)
		}
		var failed Change
		var err error
		if plan.Rehearse && e.DryRun == NoDryRun && len(plan.Changes) > 1 {
			failed, err = e.rehearse(ctx, plan.Changes)
		}
		if ctx.Err() != nil {
			handBack(finishing, e, Plan[D]{}, &result)
			result.interrupt()
			return result
		}
		plan.Supersedes = plan.Supersedes || conflicted.Reported
		result.takeOver(plan, target)
		reworded = append(reworded, plan.Reworded...)
		if err == nil {
			failed, err = apply(finishing, e, plan.Changes, &result)
		}
		if errors.Is(err, errStale) && attempt < maxPlans {
			cluster.Sleep(ctx, rand.N(min(10*time.Millisecond*time.Duration(attempt), maxReplanPause)))
			conflicted = failed
			reads = e.NewReader()
			if target, err = e.Writer.Refresh(finishing, target); err == nil {
				continue
			}
			if apierrors.IsNotFound(err) && failed.Action == Delete && failed.Object.Ref() == result.Target {
				result.Record(Applied{Change: failed})
				err = nil
			}
		}
		if err != nil && plan.OnFailure != nil && e.DryRun == NoDryRun {
			_, _ = apply(finishing, e, []Change{plan.OnFailure(failed, err)}, &result) // It is optional.
		}
		handBack(finishing, e, plan, &result)
		result.conclude(plan, e.DryRun, failed, err)
		result.reword(reworded)
		return result
	}
}

// ApplyOne makes a change that depends on no read, and returns the object as it is afterwards, or else the failure.
func (e Engine) ApplyOne(ctx context.Context, change Change) (cluster.Object, *Finding) {
	result := Result[struct{}]{Target: change.Object.Ref()}
	finishing, stop := withGrace(ctx)
	defer stop()
	failed, err := apply(finishing, e, []Change{change}, &result)
	if err != nil {
		return cluster.Object{}, new(writeFailure(failed, err))
	}
	if len(result.Applied) == 0 {
		return change.Object, nil
	}
	return result.Applied[0].After, nil
}

// withGrace returns a context that outlives ctx by interruptGrace.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, cancel) })
	return graceful, func() {
		stop()
		cancel()
	}
}
