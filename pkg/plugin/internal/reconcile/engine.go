package reconcile

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/cluster"
	"github.com/kubectl-deploy/kubectl-deploy/pkg/plugin/internal/code"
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

// Planner observes a target through reads and plans for it. After a conflict it is
// called again, with the target as it then is and a Reader that remembers nothing.
type Planner[D any] func(ctx context.Context, reads *cluster.Reader, target cluster.Object) Plan[D]

// Steps is what a verb gives the engine.
type Steps[D any] struct {
	Plan Planner[D]
	// Await, if set, follows up on a target that did not fail. It is not called in a dry run,
	// and does not count against the concurrency, so a slow one holds up no other target.
	Await func(ctx context.Context, result *Result[D])
	// Lean drops the objects as they are afterwards from each final result. They are half of a large run's memory.
	Lean bool
	// Close, if set, is called when the run is over, to end what Await has started.
	Close func()
	// Done, if set, is given each result as soon as it is final, from any goroutine.
	Done func(target cluster.Target, result Result[D])
}

// Engine applies plans.
type Engine struct {
	client *cluster.Client
	dryRun DryRun
	slots  chan struct{}
}

// NewEngine returns an engine that works on at most concurrency targets at once.
func NewEngine(client *cluster.Client, dryRun DryRun, concurrency int) *Engine {
	return &Engine{client: client, dryRun: dryRun, slots: make(chan struct{}, concurrency)}
}

// Previewing returns an engine like e that sends no write.
func (e *Engine) Previewing() *Engine { return NewEngine(e.client, ClientDryRun, cap(e.slots)) }

// Run plans and applies for every target, and returns the results in the targets' order.
// Once ctx ends, it starts nothing new.
func Run[D any](ctx context.Context, e *Engine, targets []cluster.Target, steps Steps[D]) []Result[D] {
	return RunWith(ctx, e, e.client.NewReader(targets), targets, steps)
}

// RunWith is Run with the Reader that the first plans are made through.
func RunWith[D any](ctx context.Context, e *Engine, reads *cluster.Reader, targets []cluster.Target, steps Steps[D]) []Result[D] {
	if steps.Close != nil {
		defer steps.Close()
	}
	if steps.Done == nil {
		steps.Done = func(cluster.Target, Result[D]) {}
	}
	results := make([]Result[D], len(targets))
	var running sync.WaitGroup
	for i, target := range targets {
		result := &results[i]
		result.Target = target.Ref()
		if target.Err != nil {
			result.Fail(Failure(target.Ref(), target.Err))
			steps.Done(target, *result)
			continue
		}
		e.slots <- struct{}{}
		running.Go(func() {
			converge(ctx, e, reads, target.Object, steps.Plan, result)
			<-e.slots
			if steps.Await != nil && e.dryRun == NoDryRun && (result.Outcome == Changed || result.Outcome == Unchanged) {
				steps.Await(ctx, result)
			}
			if steps.Lean {
				result.dropObjects()
			}
			steps.Done(target, *result)
		})
	}
	running.Wait()
	return results
}

// Again reads one target afresh and reconciles it, for a follow-up such as a rollback.
func Again[D any](ctx context.Context, e *Engine, target cluster.Object, plan Planner[D]) Result[D] {
	live, err := e.client.Refresh(ctx, target)
	if err != nil {
		live = target
	}
	return Run(ctx, e, []cluster.Target{{Object: live, Err: err}}, Steps[D]{Plan: plan})[0]
}

// converge plans and applies until a plan goes through, fails, or has met too many conflicts.
func converge[D any](ctx context.Context, e *Engine, reads *cluster.Reader, target cluster.Object, planner Planner[D], result *Result[D]) {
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
		var culprit Change
		var err error
		if plan.Rehearse && e.dryRun == NoDryRun && len(plan.Changes) > 1 {
			culprit, err = e.rehearse(ctx, plan.Changes)
		}
		if ctx.Err() != nil {
			result.interrupt()
			return
		}
		if result.adopt(plan, target); err == nil {
			culprit, err = apply(finishing, e, plan.Changes, result)
		}
		if errors.Is(err, errStale) && attempt < maxPlans {
			cluster.Sleep(ctx, rand.N(min(10*time.Millisecond*time.Duration(attempt), maxReplanPause)))
			reads = e.client.NewReader(nil)
			if target, err = e.client.Refresh(finishing, target); err == nil {
				continue
			}
			if apierrors.IsNotFound(err) && culprit.Action == Delete && culprit.Object.Ref() == result.Target {
				result.Record(Applied{Change: culprit})
				err = nil
			}
		}
		if err != nil && plan.OnFailure != nil && e.dryRun == NoDryRun {
			_, _ = apply(finishing, e, []Change{plan.OnFailure(culprit, err)}, result) // It is optional.
		}
		result.conclude(plan, e.dryRun, culprit, err)
		return
	}
}

// adopt takes over a plan's account of the target. Once something is written the
// earlier account stands, as a later plan sees only what is left to do.
func (r *Result[D]) adopt(plan Plan[D], target cluster.Object) {
	if len(r.Applied) == 0 {
		r.Message, r.Details, r.Findings = plan.Message, plan.Details, nil
	}
	r.Add(plan.Findings...)
	if r.Objects = slices.Clone(plan.Shown); plan.Shown == nil {
		r.Objects = []cluster.Object{target}
	}
}

func (r *Result[D]) conclude(plan Plan[D], dryRun DryRun, culprit Change, err error) {
	switch {
	case err != nil:
		r.Fail(writeFailure(culprit, err))
	case plan.Declined == Failed, plan.Declined == Skipped && len(r.Applied) == 0:
		r.Outcome, r.Message = plan.Declined, plan.Message
	case len(r.Applied) == 0:
		r.Outcome = Unchanged
	case dryRun == NoDryRun:
		r.Outcome = Changed
	default:
		r.Outcome = Planned
	}
}

func (r *Result[D]) dropObjects() {
	r.Objects = nil
	for i := range r.Applied {
		r.Applied[i].After, r.Applied[i].Reply = cluster.Object{}, cluster.Object{}
	}
}

func (r *Result[D]) interrupt() {
	if len(r.Applied) > 0 {
		r.Fail(Error(code.Interrupted, r.Target, "interrupted after some of its changes").WithHint("run the command again"))
		return
	}
	*r = Result[D]{Target: r.Target, Outcome: Skipped, Message: "interrupted before any change"}
}

// withGrace returns a context that outlives ctx by interruptGrace.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(interruptGrace, cancel) })
	return graceful, func() { stop(); cancel() }
}
